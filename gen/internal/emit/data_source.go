package emit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/rt/spec"
)

// minSharedBytes is the length of text that makes a variable worth its name.
const minSharedBytes = 80

// A lineKey identifies a line of source across programs. Text alone would not
// do, since a line such as "}" is found everywhere.
type lineKey struct {
	text string
	file int32 // the number of its name
	// line is the line's number in file. For a line that is from no file, it is
	// the id of the line above.
	line int32
	// owner is set for a layout check. Those differ between variants every few
	// lines, so sharing the rest of them would only make them hard to read.
	owner *program
}

// shareSources cuts the programs' sources into parts, whose elements are lines.
func (g *generator) shareSources(stem string, programs []*program) sharedLists[string] {
	lines, ids := make([][]string, len(programs)), make([][]int, len(programs))
	// Variants have much the same lines, so the first program tells how many there are.
	numbers := make(numbering[lineKey], strings.Count(programs[0].Spec.Source, "\n"))
	files := numbering[string]{}
	for i, p := range programs {
		lines[i] = slices.AppendSeq(make([]string, 0, strings.Count(p.Spec.Source, "\n")+1), strings.Lines(p.Spec.Source))
		ids[i] = make([]int, len(lines[i]))
		runs := p.Spec.Lines
		run, file, id := spec.Lines{}, files.of(""), 0
		for n, text := range lines[i] {
			for len(runs) > 0 && runs[0].Start <= n+1 {
				run, runs = runs[0], runs[1:]
				file = files.of(run.File)
			}
			key := lineKey{text: text, file: int32(file), line: int32(run.Line + n + 1 - run.Start)}
			if run.File == "" {
				key.line = int32(id)
			}
			if run.Check != "" {
				key.owner = p
			}
			id = numbers.of(key)
			ids[i][n] = id
		}
	}
	isLong := func(lines []string) bool { return len(strings.Join(lines, "")) >= minSharedBytes }
	return share(lines, ids, isLong, func(n int) string { return g.privateName("source" + stem + strconv.Itoa(n)) })
}

// sourceCode returns the expression that joins the parts of a source.
func (f file) sourceCode(parts []part[string]) jen.Code {
	var operands []jen.Code
	for _, p := range parts {
		if p.variable != "" {
			operands = append(operands, jen.Id(p.variable))
		} else {
			operands = f.appendText(operands, strings.Join(p.elements, ""))
		}
	}
	return concat(operands)
}

// addSharedSources adds the parts that several sources have. They are variables
// because the compiler would copy a constant into every source in the executable.
func (f file) addSharedSources(parts []part[string]) {
	for _, p := range parts {
		f.add("", jen.Var().Id(p.variable).Op("=").Add(concat(f.appendText(nil, strings.Join(p.elements, "")))))
	}
}
