package gen

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/suggest"
)

// rules holds the parts of a Config that select things by name.
type rules struct {
	names, types, skip, args, consts ruleSet
	noSource                         bool
}

// A ruleSet remembers what it was asked, to report the rules that match nothing.
type ruleSet struct {
	flag, noun string
	rules      []*rule
	asked      []string
}

type rule struct {
	key, file, pattern, value string
	used                      bool
	err                       error // why it last failed to apply, if more is known
}

func newRules(cfg Config) *rules {
	return &rules{
		names:    newRuleSet("-name", "bound kernel or constant", slices.Sorted(maps.Keys(cfg.Names)), cfg.Names),
		types:    newRuleSet("-type", "generated type or field", slices.Sorted(maps.Keys(cfg.Types)), cfg.Types),
		skip:     newRuleSet("-skip", "kernel", cfg.Skip, nil),
		args:     newRuleSet("-args", "kernel", cfg.Args, nil),
		consts:   newRuleSet("-const", "constant", cfg.Consts, nil),
		noSource: cfg.NoSource,
	}
}

func newRuleSet(flag, noun string, keys []string, values map[string]string) ruleSet {
	set := ruleSet{flag: flag, noun: noun}
	for _, key := range keys {
		r := &rule{key: key, pattern: key, value: values[key]}
		if i := strings.LastIndexByte(key, ':'); i >= 0 {
			r.file, r.pattern = filepath.Base(key[:i]), key[i+1:]
		}
		set.rules = append(set.rules, r)
	}
	return set
}

func (r *rule) covers(p *Program) bool {
	return r.file == "" || r.file == p.Name ||
		slices.ContainsFunc(p.Sources, func(s string) bool { return filepath.Base(s) == r.file })
}

// match returns the rule for a thing known by any of names, or nil. A rule for
// one file beats a rule for all.
func (s *ruleSet) match(p *Program, names ...string) *rule {
	if len(s.rules) == 0 {
		return nil
	}
	s.asked = append(s.asked, names...)
	var best *rule
	for _, r := range s.rules {
		for _, name := range names {
			if ok, _ := path.Match(r.pattern, name); ok && name != "" && r.covers(p) {
				r.used = true
				if best == nil || best.file == "" && r.file != "" {
					best = r
				}
			}
		}
	}
	return best
}

// rename returns the Go name that a rule gives, or else usual.
func (s *ruleSet) rename(p *Program, usual string, names ...string) string {
	if r := s.match(p, names...); r != nil {
		return r.value
	}
	return usual
}

func (s *ruleSet) unused() faults {
	var errs faults
	for _, r := range s.rules {
		switch {
		case r.used:
		case r.err != nil:
			errs = append(errs, fmt.Errorf("%s %s: %w", s.flag, r.key, r.err))
		default:
			errs = append(errs, fmt.Errorf("%s %s matches no %s%s", s.flag, r.key, s.noun, suggest.Hint(r.pattern, s.asked)))
		}
	}
	return errs
}

// badNames reports the rules whose values cannot be Go names.
func (s *ruleSet) badNames() faults {
	var errs faults
	for _, r := range s.rules {
		if why := unusable(r.value); why != "" {
			errs = append(errs, fmt.Errorf("%s %s: %q %s", s.flag, r.key, r.value, why))
		}
	}
	return errs
}
