package clc

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// maxOverloads limits the declarations of one name that a call chooses among. Past
// it, the callee is not known.
const maxOverloads = 256

// mayBeFunction reports whether a token is a name that no variable or type has.
func (b *bodyParser) mayBeFunction(t lex.Token) bool {
	if t.Kind != lex.Ident {
		return false
	}
	sym := b.lookUp(t.Sym)
	return sym == nil || sym.kind == functionSymbol
}

// call reads the arguments of a call that starts at index from. name is the index
// of the function's name.
func (b *bodyParser) call(from, name int) syntax.Expr {
	sym := b.Tokens[name].Sym
	c := &syntax.Call{Name: b.Set.Spelling(sym), Args: b.arguments()}
	c.Typed = b.typedFrom(from, syntax.UnknownType)
	f, declaredInBlock := b.Functions[sym], b.lookUp(sym) != nil
	c.IsDeclared = declaredInBlock || f != nil && f.Declarations[0] <= b.header.NameIndex
	if f != nil && c.IsDeclared {
		b.resolveCall(c, f)
		return c
	}
	if b.unreadFunctions[sym] {
		b.doubt(from)
		return c
	}
	c.IsForeign = f == nil && !declaredInBlock && builtin.Lookup(c.Name) == nil
	if library := builtin.Lookup(c.Name); library != nil && !declaredInBlock {
		c.T, c.IsBuiltin = library.Result(&b.bodies.types, c.Args), true
		b.convertPointers(c, library)
	}
	return c
}

// convertPointers gives the pointers among the arguments of a built-in function the types that it uses.
func (b *bodyParser) convertPointers(c *syntax.Call, library *builtin.Function) {
	for i, arg := range c.Args {
		if t := arg.Type(); t.Kind == syntax.Pointer {
			if used := library.Pointee(c, i); used != t.Elem {
				c.Args[i] = implicitCast(arg, b.bodies.types.PointerTo(used, t.Space))
			}
		}
	}
	c.T = library.Result(&b.bodies.types, c.Args)
}

// resolveCall gives a call of one of the program's functions its type and, if the
// program defines it, its callee.
func (b *bodyParser) resolveCall(c *syntax.Call, f *Function) {
	if len(f.Headers) > maxOverloads {
		return
	}
	headers := f.Headers
	for _, h := range headers {
		c.TypedefAlign = max(c.TypedefAlign, typedefAlign(h.Type.Base.TypeNode))
	}
	if f.attrs.overloadable {
		headers = b.matchingOverloads(c, f)
	}
	if len(headers) == 0 {
		c.T = b.resultOfAnyOverload(c, f)
		return
	}
	c.T = b.signature(headers[0]).Result
	h := onlyDefinition(headers)
	if h == nil || len(b.signature(h).Params) != len(c.Args) || h.incomplete || b.IsLinked && h.Tree.Weak {
		return
	}
	c.Func = b.enqueue(h)
	c.T = c.Func.Result
	for i, param := range c.Func.Params {
		c.Args[i] = b.convert(c.Args[i], param.Type)
	}
}

// matchingOverloads returns the declarations whose parameters have exactly the
// types of the arguments, if one of them comes before the call.
func (b *bodyParser) matchingOverloads(c *syntax.Call, f *Function) []*Header {
	hasType := func(param *syntax.Var, arg syntax.Expr) bool { return param.Type == arg.Type() && !isUnknown(arg) }
	var matches []*Header
	for _, h := range f.Headers {
		if slices.EqualFunc(b.signature(h).Params, c.Args, hasType) && !h.incomplete {
			matches = append(matches, h)
		}
	}
	if len(matches) == 0 || matches[0].NameIndex > b.header.NameIndex {
		return nil
	}
	// Overloads may differ in what trees leave out, such as const.
	for _, h := range matches {
		if h.Tree.Result != matches[0].Tree.Result {
			return nil
		}
	}
	return matches
}

// resultOfAnyOverload returns the result that all the overloads of a function have
// in common, or else the unknown type.
func (b *bodyParser) resultOfAnyOverload(c *syntax.Call, f *Function) *syntax.Type {
	t := b.signature(f.Headers[0]).Result
	differs := func(h *Header) bool { return b.signature(h).Result != t }
	if builtin.Lookup(c.Name) != nil || slices.ContainsFunc(f.Headers, differs) {
		return syntax.UnknownType
	}
	return t
}

// onlyDefinition returns the definition among some declarations, or nil unless
// there is exactly one.
func onlyDefinition(headers []*Header) *Header {
	var found *Header
	for _, h := range headers {
		if !h.Defines {
			continue
		}
		if found != nil {
			return nil
		}
		found = h
	}
	return found
}
