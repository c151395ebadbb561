package clc

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/clc/variation"
)

// doubts holds what the parser finds out about variation, and the tokens alone do
// not show.
type doubts struct {
	variation.Findings
	// exact lists the spans in which another floating-point precision would change a
	// size or an integer.
	exact []variation.Span
	// typed lists where the type of an expression matters. Any earlier token could
	// change that.
	typed []variation.Span
	// lastUnsureCall is the index of the last call whose type could change.
	lastUnsureCall int
}

func newDoubts(end int) doubts {
	return doubts{Findings: variation.Findings{ByDevice: end, ByOption: end}}
}

// doubt records a token that was not understood, or that compilers disagree about.
func (b *bodyParser) doubt(index int) { b.doubts.Add(index, variation.ByDevice) }

// isImprecise reports whether the floating-point constants and types from an index up
// to here could differ.
func (b *bodyParser) isImprecise(from int) bool {
	return b.bodies.changes.In(variation.Span{From: from, To: b.Index})&variation.InPrecision != 0
}

// needsPrecision records that the tokens from an index up to here give a size or an
// integer constant.
func (b *bodyParser) needsPrecision(from int) {
	b.doubts.exact = append(b.doubts.exact, variation.Span{From: from, To: b.Index})
}

// needsTypes records that the types of the expressions from an index up to here matter.
func (b *bodyParser) needsTypes(from int) {
	b.doubts.typed = append(b.doubts.typed, variation.Span{From: from, To: b.Index})
	if b.doubts.lastUnsureCall >= from {
		b.doubt(from)
	}
}

// noteDefinition records a struct, union or enum that is defined from an index up to here.
func (b *bodyParser) noteDefinition(from int) {
	b.needsPrecision(from)
	b.doubts.Add(from, b.bodies.changes.Packing())
}

// noteCall records a call of one of the program's functions, which has just been read.
func (b *bodyParser) noteCall(c *syntax.Call, f *Function) {
	change := b.headersChange(f)
	if f.attrs.overloadable {
		b.needsTypes(c.From)
	}
	if f.IsKernel { // The device checks its parameters only if it is bound.
		b.doubts.Add(c.From, change)
	}
	if change != 0 {
		b.doubts.lastUnsureCall = max(b.doubts.lastUnsureCall, c.From)
	}
}

// findVariation sets Varies and UsesOptions in the tree that has just been read.
func (b *bodyParser) findVariation() {
	h, d := b.header, &b.doubts
	var change variation.Change
	var fixed []lex.Sym
	if h.function.BodyIndex == h.End && !b.mayHaveReplaceableFunctions() {
		change, fixed = b.kernelHeaderChange(h)
		change = change&^variation.InPrecision | b.definitionChange(h.function)
	} else {
		change = b.headersChange(h.function)
	}
	d.Add(h.End, change&^variation.InPrecision)

	body := b.bodies.changes.Find(variation.Span{From: h.End, To: h.Tree.Body.To}, fixed)
	d.Add(body.ByDevice, variation.ByDevice)
	d.Add(body.ByOption, variation.ByOption)
	imprecise := body.InPrecision
	if change&variation.InPrecision != 0 {
		imprecise = slices.Insert(imprecise, 0, h.End)
	}
	b.doubtPrecision(imprecise)
	h.Tree.Varies, h.Tree.UsesOptions = d.ByDevice, d.ByOption < d.ByDevice
}

// doubtPrecision records where the tokens at some indices, which are in order, would
// change more than a precision.
func (b *bodyParser) doubtPrecision(imprecise []int) {
	if len(imprecise) == 0 {
		return
	}
	for _, s := range b.doubts.exact {
		if i, _ := slices.BinarySearch(imprecise, s.From); i < len(imprecise) && imprecise[i] < s.To {
			b.doubt(imprecise[i])
		}
	}
	for _, s := range b.doubts.typed {
		if imprecise[0] < s.To {
			b.doubt(s.From)
		}
	}
}
