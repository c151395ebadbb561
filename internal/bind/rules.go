package bind

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/goname"
	"github.com/clbindgen/clbindgen/internal/suggest"
)

// flagRules is a Config, ready for matching.
type flagRules struct {
	names, types, skip, omit, args, consts, exports *Rules
}

// Rules holds the values of one flag, such as -skip. It keeps track of which
// have matched, since one that matches nothing is probably misspelled.
type Rules struct {
	// flag and noun say, in messages, which flag it is and what it selects.
	flag, noun string
	rules      []*rule
	// candidates lists the names that were tried, to suggest one.
	candidates []string
}

// A rule is one value of a flag: [FILE:]PATTERN[=NEW].
type rule struct {
	key           string // [FILE:]PATTERN, as the user wrote it
	file, pattern string
	variant       string // the only one that it applies to, or empty
	newName       string
	used          bool
	err           error // why it last failed to apply, if more is known
}

func newFlagRules(cfg Config) *flagRules {
	types := newRules("-type", "generated type or field", slices.Sorted(maps.Keys(cfg.Types)), cfg.Types)
	for _, variant := range slices.Sorted(maps.Keys(cfg.VariantTypes)) {
		newNames := cfg.VariantTypes[variant]
		for _, r := range newRules("", "", slices.Sorted(maps.Keys(newNames)), newNames).rules {
			r.variant = variant
			types.rules = append(types.rules, r)
		}
	}
	return &flagRules{
		names:   newRules("-name", "bound kernel or constant", slices.Sorted(maps.Keys(cfg.Names)), cfg.Names),
		types:   types,
		skip:    newRules("-skip", "kernel", cfg.Skip, nil),
		omit:    newRules("-omit", "kernel", cfg.Omit, nil),
		args:    newRules("-args", "kernel", cfg.Args, nil),
		consts:  newRules("-const", "constant", cfg.Consts, nil),
		exports: newRules("-export", "struct, union or enum", cfg.Exports, nil),
	}
}

func newRules(flag, noun string, keys []string, newNames map[string]string) *Rules {
	set := &Rules{flag: flag, noun: noun}
	for _, key := range keys {
		r := &rule{key: key, pattern: key, newName: newNames[key]}
		if i := strings.LastIndexByte(key, ':'); i >= 0 {
			r.file, r.pattern = filepath.Base(key[:i]), key[i+1:]
		}
		set.rules = append(set.rules, r)
	}
	return set
}

// covers reports whether the rule applies to a program.
func (r *rule) covers(in *Input) bool {
	if r.variant != "" && r.variant != in.Variant {
		return false
	}
	return r.file == "" || r.file == in.Name ||
		slices.ContainsFunc(in.Sources, func(s string) bool { return filepath.Base(s) == r.file })
}

// match is best, and keeps the names for suggestions.
func (s *Rules) match(in *Input, names ...string) *rule {
	if len(s.rules) == 0 {
		return nil
	}
	s.candidates = append(s.candidates, names...)
	return s.best(in, names...)
}

// best returns the rule for a thing known by any of names, or nil. A rule for
// one file or variant beats a rule for all.
func (s *Rules) best(in *Input, names ...string) *rule {
	var best *rule
	for _, r := range s.rules {
		for _, name := range names {
			if ok, _ := path.Match(r.pattern, name); ok && name != "" && r.covers(in) {
				r.used = true
				if best == nil || best.file == "" && r.file != "" || best.variant == "" && r.variant != "" {
					best = r
				}
			}
		}
	}
	return best
}

// Rename returns the Go name that a rule gives to a thing known in C by any of
// names, or else fallback.
func (s *Rules) Rename(in *Input, fallback string, names ...string) string {
	if r := s.match(in, names...); r != nil {
		return r.newName
	}
	return fallback
}

// Unused reports the rules that have matched nothing.
func (s *Rules) Unused() Faults {
	var faults Faults
	for _, r := range s.rules {
		switch {
		case r.used:
		case r.err != nil:
			faults = append(faults, fmt.Errorf("%s %s: %w", s.flag, r.key, r.err))
		default:
			faults = append(faults, fmt.Errorf("%s %s matches no %s%s", s.flag, r.key, s.noun, suggest.Hint(r.pattern, s.candidates)))
		}
	}
	return faults
}

// badNames reports the rules whose new names cannot be used in Go.
func (s *Rules) badNames(check func(name string) error) Faults {
	var faults Faults
	for _, r := range s.rules {
		if err := check(r.newName); err != nil {
			faults = append(faults, fmt.Errorf("%s %s: %w", s.flag, r.key, err))
		}
	}
	return faults
}

// checkTypeName is [goname.Check] for -type, which also takes a type in another package.
func checkTypeName(text string) error {
	if name, err := goname.ParseQualified(text); err != nil || name.Path != "" {
		return err
	}
	return goname.Check(text)
}
