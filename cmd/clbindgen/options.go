package main

import (
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/gen"
	"github.com/clbindgen/clbindgen/internal/clopt"
	"github.com/clbindgen/clbindgen/internal/suggest"
)

// options is a parsed command line for generating, or for a subcommand that
// takes the same flags.
type options struct {
	gen.Config
	check, build bool
}

// parseOptions reads flags and files, in any order. extra holds the flags that
// only one subcommand has.
func parseOptions(args []string, extra ...flag) (*options, error) {
	o := &options{Config: gen.Config{Names: map[string]string{}, Types: map[string]string{}}}
	all := slices.Concat(flags, extra)
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		switch {
		case arg == "--":
			o.Files, args = append(o.Files, args...), nil
		case isHelp(arg):
			return nil, errHelp
		case !strings.HasPrefix(arg, "-"):
			o.Files = append(o.Files, arg)
		case strings.HasPrefix(arg, "-cl-") || clopt.IsAboutWarnings(arg):
			if err := clopt.CheckSpelling(arg); err != nil {
				return nil, usagef("%v", err)
			}
			o.compiler().Options = append(o.compiler().Options, arg)
		default:
			var err error
			if args, err = o.parseFlag(all, arg, args); err != nil {
				return nil, err
			}
		}
	}
	o.shareTypes()
	return o, nil
}

func isHelp(arg string) bool { return arg == "-h" || arg == "-help" || arg == "--help" }

// parseFlag applies arg, and returns what it leaves of rest.
func (o *options) parseFlag(all []flag, arg string, rest []string) ([]string, error) {
	name, value, hasValue := strings.Cut(strings.TrimPrefix(arg[1:], "-"), "=")
	if len(arg) > 2 && strings.Contains(attachedFlags, arg[1:2]) {
		name, value, hasValue = arg[1:2], strings.TrimPrefix(arg[2:], "="), true
	}
	i := slices.IndexFunc(all, func(f flag) bool { return f.name == name })
	if i < 0 {
		return nil, usagef("unknown flag -%s%s", name, flagHint(name, all))
	}
	f := all[i]
	if f.arg != "" && !hasValue && len(rest) > 0 && !strings.HasPrefix(rest[0], "-") {
		value, rest = rest[0], rest[1:]
	}
	switch {
	case f.arg == "" && hasValue:
		return nil, usagef("-%s takes no value", name)
	case f.arg != "" && value == "":
		return nil, usagef("-%s needs a value: -%[1]s %s", name, f.arg)
	}
	if err := f.set(o, value); err != nil {
		return nil, usagef("-%s %s: %v", name, value, err)
	}
	return rest, nil
}

// synonyms maps what other generators call a flag to what it is here.
var synonyms = map[string]string{
	"out": "o", "output": "o", "package": "pkg", "rename": "name", "suffix": "variant", "define": "D", "exclude": "skip",
}

func flagHint(name string, all []flag) string {
	if ours, ok := synonyms[name]; ok {
		return "; did you mean -" + ours + "?"
	}
	if name == "g" || strings.HasPrefix(name, "W") || strings.HasPrefix(name, "O") && len(name) <= 2 {
		return "; of a compiler's options, only -I, -D, -U, -include, -w, -Werror and those that start with -cl- apply"
	}
	if name == "infer" {
		return "; remove it, since work sizes are always inferred"
	}
	if isCommand(name) {
		return "; did you mean the subcommand " + name + "?"
	}
	var names []string
	for _, f := range all {
		names = append(names, "-"+f.name)
	}
	return suggest.Hint("-"+name, names)
}
