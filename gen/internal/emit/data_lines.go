package emit

import (
	"fmt"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/rt/spec"
)

// A line map is written with distances in place of line numbers. Otherwise one
// line added to a source would change every later run, and bury the real change
// in a diff. spec.DecodeLines adds the distances up when the package starts.

// minSharedRuns is the number of runs that makes a variable worth its name.
const minSharedRuns = 4

// A runKey identifies a run of a line map across programs.
type runKey struct {
	relative spec.Lines
	// line is the run's line number in its file. For a run that is from no file,
	// it is the id of the run above.
	line int
}

// shareLineMaps makes the programs' line maps relative, and cuts them into parts.
func (g *generator) shareLineMaps(stem string, programs []*program) sharedLists[spec.Lines] {
	runs, ids := make([][]spec.Lines, len(programs)), make([][]int, len(programs))
	numbers := numbering[runKey]{}
	for i, p := range programs {
		lastStart, lastLine, id := 0, map[string]int{}, 0
		for _, run := range p.Spec.Lines {
			key := runKey{run, run.Line}
			key.relative.Start -= lastStart
			key.relative.Line -= lastLine[run.File]
			if run.File == "" {
				key.line = id
			}
			lastStart, lastLine[run.File] = run.Start, run.Line
			id = numbers.of(key)
			runs[i] = append(runs[i], key.relative)
			ids[i] = append(ids[i], id)
		}
	}
	isLong := func(runs []spec.Lines) bool { return len(runs) >= minSharedRuns }
	return share(runs, ids, isLong, func(n int) string { return g.privateName("runs" + stem + strconv.Itoa(n)) })
}

// lineMapCode returns the expression that joins and decodes the parts of a line map.
func (f file) lineMapCode(parts []part[spec.Lines]) jen.Code {
	return specName("DecodeLines").Call(codeForEach(parts, func(p part[spec.Lines]) *jen.Statement {
		if p.variable != "" {
			return jen.Id(p.variable)
		}
		return f.runsLiteral(p.elements)
	})...)
}

func runsType() *jen.Statement { return jen.Index().Add(specName("Lines")) }

func (f file) runsLiteral(runs []spec.Lines) *jen.Statement {
	literals := make([]string, len(runs))
	for i, run := range runs {
		text := fmt.Sprintf("{Start: %+d", run.Start)
		if run.File != "" {
			text += fmt.Sprintf(", File: %q, Line: %+d", run.File, run.Line)
		}
		if run.Check != "" {
			text += ", Check: " + strconv.Quote(run.Check)
		}
		literals[i] = text + "}"
	}
	return runsType().Add(f.verbatim.multilineValues(literals))
}

// addSharedRuns adds the parts that several line maps have.
func (f file) addSharedRuns(parts []part[spec.Lines]) {
	for _, p := range parts {
		f.add("", jen.Var().Id(p.variable).Op("=").Add(f.runsLiteral(p.elements)))
	}
}
