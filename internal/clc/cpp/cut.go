package cpp

import (
	"slices"
	"sort"
	"strings"
)

// CanCut reports whether the tokens from first to last can be left out. They cannot
// if one invocation of a macro makes tokens both inside and outside, and another device
// may define that macro otherwise.
func (e *Editor) CanCut(first, last int) bool {
	_, start := e.pieceFrom(first)
	_, end := e.pieceUpTo(last)
	return start != nil && end != nil
}

// Cut leaves out the text from one token to another, for which CanCut is true, and
// puts one line of text in place of the last. Skipped branches between the two go too.
// Line breaks stay, and so do the directives that the rest of the program may rely on.
func (e *Editor) Cut(first, last int, replacement string) {
	// Finding the last token may expand a macro that also holds the first. Do that before
	// the first token's piece is marked, or the marked piece would be replaced.
	e.pieceUpTo(last)
	p, start := e.pieceFrom(first)
	p.edited, start.startsCut = true, true
	p, end := e.pieceUpTo(last)
	p.edited, end.endsCut = true, true
	end.after += replacement
}

func (e *Editor) pieceFrom(index int) (*passage, *piece) {
	return e.findPiece(index, func(part *piece) bool { return part.from == index })
}

func (e *Editor) pieceUpTo(index int) (*passage, *piece) {
	return e.findPiece(index, func(part *piece) bool { return part.to == index+1 })
}

// copyCut writes what stays of text that is being cut, up to an offset.
func (c *copier) copyCut(end int) {
	src := c.src
	skipTo := func(offset int) {
		c.out.Add(strings.Repeat("\n", strings.Count(src.Text[c.offset:offset], "\n")))
		c.offset = offset
	}
	line := sort.Search(len(src.Directives), func(i int) bool { return src.Offset(src.Directives[i].End) > c.offset })
	for ; line < len(src.Directives); line++ {
		start := src.Offset(src.Tokens[src.Directives[line].From].Pos)
		if start >= end {
			break
		}
		if c.outlivesCut(line) {
			skipTo(max(start, c.offset))
			c.copyUnchanged(min(src.Offset(src.Directives[line].End), end))
		}
	}
	skipTo(end)
}

// outlivesCut reports whether a directive can affect text after the declaration that
// it is in. Others, such as #pragma unroll, would be errors without that declaration.
func (c *copier) outlivesCut(line int) bool {
	word, _, args := c.src.directive(c.p.Set, line)
	if word != "pragma" {
		return word != "error" && word != "warning"
	}
	for _, t := range args[:min(len(args), 2)] {
		if slices.Contains([]string{"EXTENSION", "pack", "push_macro", "pop_macro"}, c.p.Set.Spelling(t.Sym)) {
			return true
		}
	}
	return false
}
