package parser

import (
	"cmp"
	"fmt"
	"sort"
	"strings"

	"github.com/clbindgen/clbindgen/parser/internal/lex"
)

// maxSpelled limits the bytes of all signatures, which macros could blow up.
const maxSpelled = 64 << 20

// kernel describes a kernel. It runs once all types are complete.
func (p *parser) kernel(r *routine) *Kernel {
	name := p.Toks[r.name]
	k := &Kernel{
		Name: p.Set.Name(name.Sym), Pos: p.position(name.Pos), Doc: p.doc(r.start, true),
		Signature: p.spell(r.start, r.body), ReqdGroup: r.attrs.group, Params: make([]Param, len(r.params)),
	}
	refuse := func(pos lex.Pos, what string, err *lex.Error) {
		if err == nil || k.Err != nil {
			return
		}
		at, why := p.position(pos), err.Msg
		if cause := p.position(cmp.Or(err.Pos, pos)); cause.File == at.File && cause.Line == at.Line {
			at = cause
		} else {
			why += " (at " + cause.String() + ")"
		}
		k.Err = &Error{at, fmt.Sprintf("kernel %s: %s%s; to skip the kernel, use //clbindgen:skip or -skip %[1]s", k.Name, what, why)}
	}
	refuse(name.Pos, "", r.fault)
	for i, in := range r.params {
		var err *lex.Error
		if k.Params[i], err = p.param(in); err != nil {
			refuse(in.name.Pos, fmt.Sprintf("parameter %s: ", cmp.Or(k.Params[i].Name, fmt.Sprint(i+1))), err)
		}
	}
	return k
}

// param describes a parameter, and says why if it cannot be bound.
func (p *parser) param(in parameter) (Param, *lex.Error) {
	out := Param{Name: p.Set.Name(in.name.Sym), Pos: p.position(in.name.Pos), Type: &in.Type}
	switch {
	case in.form == pointer:
		to := in.elem
		out.Pointer, out.Type, out.Space, out.Const = true, &to.Type, to.space, to.constant || to.space == Constant
		switch {
		case to.fault != nil:
			return out, to.fault
		case to.space == Private:
			return out, lex.Errorf(0, "a pointer must be to global, constant or local memory")
		case to.Kind >= Sampler:
			return out, lex.Errorf(0, "%s cannot be behind a pointer", to.node)
		case to.Kind == Incomplete && to.tagKind == Enum:
			return out, to.layoutFault(0)
		}
	case in.fault != nil:
		return out, in.fault
	case in.isImage():
		out.Space, out.Access = Global, cmp.Or(in.access, ReadOnly)
	case in.Kind == Sampler:
	case in.space != Private:
		return out, lex.Errorf(0, "a value cannot be in %s memory, only what a pointer points to", in.space)
	case in.Size > maxValueSize:
		return out, lex.Errorf(0, "a value is larger than the limit of %d MiB; pass a pointer", maxValueSize>>20)
	default:
		return out, cmp.Or(in.layoutFault(0), in.notValue)
	}
	return out, nil
}

// spell writes the tokens in [from, to) on one line.
func (p *parser) spell(from, to int) string {
	var b strings.Builder
	for i := from; i < to; i++ {
		t := p.unit.Tokens[i]
		if i > from && spaced(p.unit.Tokens[i-1], t) {
			b.WriteByte(' ')
		}
		text := p.Set.Name(t.Sym)
		if p.spelled += len(text); p.spelled > maxSpelled {
			lex.Fail(t.Pos, "signatures add up to more than the limit of %d MiB", maxSpelled>>20)
		}
		b.WriteString(text)
	}
	return lex.CleanText(b.String())
}

func spaced(a, b lex.Token) bool {
	switch {
	case a.Sym == '(', a.Sym == '[', b.Sym == ')', b.Sym == ']', b.Sym == ',':
		return false
	case a.Sym == ',', a.Kind != lex.Punct && b.Kind != lex.Punct:
		return true
	}
	return b.Flags&lex.Space != 0
}

// assignDirectives gives each directive to the kernels below it, or to out.
func (p *parser) assignDirectives(out *Program) {
	// The kernels of one macro invocation share a list.
	type group struct{ first, end int }
	lists := map[group][]Directive{}
	var order []group
	for _, n := range p.unit.Notes {
		d := Directive{n.Name, n.Args, p.position(n.Pos), p.position(n.ArgsPos)}
		g := group{
			sort.Search(len(p.kernels), func(i int) bool { return p.kernels[i].name >= n.From }),
			sort.Search(len(p.kernels), func(i int) bool { return p.kernels[i].start >= n.To }),
		}
		switch {
		case n.Orphan && !n.Trailing && n.Name != "const":
		case n.Orphan, n.Trailing, g.first >= g.end, p.Set.File(n.Pos) != p.Set.File(p.Toks[p.kernels[g.first].name].Pos):
			out.Directives = append(out.Directives, d)
		default:
			if lists[g] == nil {
				order = append(order, g)
			}
			lists[g] = append(lists[g], d)
		}
	}
	for _, g := range order {
		list := lists[g]
		for _, k := range out.Kernels[g.first:g.end] {
			if k.Directives == nil {
				k.Directives = list[:len(list):len(list)]
			} else {
				k.Directives = append(k.Directives, list...)
			}
		}
	}
}
