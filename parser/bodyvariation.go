package parser

import (
	"github.com/clbindgen/clbindgen/parser/internal/lex"
	"github.com/clbindgen/clbindgen/parser/internal/variation"
)

// findVariation sets Varies and UsesOptions in the tree that has just been read.
func (b *bodyParser) findVariation() {
	h := b.header
	if b.bodies.strict == nil {
		b.bodies.strict = variation.NewStrict(b.unit, b.outline)
	}
	strict := b.bodies.strict
	h.tree.Varies, h.tree.UsesOptions = h.end, true
	if !strict.HasOneDefinition(b.Tokens[h.name].Sym) {
		return
	}
	end := min(h.tree.Body.To, b.firstDoubt)
	for i := h.start; i < end; i++ {
		t := b.Tokens[i]
		varies := !strict.Invariant(variation.Span{From: max(i-1, h.start), To: i + 1}) || strict.FromVaryingMacro(i)
		if t.Kind == lex.Ident && len(b.unit.BranchEvents) > 0 {
			shadowsBuiltin := b.functions[t.Sym] == nil && b.tokenAt(i+1).Sym == '(' && !strict.IsBuiltin(t.Sym)
			varies = varies || shadowsBuiltin || b.symbols[t.Sym] != nil || b.tags[t.Sym] != nil
		}
		if varies {
			end = i
		}
	}
	h.tree.Varies = end
}
