package variation

import (
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// Name is a typedef, variable, enumerator or defined tag at file scope.
type Name struct {
	Sym lex.Sym
	// Span covers the whole declaration, which several names may share.
	Span
	// IsFloat reports a typedef or variable whose type is a floating-point scalar or
	// vector. Another precision changes nothing else about it.
	IsFloat bool
}

// declaredName says how the declarations of a name could change. Tags and other
// names are not told apart.
type declaredName struct {
	vertex vertex
	// branch is the one that holds the first declaration, or nil.
	branch *cpp.Condition
}

// indexSkippedNames finds the names that skipped text may declare, other than
// functions. It is enough to know where a declarator could end.
func (c *Changes) indexSkippedNames() {
	for _, e := range c.unit.BranchEvents {
		change := c.event(e)
		for i := 0; change != 0 && i+1 < len(e.Text); i++ {
			t, next := e.Text[i], e.Text[i+1]
			if t.Kind == lex.Ident && (next.Sym == ';' || next.Sym == '=' || c.strict.word(next.Sym) == "__attribute") {
				c.skippedNames[t.Sym] |= change
			}
		}
	}
}

// linkDeclarations makes each name depend on the text of its declarations, and on
// the names that they use.
func (c *Changes) linkDeclarations(names []Name) {
	for name, change := range c.skippedNames {
		// A device may lack a built-in type, and get a typedef in its place.
		if word := c.unit.Set.Spelling(name); isKeyword(word) && isTypeName(word) {
			c.declarations[name] = &declaredName{vertex: vertex{effects: effects(change)}}
		}
	}
	for _, n := range names {
		branch := c.unit.ConditionAt(n.From)
		d := c.declarations[n.Sym]
		if d == nil {
			d = &declaredName{branch: branch}
			c.declarations[n.Sym] = d
		}
		if branch != d.branch {
			d.vertex.add(effects(c.reading(branch)))
		}
	}
	// Names that share a declaration are next to each other.
	var text *vertex
	for i, n := range names {
		if i == 0 || n.Span != names[i-1].Span {
			text = c.declarationVertex(n.Span)
		}
		c.declarations[n.Sym].vertex.dependOn(text, anyChange)
	}
	for _, n := range names {
		if v := &c.declarations[n.Sym].vertex; !n.IsFloat {
			v.add(effects(withoutPrecision(Change(v.effects))))
		}
	}
}

func isTypeName(word string) bool {
	elem, _ := lex.SplitVector(word)
	switch elem {
	case "bool", "uchar", "ushort", "uint", "long", "ulong", "half", "double", "size_t":
		return true
	}
	return false
}

func (c *Changes) declarationVertex(s Span) *vertex {
	change := c.Before(s.From)
	c.scanText(s, nil, func(_ int, found Change) { change |= found })
	for _, t := range c.unit.Tokens[s.From:s.To] {
		if t.Sym == '{' {
			change |= c.Packing()
			break
		}
	}
	v := &vertex{effects: effects(change)}
	c.scanNames(s, func(index int, _ lex.Sym, d *declaredName) {
		v.add(effects(c.absence(d.branch, index)))
		v.dependOn(&d.vertex, anyChange)
	})
	return v
}

// scanNames reports the identifiers in s that may name a declaration at file scope.
func (c *Changes) scanNames(s Span, report func(index int, name lex.Sym, d *declaredName)) {
	toks := c.unit.Tokens
	for i := s.From; i < s.To; i++ {
		if toks[i].Kind != lex.Ident || i > 0 && (toks[i-1].Sym == '.' || toks[i-1].Sym == lex.Arrow) {
			continue
		}
		if d := c.declarations[toks[i].Sym]; d != nil {
			report(i, toks[i].Sym, d)
		}
	}
}
