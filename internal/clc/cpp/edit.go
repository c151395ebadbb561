package cpp

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// Editor collects text for Flatten to insert beside tokens of a Unit, and tokens
// for it to leave out.
//
// A token that a macro made has no place in any file. The invocation is then
// written out as far as is needed to show the token. Other macros within it stay
// as they are, for the device to expand.
type Editor struct {
	unit     *Unit
	unfolder unfolder
	passages map[int]*passage // by the index of the first token that each makes
}

// passage is a token or a macro invocation in a file: the smallest text that an edit replaces.
type passage struct {
	inclusion   *inclusion
	start, end  int      // offsets in the file
	definitions []*Macro // the macros that it uses
	// pieces is the text to write in its place, if edited is set.
	pieces []*piece
	edited bool
}

// piece is a part of a passage: one token, or one macro invocation.
type piece struct {
	source        []lex.Token
	from, to      int // the indices of the tokens that it makes
	isInvocation  bool
	before, after string // the text inserted beside a token
	// These mark the first and the last piece of text that is left out.
	startsCut, endsCut bool
}

// NewEditor returns an Editor with no insertions.
func (u *Unit) NewEditor() *Editor {
	return &Editor{unit: u, unfolder: newUnfolder(u), passages: map[int]*passage{}}
}

// CanInsert reports whether text can be inserted beside the token at an index. It
// cannot if the token comes from a macro that another device may define otherwise.
func (e *Editor) CanInsert(index int) bool {
	_, token := e.find(index)
	return token != nil
}

// Insert puts text before and after a token for which CanInsert is true. Each text
// must be one line.
func (e *Editor) Insert(index int, before, after string) {
	p, token := e.find(index)
	p.edited = true
	token.before += before
	token.after += after
}

// find returns the passage that makes the token at an index, and the piece that is
// that token. The piece is nil if the macros cannot be written out so far.
func (e *Editor) find(index int) (*passage, *piece) {
	return e.findPiece(index, func(part *piece) bool { return !part.isInvocation })
}

// findPiece returns the passage that makes the token at an index, and the piece of it that
// does. It expands that piece one macro at a time, until suits accepts it. suits must accept
// any piece of one token. The piece is nil if a macro cannot be expanded here.
func (e *Editor) findPiece(index int, suits func(*piece) bool) (*passage, *piece) {
	p := e.passageAt(index)
	if p == nil {
		return nil, nil
	}
	for range maxNesting {
		i := sort.Search(len(p.pieces), func(i int) bool { return p.pieces[i].to > index })
		if suits(p.pieces[i]) {
			return p, p.pieces[i]
		}
		parts := e.unfolder.unfold(p.pieces[i], p.definitions)
		if parts == nil {
			break
		}
		p.pieces = slices.Replace(p.pieces, i, i+1, parts...)
	}
	return p, nil
}

// passageAt returns the passage that makes the token at an index, or nil if it has
// a directive within it.
func (e *Editor) passageAt(index int) *passage {
	whole := &piece{source: e.unit.Tokens[index : index+1], from: index, to: index + 1}
	var definitions []*Macro
	for _, x := range e.unit.ExpansionsIn(index, index+1) {
		if int(x.To) <= index {
			continue // It made no token.
		}
		if x.HasDirective {
			return nil
		}
		whole = &piece{source: x.Source, from: int(x.From), to: int(x.To), isInvocation: true}
		definitions = x.definitions
	}
	if e.passages[whole.from] == nil {
		v := valueAt(e.unit.inclusions, index)
		e.passages[whole.from] = &passage{
			inclusion: v, definitions: definitions, pieces: []*piece{whole},
			start: v.src.Offset(whole.source[0].Pos), end: e.endOf(v.src, whole.source[len(whole.source)-1]),
		}
	}
	return e.passages[whole.from]
}

// endOf returns the offset after a token of a file.
func (e *Editor) endOf(src *source, t lex.Token) int {
	spelling := e.unit.Set.Spelling(t.Sym)
	if digraph := map[lex.Sym]string{'{': "<%", '}': "%>"}[t.Sym]; digraph != "" && src.Text[src.Offset(t.Pos)] == digraph[0] {
		spelling = digraph
	}
	return src.Offset(t.Pos + lex.Pos(len(spelling)))
}

// byInclusion returns the passages that have insertions, in order. e may be nil.
func (e *Editor) byInclusion() map[*inclusion][]*passage {
	if e == nil {
		return nil
	}
	byStart := func(a, b *passage) int { return cmp.Compare(a.start, b.start) }
	edits := map[*inclusion][]*passage{}
	for _, p := range slices.SortedFunc(maps.Values(e.passages), byStart) {
		if p.edited {
			edits[p.inclusion] = append(edits[p.inclusion], p)
		}
	}
	return edits
}
