package main

import (
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/gopkg"
)

// A flag is one option of the command line.
type flag struct {
	name string
	// arg names the value in help, and is empty for a flag that takes none.
	arg, help string
	set       func(o *options, value string) error
}

// attachedFlags lists the flags whose value may follow with no space, as for a C compiler.
const attachedFlags = "IDU"

var flags = []flag{
	{"I", "DIR", "look for included files in DIR", func(o *options, v string) error {
		return appendTo(&o.compiler().IncludeDirs, v)
	}},
	{"D", "NAME[=VALUE]", "define a macro, here and on the device", func(o *options, v string) error {
		return appendTo(&o.compiler().Options, "-D"+v)
	}},
	{"U", "NAME", "undefine a macro", func(o *options, v string) error {
		return appendTo(&o.compiler().Options, "-U"+v)
	}},
	{"include", "FILE", "read FILE before each program", func(o *options, v string) error {
		return appendTo(&o.compiler().Preludes, v)
	}},
	{"program", "NAME", "join the files, in order, into one program", func(o *options, v string) error {
		return setOnce(&o.program, v)
	}},
	{"variant", "NAME", "bind again, with NAME ending the Go names; -I, -D, -U,\n-include and -cl- flags after it apply to it alone", (*options).addVariant},
	{"generic", "", "also generate generic functions and structs for variants\nthat differ only in a type", func(o *options, _ string) error {
		o.generic = true
		return nil
	}},
	{"o", "FILE.go", "write the bindings here (default: NAME_cl.go per program)", (*options).setOutput},
	{"pkg", "NAME", "the Go package (default: that of the output's folder)", func(o *options, v string) error {
		return setOnce(&o.pkg, v)
	}},
	{"name", "OLD=NEW", "give a kernel, constant or enumerator a Go name", func(o *options, v string) error {
		return addRenames(o.selection.Names, v)
	}},
	{"trimprefix", "PREFIX", "take PREFIX off kernels' names before making Go names", func(o *options, v string) error {
		return setOnce(&o.selection.TrimPrefix, v)
	}},
	{"type", "OLD=NEW", "give a type, or a field written TYPE.FIELD, a Go name", func(o *options, v string) error {
		return addRenames(o.selection.Types, v)
	}},
	{"skip", "KERNEL", "generate nothing for a kernel; takes patterns", func(o *options, v string) error {
		return addPatterns(&o.selection.Skip, v)
	}},
	{"omit", "KERNEL", "-skip, and leave it out of the device's source", func(o *options, v string) error {
		return addPatterns(&o.selection.Omit, v)
	}},
	{"args", "KERNEL", "also generate a struct of named arguments; takes patterns", func(o *options, v string) error {
		return addPatterns(&o.selection.Args, v)
	}},
	{"const", "NAME", "export a macro or enumerator as a Go constant", func(o *options, v string) error {
		return appendTo(&o.selection.Consts, strings.Split(v, ",")...)
	}},
	{"directives", "FILE", "read directives from FILE, one to a line:\nblur_*: global w, h", func(o *options, v string) error {
		return appendTo(&o.directiveFiles, v)
	}},
	{"infer", "", "prove work sizes from more idioms, such as grid-stride\nloops; later releases may prove more", func(o *options, _ string) error {
		o.selection.Infer = true
		return nil
	}},
	{"tuned", "FILE", "embed each device's choice from a file that rt/tune wrote", func(o *options, v string) error {
		return setOnce(&o.tuned, v)
	}},
	{"binaries", "DIR", "the folder of prebuilt binaries to embed", func(o *options, v string) error {
		return setOnce(&o.binaries, v)
	}},
	{"no-source", "", "embed only the binaries, not the source", func(o *options, _ string) error {
		o.noSource = true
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

// compiler returns the settings that a compiler flag at this point adds to.
func (o *options) compiler() *clc.Config {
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
	o.dir = filepath.Dir(name)
	return setOnce(&o.output, filepath.Base(name))
}

func appendTo(list *[]string, values ...string) error {
	*list = append(*list, values...)
	return nil
}

func setOnce(field *string, value string) error {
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

func addRenames(names map[string]string, value string) error {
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
