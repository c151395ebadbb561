package instrument

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

func isSampler(t *syntax.Type) bool { return t.Kind == syntax.Opaque && t.Name == "sampler_t" }

// handlesAnyCoordinate is the mode of a sampler that is known here to clamp or repeat.
const handlesAnyCoordinate = "0"

// modeOf returns an expression for the reading.SamplerMode of a sampler. OpenCL C cannot ask a
// sampler for it, so it comes from the flags in its declaration, or along with a parameter.
func (s *Survey) modeOf(f *function, sampler syntax.Expr) (mode string, isKnown bool) {
	sampler = syntax.Unparen(withoutConversions(syntax.Unparen(sampler)))
	v := variableOf(sampler)
	switch {
	case sampler.Type().IsInteger() && !hasEffects(sampler):
		return s.plain.modeOfFlags(sampler.Tokens()), true
	case v == nil || v.Index < 0:
	case slices.Contains(f.Params, v):
		return companion(v, 0), true
	case f.samplers[v] != nil:
		if from := variableOf(withoutConversions(f.samplers[v])); from == nil || from.Index < v.Index {
			return s.modeOf(f, f.samplers[v])
		}
	case s.plain.spelling(v.Index+1) == "=": // It is at file scope.
		return s.plain.modeOfFlags(s.plain.initializerAt(v.Index + 2)), true
	}
	return handlesAnyCoordinate, false
}

// modeArgument is modeOf in the current function. A mode that is not known has left a gap.
func (r *rewriter) modeArgument(sampler syntax.Expr) string {
	mode, _ := r.modeOf(r.function.function, sampler)
	return mode
}

// initializerAt returns the tokens of the initializer that starts at an index.
func (t *text) initializerAt(from int) syntax.Span {
	to := from
	for ; to < len(t.Tokens) && t.Tokens[to].Sym != ',' && t.Tokens[to].Sym != ';'; to++ {
		if t.Tokens[to].Sym == '(' {
			to = lex.ClosingBracket(t.Tokens, to)
		}
	}
	return syntax.Span{From: from, To: min(to, len(t.Tokens))}
}

var boundedAddressModes = []string{"CLK_ADDRESS_CLAMP", "CLK_ADDRESS_CLAMP_TO_EDGE", "CLK_ADDRESS_REPEAT", "CLK_ADDRESS_MIRRORED_REPEAT"}

// modeOfFlags is for an expression such as CLK_ADDRESS_NONE | CLK_FILTER_LINEAR. The numbers of
// these differ between devices.
func (t *text) modeOfFlags(flags syntax.Span) string {
	isList, isBounded := true, false
	for i := flags.From; i < flags.To; i++ {
		word := t.spelling(i)
		isList = isList && (strings.HasPrefix(word, "CLK_") || word == "|" || word == "(" || word == ")")
		isBounded = isBounded || slices.Contains(boundedAddressModes, word)
	}
	if isList && isBounded {
		return handlesAnyCoordinate
	}
	has := func(flag, others string, bit reading.SamplerMode) string {
		return fmt.Sprintf("(((%s) & (%s | %s)) == %[2]s) * %[4]d", t.original(flags), flag, others, bit)
	}
	return "(" + has("CLK_ADDRESS_NONE", strings.Join(boundedAddressModes, " | "), reading.SamplerUnbounded) +
		" | " + has("CLK_NORMALIZED_COORDS_TRUE", "CLK_NORMALIZED_COORDS_FALSE", reading.SamplerNormalized) +
		" | " + has("CLK_FILTER_LINEAR", "CLK_FILTER_NEAREST", reading.SamplerLinear) + ")"
}
