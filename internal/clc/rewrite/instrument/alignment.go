package instrument

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// A compiler takes a pointer to be aligned for what it points to, and a device may crash if it is not.
// Only a cast, the address of a packed member, or a typedef with more alignment than size can make such
// a pointer. This file finds the accesses that one may reach, and misaligned.go rewrites them.

// alignments is what a [Survey] knows about the alignment of pointers and variables.
type alignments struct {
	// Misaligned holds the pointers that an access may go through although they are not aligned, and
	// the alignment that each needs. Its object counts as proved only if the launch rules that out.
	Misaligned map[syntax.Expr]int
	// realigned holds the variables that every build aligns better than their declarations do.
	realigned map[*syntax.Var]int
	// hiddenCasts holds those that every build rewrites; see [rewriter.hideCast].
	hiddenCasts map[syntax.Node]bool
}

// AlignmentOf returns the alignment in bytes of a variable, or of what a kernel's parameter points to.
func (a *alignments) AlignmentOf(v *syntax.Var, isKernelParam bool) int {
	if isKernelParam {
		return argumentAlignment(v)
	}
	return cmp.Or(a.realigned[v], declaredAlignment(v))
}

// argumentAlignment returns the alignment of a pointer that a kernel is launched with. For local
// memory, OpenCL promises no more than its type needs.
func argumentAlignment(param *syntax.Var) int {
	if param.Type.Space == syntax.Local {
		return alignmentOfTarget(param)
	}
	return max(alignmentOfTarget(param), reading.BufferAlignment)
}

// alignmentOfTarget returns the alignment that a pointer's declaration gives what it points to.
func alignmentOfTarget(pointer *syntax.Var) int {
	return max(pointer.Type.Elem.Alignment(), pointer.TypedefAlign)
}

func declaredAlignment(v *syntax.Var) int { return cmp.Or(v.Align, v.Type.Alignment()) }

// skewOfUnknown returns the skew of a pointer that the graph does not follow back, or of the address of
// a value that lies in no variable. One from memory is aligned unless findMisaligned says otherwise.
func skewOfUnknown(x syntax.Expr) skew {
	if _, isNumber := x.(*syntax.Cast); isNumber && isPointer(x.Type()) {
		return 1
	}
	if isPointer(x.Type()) {
		return skew(x.Type().Elem.Alignment())
	}
	return skew(x.Type().Alignment())
}

// alignedUse is a place that needs a pointer to be aligned.
type alignedUse struct {
	value
	expression syntax.Expr
	// access is the read, write or call of a built-in function that goes through it. It is nil if the
	// pointer escapes, and so may come back with no more than its type.
	access syntax.Expr

	f      *function
	needed int
}

func (u *alignedUse) mayBeMisaligned() bool { return !(u.skew | u.pointer.skew).isAlignedTo(u.needed) }

// noteUse completes a use in the current function, and keeps it unless any address will do.
func (w *follower) noteUse(u alignedUse) {
	t := u.expression.Type()
	if u.pointer == nil || !isPointer(t) {
		return
	}
	u.f, u.needed = w.f, t.Elem.Alignment()
	switch access := u.access.(type) {
	case nil:
	case *syntax.Call: // A built-in function goes by its own types.
		if needsAlignedVector(access) {
			u.needed *= builtin.Called(access).Stride
		}
	default:
		// No instruction needs more alignment than a buffer has.
		u.needed = max(u.needed, min(syntax.TypedefAlignment(u.expression), reading.BufferAlignment))
	}
	if u.needed > 1 {
		w.uses = append(w.uses, u)
	}
}

// needsAlignedVector reports a call such as vloada_half4, whose pointer to halves must be aligned for
// the whole vector.
func needsAlignedVector(call *syntax.Call) bool {
	return strings.HasPrefix(call.Name, "vloada_") || strings.HasPrefix(call.Name, "vstorea_")
}

// findMisaligned sets the survey's alignments, once the graph of some functions is whole. It gives
// each access that may be misaligned a check.
func (w *follower) findMisaligned(functions []*function) {
	w.spreadSkews()
	if w.mayLoadMisaligned(functions) {
		for _, f := range functions {
			for _, u := range f.unknowns {
				u.skew = 1
			}
		}
		w.spreadSkews()
	}
	w.Misaligned = map[syntax.Expr]int{}
	for _, u := range w.uses {
		if u.access == nil || !u.mayBeMisaligned() {
			continue
		}
		w.Misaligned[u.expression] = u.needed
		w.markAccessed(u.pointer)
		if call, ok := u.access.(*syntax.Call); ok {
			u.f.arguments[call] = append(u.f.arguments[call], u.pointer)
		} else if u.f.accesses[u.access] == nil {
			u.f.accesses[u.access] = u.pointer
		}
	}
	w.findCastsToHide()
	w.spreadNeeds()
	w.realignVariables(functions)
}

// spreadSkews adds the skew of each node to those that it leads to.
func (s *Survey) spreadSkews() {
	for pending := slices.Clone(s.pointers); len(pending) > 0; pending = pending[1:] {
		for _, next := range pending[0].to {
			if both := next.skew | pending[0].skew; both&-both != next.skew&-next.skew {
				next.skew, pending = both, append(pending, next)
			}
		}
	}
}

// mayLoadMisaligned reports whether some functions follow a pointer from memory, and that may not be
// aligned for its type.
func (w *follower) mayLoadMisaligned(functions []*function) bool {
	if !slices.ContainsFunc(functions, func(f *function) bool { return len(f.unknowns) > 0 }) {
		return false
	}
	h := pointerHolders{}
	mayStartWithCast := func(v clc.FileVariable) bool { // Its initializer has no tree.
		tokens := w.plain.Tokens[v.Declaration.From:v.Declaration.To]
		return h.has(v.Type) && slices.ContainsFunc(tokens, func(t lex.Token) bool { return t.Sym == '(' })
	}
	return slices.ContainsFunc(w.uses, func(u alignedUse) bool { return u.access == nil && u.mayBeMisaligned() }) ||
		slices.ContainsFunc(w.fileVariables, mayStartWithCast) ||
		slices.ContainsFunc(functions, func(f *function) bool { return syntax.Holds(f.Body, h.reinterpretsPointer) })
}

// reinterpretsPointer reports an expression through which a stored pointer may get another type, or
// be made of other bytes.
func (h pointerHolders) reinterpretsPointer(n syntax.Node) bool {
	switch x := n.(type) {
	case *syntax.Member:
		return h.isInUnion(x)
	case *syntax.Cast:
		from := x.X.Type()
		return from.Kind != syntax.Array && from.Elem != x.T.Elem && !isNull(x) && (h.hasTargetOf(from) || h.hasTargetOf(x.T))
	}
	return false
}

// canRealign reports whether an attribute can align a variable of the current function, or one at file
// scope. It cannot for a parameter, or for what a linked object may define.
func (w *follower) canRealign(v *syntax.Var) bool {
	return v.Align != 0 && (!w.program.IsLinked || !v.Shared || v.Space == syntax.Local)
}

// spreadNeeds gives each node the strictest alignment among the uses that it leads to.
func (w *follower) spreadNeeds() {
	var pending []*pointer
	raise := func(p *pointer, alignment int) {
		if alignment > p.needed {
			p.needed, pending = alignment, append(pending, p)
		}
	}
	for _, u := range w.uses {
		raise(u.pointer, u.needed)
	}
	for ; len(pending) > 0; pending = pending[1:] {
		for _, source := range pending[0].from {
			raise(source, pending[0].needed)
		}
	}
}

// neededOfBuffer returns reading.Object.Alignment for a kernel's pointer to global or constant memory.
func (f *function) neededOfBuffer(param *syntax.Var) int {
	needed := alignmentOfTarget(param)
	if p := f.pointers[param]; p != nil { // Otherwise it comes from memory, and the device tests any wider use.
		needed = max(needed, p.needed)
	}
	return min(needed, reading.BufferAlignment)
}

// realignVariables aligns each variable for the strictest type that it is used as. A compiler need
// not do so: it may put an array of char at an odd address, although all accesses are of float4.
func (w *follower) realignVariables(functions []*function) {
	w.realigned = map[*syntax.Var]int{}
	for _, f := range functions {
		for _, a := range f.addresses {
			if v := a.variable; w.canRealign(v) && a.needed > declaredAlignment(v) {
				w.realigned[v], f.realigns = max(w.realigned[v], a.needed), true
			}
		}
	}
	for v, alignment := range w.realigned {
		last := w.endOfDeclarator(v) - 1
		w.plain.rename(last, fmt.Sprintf("%s __attribute__((aligned(%d)))", w.plain.spelling(last), alignment))
	}
}

// endOfDeclarator returns the index of the token that follows the name of a variable, its lengths and
// its attributes.
func (s *Survey) endOfDeclarator(v *syntax.Var) int {
	end := v.Index
	for end < len(s.plain.Tokens) && !slices.Contains([]string{",", ";", "="}, s.plain.spelling(end)) {
		end = s.program.Parser.SkipToken(end)
	}
	return end
}
