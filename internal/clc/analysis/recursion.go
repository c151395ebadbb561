package analysis

import (
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/analysis/recursion"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// Recursion is a recursive call that a kernel reaches. OpenCL C forbids those, and
// drivers differ in which they accept. It converts to the runtime's spec.Recursion.
type Recursion struct {
	// Kernel reaches the call, and Function is what it calls.
	Kernel, Function string
	// File and Line say where the call is. File is never absolute.
	File string
	Line int
}

// Recursions returns one recursive call for each kernel that reaches any, in the order
// of Kernels. It leaves out calls that another device may not see.
func (p *Program) Recursions() []Recursion {
	if !namesFormCycle(p.Parser) {
		return nil
	}
	var list []Recursion
	finder := recursion.NewFinder()
	for _, k := range p.Kernels {
		if call := finder.Find(p.Parser.Body(p.Function(k))); call != nil {
			file, line := p.Parser.RelativePosition(call.From)
			list = append(list, Recursion{k.Name, call.Name, file, line})
		}
	}
	return list
}

// namesFormCycle is a quick test that reads no body into a tree. It reports whether a
// function's body names that function, or one that leads back to it.
func namesFormCycle(p *clc.Parser) (found bool) {
	named := map[lex.Sym][]lex.Sym{}
	for _, f := range p.Outline.Functions {
		for i := f.Body; i < f.To-1; i++ {
			if t := p.Tokens[i]; p.Tokens[i+1].Sym == '(' && t.Kind == lex.Ident && p.Functions[t.Sym] != nil {
				named[f.Name] = append(named[f.Name], t.Sym)
				found = found || t.Sym == f.Name
			}
		}
	}
	cycles := recursion.Cycles[lex.Sym]{
		Callees: func(name lex.Sym) []lex.Sym { return named[name] },
		Done:    func(component []lex.Sym) { found = found || len(component) > 1 },
	}
	for _, f := range p.Outline.Functions {
		cycles.Visit(f.Name)
	}
	return found
}
