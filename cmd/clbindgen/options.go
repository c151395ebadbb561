package main

import (
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/gen"
	"github.com/clbindgen/clbindgen/internal/clopt"
	"github.com/clbindgen/clbindgen/internal/gopkg"
	"github.com/clbindgen/clbindgen/internal/suggest"
	"github.com/clbindgen/clbindgen/parser"
)

// options is a parsed command line for generating, or for a subcommand that
// takes the same flags.
type options struct {
	// patterns holds the files and globs.
	patterns []string
	// common applies to every variant, before the variant's own flags.
	common   parser.Config
	variants []variant
	config   gen.Config

	program, output, binaries string
	check, build              bool
}

type variant struct {
	name   string
	config parser.Config
}

// A flag is one option of the command line.
type flag struct {
	name string
	// arg names the value in help, and is empty for a flag that takes none.
	arg, help string
	set       func(o *options, value string) error
}

// glued lists the flags whose value may follow with no space, as for a C compiler.
const glued = "IDU"

var flags = []flag{
	{"I", "DIR", "look for included files in DIR", func(o *options, v string) error {
		return add(&o.compiler().IncludeDirs, v)
	}},
	{"D", "NAME[=VALUE]", "define a macro, here and on the device", func(o *options, v string) error {
		return add(&o.compiler().Options, "-D"+v)
	}},
	{"U", "NAME", "undefine a macro", func(o *options, v string) error {
		return add(&o.compiler().Options, "-U"+v)
	}},
	{"include", "FILE", "read FILE before each program", func(o *options, v string) error {
		return add(&o.compiler().Preludes, v)
	}},
	{"program", "NAME", "join the files, in order, into one program", func(o *options, v string) error {
		return once(&o.program, v)
	}},
	{"variant", "NAME", "bind again, with NAME ending the Go names; -I, -D, -U,\n-include and -cl- flags after it apply to it alone", (*options).addVariant},
	{"o", "FILE.go", "write the bindings here (default: NAME_cl.go per program)", (*options).setOutput},
	{"pkg", "NAME", "the Go package (default: that of the output's folder)", func(o *options, v string) error {
		return once(&o.config.Package, v)
	}},
	{"name", "OLD=NEW", "give a kernel, constant or enumerator a Go name", func(o *options, v string) error {
		return rename(o.config.Names, v)
	}},
	{"type", "OLD=NEW", "give a type, or a field written TYPE.FIELD, a Go name", func(o *options, v string) error {
		return rename(o.config.Types, v)
	}},
	{"skip", "KERNEL", "generate nothing for a kernel; takes patterns", func(o *options, v string) error {
		return addPatterns(&o.config.Skip, v)
	}},
	{"args", "KERNEL", "also generate a struct of named arguments; takes patterns", func(o *options, v string) error {
		return addPatterns(&o.config.Args, v)
	}},
	{"const", "NAME", "export a macro or enumerator as a Go constant", func(o *options, v string) error {
		return add(&o.config.Consts, strings.Split(v, ",")...)
	}},
	{"binaries", "DIR", "the folder of prebuilt binaries to embed", func(o *options, v string) error {
		return once(&o.binaries, v)
	}},
	{"no-source", "", "embed only the binaries, not the source", func(o *options, _ string) error {
		o.config.NoSource = true
		return nil
	}},
	{"build", "", "also build each program on this machine's device", func(o *options, _ string) error {
		o.build = true
		return nil
	}},
	{"check", "", "write nothing; print a diff and exit 1 if stale", func(o *options, _ string) error {
		o.check = true
		return nil
	}},
}

// parseOptions reads flags and files, in any order. extra holds the flags that
// only one subcommand has.
func parseOptions(args []string, extra ...flag) (*options, error) {
	o := &options{config: gen.Config{Dir: ".", Names: map[string]string{}, Types: map[string]string{}}}
	all := slices.Concat(flags, extra)
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		switch {
		case arg == "--":
			o.patterns, args = append(o.patterns, args...), nil
		case isHelp(arg):
			return nil, errHelp
		case !strings.HasPrefix(arg, "-"):
			o.patterns = append(o.patterns, arg)
		case strings.HasPrefix(arg, "-cl-"):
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
	switch {
	case len(o.patterns) == 0:
		return nil, usagef("no .cl files given")
	case o.config.NoSource && o.binaries == "":
		return nil, usagef("-no-source needs -binaries DIR, or there would be nothing to run")
	}
	return o, nil
}

func isHelp(arg string) bool { return arg == "-h" || arg == "-help" || arg == "--help" }

// parseFlag applies arg, and returns what it leaves of rest.
func (o *options) parseFlag(all []flag, arg string, rest []string) ([]string, error) {
	name, value, hasValue := strings.Cut(strings.TrimPrefix(arg[1:], "-"), "=")
	if len(arg) > 2 && strings.Contains(glued, arg[1:2]) {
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
	if name == "w" || name == "g" || strings.HasPrefix(name, "W") || strings.HasPrefix(name, "O") && len(name) <= 2 {
		return "; of a compiler's options, only -I, -D, -U, -include and those that start with -cl- apply"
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

// compiler returns the settings that a compiler flag at this point adds to.
func (o *options) compiler() *parser.Config {
	if len(o.variants) == 0 {
		return &o.common
	}
	return &o.variants[len(o.variants)-1].config
}

func (o *options) addVariant(name string) error {
	switch {
	case !token.IsIdentifier("X" + name):
		return usagef("a variant's name is letters and digits, and its flags follow it: -variant F32 -DREAL=float")
	case slices.ContainsFunc(o.variants, func(v variant) bool { return strings.EqualFold(v.name, name) }):
		return usagef("given twice")
	}
	o.variants = append(o.variants, variant{name: name})
	return nil
}

func (o *options) setOutput(name string) error {
	if !gopkg.Compiled(filepath.Base(name)) {
		return usagef("the name must end in .go, and not start with a dot or an underscore")
	}
	o.config.Dir = filepath.Dir(name)
	return once(&o.output, filepath.Base(name))
}

func add(list *[]string, values ...string) error {
	*list = append(*list, values...)
	return nil
}

func once(field *string, value string) error {
	if *field != "" {
		return usagef("the flag is given twice")
	}
	*field = value
	return nil
}

func addPatterns(list *[]string, value string) error {
	for pattern := range strings.SplitSeq(value, ",") {
		if _, err := path.Match(pattern, ""); err != nil {
			return err
		}
		*list = append(*list, pattern)
	}
	return nil
}

func rename(names map[string]string, value string) error {
	for pair := range strings.SplitSeq(value, ",") {
		old, name, _ := strings.Cut(pair, "=")
		if old == "" || !token.IsIdentifier(name) {
			return usagef("want OLD=NEW, where OLD is a name in OpenCL C and NEW is a Go identifier")
		}
		if earlier, ok := names[old]; ok && earlier != name {
			return usagef("%s is already named %s", old, earlier)
		}
		names[old] = name
	}
	return nil
}
