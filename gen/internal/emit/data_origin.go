package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/rt/spec"
)

// addOrigin adds the call that tells package rttest which files the bindings are from.
func (f file) addOrigin(files []spec.File) {
	if len(files) == 0 {
		return
	}
	literals := codeForEach(files, func(from spec.File) *jen.Statement {
		fields := []jen.Code{keyed("Path", jen.Lit(from.Path)), keyed("Digest", jen.Lit(from.Digest))}
		if from.IsDirectives {
			fields = append(fields, keyed("IsDirectives", jen.True()))
		}
		return jen.Values(fields...)
	})
	f.add("Under package rttest, a test fails once one of these files has changed.",
		jen.Func().Id("init").Params().Block(specName("GeneratedFrom").Call(jen.Index().Add(specName("File"), multilineValues(literals...)))))
}
