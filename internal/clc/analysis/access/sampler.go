package access

import (
	"strings"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// sampler is what is known about a sampler.
type sampler struct {
	// mayLeave is the condition that it neither clamps nor repeats coordinates.
	mayLeave bounds.Ref
	// isFromHost is set for an argument of the kernel.
	isFromHost bool
}

func isSampler(t *syntax.Type) bool { return t.Kind == syntax.Opaque && t.Name == "sampler_t" }

// hostSampler returns the sampler that is an argument of the kernel.
func (m *machine) hostSampler(param int) *sampler {
	isUnbounded := m.Binary(bounds.And, bounds.Uint8, m.Add(bounds.SamplerMode(param)), m.Const(int64(reading.SamplerUnbounded)))
	return &sampler{mayLeave: m.NonZero(isUnbounded), isFromHost: true}
}

// samplerOf returns the sampler in a call of an image function, given that argument and its value.
func (m *machine) samplerOf(x syntax.Expr, v *value) *sampler {
	switch {
	case v.sampler != nil:
		return v.sampler
	case x.Type().Kind == syntax.Integer:
		return m.spelledSampler(x.Tokens())
	}
	return &sampler{mayLeave: m.unknownNode(bounds.Bool, fromOther)}
}

// declaredSampler returns the sampler that x makes from flags, or that it names if that is a
// constant of the program. For any other expression it returns nil.
func (m *machine) declaredSampler(x syntax.Expr) *sampler {
	if !isSampler(x.Type()) {
		return nil
	}
	if cast, ok := x.(*syntax.Cast); ok && cast.X.Type().Kind == syntax.Integer {
		return m.spelledSampler(cast.X.Tokens())
	}
	name, ok := x.(*syntax.Name)
	if !ok || !name.Var.Shared || m.Spelling(name.Var.Index+1) != "=" {
		return nil
	}
	const maxTokens = 64
	initializer := syntax.Span{From: name.Var.Index + 2, To: name.Var.Index + 2}
	for ; initializer.To-initializer.From < maxTokens; initializer.To++ {
		if end := m.Spelling(initializer.To); end == ";" || end == "," {
			return m.spelledSampler(initializer)
		}
	}
	return nil
}

// spelledSampler reads flags such as "CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST". It goes by their
// names, since their numbers are the driver's own.
func (m *machine) spelledSampler(flags syntax.Span) *sampler {
	address, isPlain := "", true
	for i := flags.From; i < flags.To && isPlain; i++ {
		switch word := m.Spelling(i); {
		case strings.HasPrefix(word, "CLK_ADDRESS_"):
			address, isPlain = word, address == ""
		case !strings.HasPrefix(word, "CLK_"):
			isPlain = word == "|" || word == "(" || word == ")"
		}
	}
	switch {
	case !isPlain || address == "":
		return &sampler{mayLeave: m.unknownNode(bounds.Bool, fromOther)}
	case address == "CLK_ADDRESS_NONE":
		return &sampler{mayLeave: bounds.True}
	}
	return &sampler{mayLeave: bounds.False}
}
