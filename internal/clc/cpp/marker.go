package cpp

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// Markers lists macros, the markers, for Flatten to define at the start of conditional
// branches. Text after the program can test them to learn which branches the device
// took.
type Markers struct {
	// Branches gives the markers to define in a branch that was read.
	Branches map[*Branch][]string
	// Functions gives, by a function's name, the markers to define in every
	// branch that declares or calls it.
	Functions map[lex.Sym][]string
}

// defineMarkers defines the markers of the branch that directive line opens. A line
// of -1 stands for the text outside the file's conditionals.
func (c *copier) defineMarkers(v *inclusion, line int) {
	names := slices.Clone(c.branchMarkers[Branch{v, line}])
	if c.depth > 0 && len(c.functionMarkers) > 0 {
		names = append(names, c.markersOfFunctionsIn(line)...)
	}
	if len(names) == 0 {
		return
	}
	if line >= 0 && c.offset <= c.src.Offset(c.src.Tokens[c.src.Directives[line].From].Pos) {
		c.copyDirective(line)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		c.addGenerated("#define " + name + "\n")
	}
	c.mapToFile()
}

// markersOfFunctionsIn returns the markers of the functions that a branch declares
// or calls. Branches nested in it do not count.
func (c *copier) markersOfFunctionsIn(line int) []string {
	src := c.src
	var names []string
	seen := map[lex.Sym]bool{}
	look := func(toks []lex.Token) {
		for i := 1; i < len(toks); i++ {
			if name := toks[i-1].Sym; toks[i].Sym == '(' && c.functionMarkers[name] != nil && !seen[name] {
				seen[name] = true
				names = append(names, c.functionMarkers[name]...)
			}
		}
	}
	end := len(src.Directives)
	if line >= 0 {
		end = int(src.branchEnd[line])
	}
	for line < end {
		from, to := 0, len(src.Tokens)
		if line >= 0 {
			from = int(src.Directives[line].To)
		}
		line++
		if line < len(src.Directives) {
			to = int(src.Directives[line].From)
		}
		look(src.Tokens[from:to])
		// A macro may produce the name, so look at the expansion too. An error
		// only means that this text cannot be expanded on its own.
		_ = lex.Try(func() { look(c.p.Expand(src.Tokens[from:min(to, len(src.Tokens)-1)])) })
		for line < end && src.branchEnd[line] != 0 {
			line = int(src.branchEnd[line])
		}
	}
	return names
}
