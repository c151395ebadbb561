package variation

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// Change is a set of ways in which the meaning of some tokens could differ. The
// zero value means that it cannot.
type Change uint8

// The ways of differing.
const (
	// ByOption needs a -D option that the program was not read with.
	ByOption Change = 1 << iota
	// InPrecision is another floating-point type, or another value of a
	// floating-point constant.
	InPrecision
	// ByDevice is any other difference.
	ByDevice
)

// Changes answers the question: could these tokens mean something else on another
// device, or with other -D options? In this program, the declaration of tile changes
// [ByOption], and that of x changes [InPrecision]:
//
//	#ifndef TILE
//	#define TILE 16
//	#endif
//	#ifdef cl_khr_fp64
//	#define REAL double
//	#else
//	#define REAL float
//	#endif
//	kernel void k(void) { int tile[TILE]; REAL x; }
//
// Unlike an [Analysis], it takes a macro such as TILE to be the same on every device,
// if an option sets it, or if the program gives it a default and no device would.
type Changes struct {
	unit *cpp.Unit
	// strict supplies the index of the functions that skipped text may declare.
	strict *Analysis

	// These link each branch, macro and declared name to those that decide it. The
	// field vertex.effects holds the Change that reaches a vertex along such links.
	branches map[*cpp.Condition]*branchVertices
	settings map[lex.Sym]*vertex // for each macro, the branches that set it
	// skippedNames holds the names that skipped text may declare as types or variables.
	skippedNames map[lex.Sym]Change
	declarations map[lex.Sym]*declaredName
	packing      Change

	// These cache answers.
	expansions  map[*cpp.Expansion]Change
	blocks      map[*skippedBlock]Change
	tokens      map[int]Change
	macros      []macroChange // by Sym
	definitions map[*cpp.MacroHistory]Change
	functions   map[lex.Sym]Change
}

// NewChanges examines a preprocessed program and its declarations.
func NewChanges(u *cpp.Unit, o Outline) *Changes {
	c := &Changes{
		unit: u, strict: NewStrict(u, o),
		branches: map[*cpp.Condition]*branchVertices{}, settings: map[lex.Sym]*vertex{},
		skippedNames: map[lex.Sym]Change{}, declarations: map[lex.Sym]*declaredName{},
		expansions: map[*cpp.Expansion]Change{}, blocks: map[*skippedBlock]Change{}, tokens: map[int]Change{},
		definitions: map[*cpp.MacroHistory]Change{}, functions: map[lex.Sym]Change{},
	}
	c.macros = make([]macroChange, len(u.Set.Spellings()))
	c.linkConditions()
	c.packing = c.examinePacking()
	c.indexSkippedNames()
	c.linkDeclarations(o.Names)
	return c
}

// Findings says where the tokens of a span could change.
type Findings struct {
	// ByDevice and ByOption are the indices of the first tokens that could change
	// in those ways, or else the end of the span.
	ByDevice, ByOption int
	// InPrecision lists the tokens that could change in that way, in order.
	InPrecision []int
	// Change has every way in which some token could.
	Change Change
}

// Add records that the token at an index could change.
func (f *Findings) Add(index int, change Change) {
	f.Change |= change
	if change&ByDevice != 0 {
		f.ByDevice = min(f.ByDevice, index)
	}
	if change&ByOption != 0 {
		f.ByOption = min(f.ByOption, index)
	}
	if change&InPrecision != 0 {
		f.InPrecision = append(f.InPrecision, index)
	}
}

// Find examines the tokens of s and the declarations that they name. The types and
// macros in fixed are known not to change.
//
// A branch around all of s does not count, nor does skipped text before s.
func (c *Changes) Find(s Span, fixed []lex.Sym) Findings {
	f := Findings{ByDevice: s.To, ByOption: s.To}
	c.scanText(s, fixed, f.Add)
	c.scanNames(s, func(index int, name lex.Sym, d *declaredName) {
		if !slices.Contains(fixed, name) {
			f.Add(index, Change(d.vertex.effects)|c.absence(d.branch, index))
		}
	})
	slices.Sort(f.InPrecision)
	return f
}

// In returns how the tokens of s and the declarations that they name could change.
func (c *Changes) In(s Span) Change { return c.Find(s, nil).Change }

// scanText reports the tokens of s that the preprocessor could change.
func (c *Changes) scanText(s Span, fixed []lex.Sym, report func(index int, change Change)) {
	for _, e := range c.unit.BranchEventsIn(s.From+1, s.To) {
		report(int(e.Index), c.event(e))
	}
	expansions := c.unit.ExpansionsIn(s.From, s.To)
	for i := range expansions {
		e := &expansions[i]
		if len(e.Macros) == 1 && len(e.Source) == 1 && slices.Contains(fixed, e.Macros[0]) {
			continue
		}
		change := c.expansion(e)
		// An empty invocation belongs to the token after it.
		for at := max(int(e.From), s.From); change != 0 && at < min(int(max(e.To, e.From+1)), s.To); at++ {
			report(at, change)
		}
	}
	for i := s.From; i < s.To; i++ {
		if t := c.unit.Tokens[i]; t.Kind == lex.Ident {
			if change := c.macro(t.Sym, i); change != 0 {
				// The name is no macro here, so as one it would not change only a precision.
				report(i, withoutPrecision(change))
			}
		}
	}
}

// withoutPrecision turns a change in precision into one of any sort.
func withoutPrecision(change Change) Change {
	if change&InPrecision != 0 {
		return change&^InPrecision | ByDevice
	}
	return change
}

// Spelling returns how the text of the token at an index could change. What it
// names does not count, nor does anything before it.
func (c *Changes) Spelling(index int) Change {
	change := c.macro(c.unit.Tokens[index].Sym, index)
	expansions := c.unit.ExpansionsIn(index, index+1)
	if last := len(expansions) - 1; last >= 0 && int(expansions[last].To) > index {
		change |= c.expansion(&expansions[last])
	}
	return change
}

// Branching returns how conditionals could add tokens to s or remove some.
func (c *Changes) Branching(s Span) Change {
	var change Change
	for _, e := range c.unit.BranchEventsIn(s.From+1, s.To) {
		change |= c.event(e)
	}
	return change
}

// Before returns how skipped text could add to the start of the declaration whose
// first token is at an index.
func (c *Changes) Before(index int) Change {
	var change Change
	for _, e := range c.unit.BranchEventsIn(index, index+1) {
		if len(e.Text) > 0 && !endsStatement(e.Text[len(e.Text)-1]) {
			change |= c.event(e)
		}
	}
	return change
}

// OtherDeclarations returns under what change the program could have a declaration
// of a function that was not read.
func (c *Changes) OtherDeclarations(name lex.Sym) Change {
	change, ok := c.functions[name]
	if ok {
		return change
	}
	for _, block := range c.strict.skipped.byName[name] {
		change |= c.block(block)
	}
	// Only an overload can be added beside a definition that every device has.
	mayGain := c.strict.hasOverloads || !c.strict.isAlwaysDefined(name)
	if c.strict.weakByPragma[name] || mayGain && c.strict.mayBePasted(name) {
		change |= ByDevice
	}
	c.functions[name] = change
	return change
}

// block returns under what change a device could read a block.
func (c *Changes) block(b *skippedBlock) Change {
	change, ok := c.blocks[b]
	if ok {
		return change
	}
	for _, e := range b.events {
		switch {
		case e.Condition == nil: // The block stands for a macro.
			change |= c.macrosAt(int(e.Index)) &^ InPrecision
		case e.Kind == cpp.SkippedText:
			change |= c.event(e)
		}
	}
	c.blocks[b] = change
	return change
}

// macrosAt returns how the token at an index could change, with the empty
// invocations before it.
func (c *Changes) macrosAt(index int) Change {
	change, ok := c.tokens[index]
	if ok {
		return change
	}
	if index == len(c.unit.Tokens) {
		return ByDevice
	}
	c.scanText(Span{index, index + 1}, nil, func(_ int, found Change) { change |= found })
	c.tokens[index] = change
	return change
}
