package main

import (
	"go/token"
	"path/filepath"
	"strings"

	"github.com/clbindgen/clbindgen/gen"
	"github.com/clbindgen/clbindgen/parser"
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
		return setOnce(&o.Program, v)
	}},
	{"variant", "NAME", "bind again, with NAME ending the Go names; -I, -D, -U,\n-include and -cl- flags after it apply to it alone", (*options).addVariant},
	{"generic", "", "also generate generic functions and structs for variants\nthat differ only in a type", func(o *options, _ string) error {
		o.Generic = true
		return nil
	}},
	{"o", "FILE.go", "write the bindings here (default: NAME_cl.go per program)", (*options).setOutput},
	{"pkg", "NAME", "the Go package (default: that of the output's folder)", func(o *options, v string) error {
		return setOnce(&o.Package, v)
	}},
	{"name", "OLD=NEW", "give a kernel, constant or enumerator a Go name", func(o *options, v string) error {
		return addRenames(o.Names, v, token.IsIdentifier)
	}},
	{"trimprefix", "PREFIX", "take PREFIX off kernels' names before making Go names", func(o *options, v string) error {
		return setOnce(&o.TrimPrefix, v)
	}},
	{"type", "OLD=NEW", "give a type, or a field written TYPE.FIELD, a Go name, or\nuse a Go type of yours: point=example.com/geo.Point", func(o *options, v string) error {
		return addRenames(o.types(), v, func(name string) bool { return token.IsIdentifier(name) || strings.ContainsAny(name, ".[") })
	}},
	{"export", "TYPE", "generate a type that no kernel takes; takes patterns", func(o *options, v string) error {
		return appendList(&o.Exports, v)
	}},
	{"skip", "KERNEL", "generate nothing for a kernel; takes patterns", func(o *options, v string) error {
		return appendList(&o.Skip, v)
	}},
	{"omit", "KERNEL", "-skip, and leave it out of the device's source", func(o *options, v string) error {
		return appendList(&o.Omit, v)
	}},
	{"args", "KERNEL", "also generate a struct of named arguments; takes patterns", func(o *options, v string) error {
		return appendList(&o.Args, v)
	}},
	{"const", "NAME", "export a macro or enumerator as a Go constant", func(o *options, v string) error {
		return appendList(&o.Consts, v)
	}},
	{"directives", "FILE", "read directives from FILE, one to a line:\nblur_*: global w, h", func(o *options, v string) error {
		return appendTo(&o.Directives, v)
	}},
	{"tuned", "FILE", "embed each device's choice from a file that rt/tune wrote", func(o *options, v string) error {
		return setOnce(&o.Tuned, v)
	}},
	{"binaries", "DIR", "the folder of prebuilt binaries to embed", func(o *options, v string) error {
		return setOnce(&o.Binaries, v)
	}},
	{"no-source", "", "embed only the binaries, not the source", func(o *options, _ string) error {
		o.NoSource = true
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
func (o *options) compiler() *parser.Config {
	if len(o.Variants) == 0 {
		return &o.Compiler
	}
	return &o.Variants[len(o.Variants)-1].Compiler
}

// types returns the names that a -type at this point adds to.
func (o *options) types() map[string]string {
	if len(o.Variants) == 0 {
		return o.Types
	}
	return o.Variants[len(o.Variants)-1].Types
}

// shareTypes makes a -type apply to all variants, wherever it stands, unless another names the same type.
func (o *options) shareTypes() {
	count := map[string]int{}
	for _, v := range o.Variants {
		for old := range v.Types {
			count[old]++
		}
	}
	for _, v := range o.Variants {
		for old, name := range v.Types {
			if count[old] == 1 && o.Types[old] == "" {
				o.Types[old] = name
				delete(v.Types, old)
			}
		}
	}
}

func (o *options) addVariant(name string) error {
	o.Variants = append(o.Variants, gen.Variant{Name: name, Types: map[string]string{}})
	return nil
}

func (o *options) setOutput(path string) error {
	o.Dir = filepath.Dir(path)
	return setOnce(&o.Output, filepath.Base(path))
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

func appendList(list *[]string, value string) error {
	return appendTo(list, strings.Split(value, ",")...)
}

func addRenames(names map[string]string, value string, isName func(string) bool) error {
	for pair := range strings.SplitSeq(value, ",") {
		old, name, _ := strings.Cut(pair, "=")
		if old == "" || !isName(name) {
			return usagef("want OLD=NEW, where OLD is a name in OpenCL C and NEW is a Go identifier")
		}
		if earlier, ok := names[old]; ok && earlier != name {
			return usagef("%s is already named %s", old, earlier)
		}
		names[old] = name
	}
	return nil
}
