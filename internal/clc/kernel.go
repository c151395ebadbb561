package clc

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// maxSignatureBytes limits the bytes of all signatures, which macros could blow up.
const maxSignatureBytes = 64 << 20

// describeKernel builds the model of a kernel. It runs after the whole program is
// read, when all types are complete.
func (p *Parser) describeKernel(f *Function) *Kernel {
	name := p.Tokens[f.NameIndex]
	k := &Kernel{
		Name: p.Set.Spelling(name.Sym), Pos: p.Position(name.Pos), Doc: p.doc(f.start, true),
		Signature: p.Spell(f.start, f.BodyIndex), ReqdGroup: f.attrs.group, Params: make([]Param, len(f.Params)),
	}
	refuse := func(pos lex.Pos, what string, err *lex.Error) {
		if err == nil || k.Err != nil {
			return
		}
		at, why := p.Position(pos), err.Msg
		if cause := p.Position(cmp.Or(err.Pos, pos)); cause.File == at.File && cause.Line == at.Line {
			at = cause
		} else {
			why += " (at " + cause.String() + ")"
		}
		k.Err = &Error{at, fmt.Sprintf("kernel %s: %s%s; to skip the kernel, use //clbindgen:skip or -skip %[1]s", k.Name, what, why)}
	}
	refuse(name.Pos, "", f.err)
	for i, in := range f.Params {
		param, err := p.describeParam(in)
		k.Params[i] = param
		if err != nil {
			refuse(in.name.Pos, fmt.Sprintf("parameter %s: ", cmp.Or(k.Params[i].Name, fmt.Sprint(i+1))), err)
		}
	}
	return k
}

// describeParam builds the model of a parameter. The error says why it cannot be
// bound.
func (p *Parser) describeParam(in Parameter) (Param, *lex.Error) {
	out := Param{Name: p.Set.Spelling(in.name.Sym), Pos: p.Position(in.name.Pos), Type: &in.Type}
	switch {
	case in.Form == PointerForm:
		to := in.Base
		out.Pointer, out.Type, out.Space, out.Const = true, &to.Type, to.Space, to.IsConst || to.Space == Constant
		switch {
		case to.err != nil:
			return out, to.err
		case to.Space == Private:
			return out, lex.Errorf(0, "a pointer must be to global, constant or local memory")
		case to.Kind >= Sampler:
			return out, lex.Errorf(0, "%s cannot be behind a pointer", to.TypeNode)
		case to.Kind == Incomplete && to.TagKind == Enum:
			return out, to.layoutError(0)
		}
	case in.err != nil:
		return out, in.err
	case in.IsImage():
		out.Space, out.Access = Global, cmp.Or(in.Access, ReadOnly)
	case in.Kind == Sampler:
	case in.Space != Private:
		return out, lex.Errorf(0, "a value cannot be in %s memory, only what a pointer points to", in.Space)
	case in.Size > maxValueSize:
		return out, lex.Errorf(0, "a value is larger than the limit of %d MiB; pass a pointer", maxValueSize>>20)
	default:
		return out, cmp.Or(in.layoutError(0), in.ByValueErr)
	}
	return out, nil
}

// Spell writes the tokens in [from, to) on one line.
func (p *Parser) Spell(from, to int) string {
	var b strings.Builder
	for i := from; i < to; i++ {
		t := p.Unit.Tokens[i]
		if i > from && needsSpace(p.Unit.Tokens[i-1], t) {
			b.WriteByte(' ')
		}
		text := p.Set.Spelling(t.Sym)
		p.signatureBytes += len(text)
		if p.signatureBytes > maxSignatureBytes {
			lex.Fail(t.Pos, "signatures add up to more than the limit of %d MiB", maxSignatureBytes>>20)
		}
		b.WriteString(text)
	}
	return lex.CleanText(b.String())
}

// needsSpace reports whether a signature has a space between two tokens.
func needsSpace(a, b lex.Token) bool {
	switch {
	case a.Sym == '(', a.Sym == '[', b.Sym == ')', b.Sym == ']', b.Sym == ',':
		return false
	case a.Sym == ',', a.Kind != lex.Punct && b.Kind != lex.Punct:
		return true
	}
	return b.Flags&lex.SpaceBefore != 0
}
