package spec

import "slices"

// Lines is a run of snapshot lines that lasts until the next run starts.
type Lines struct {
	// Start is the run's first line in the snapshot, counted from 1.
	Start int
	// File and Line say where that line came from. File is empty for lines
	// that clbindgen added and that check nothing.
	File string
	Line int
	// Check is set on layout checks, and names what they check, such as
	// "struct body" or "signature of kernel step". Every line of such a run
	// maps to Line, where that thing is declared.
	Check string
}

// DecodeLines joins the parts of a line map, and turns its distances into line numbers.
//
// In generated code each Start counts from the run above, and each Line from the last run of
// the same file. That way, an edit to the source changes few generated lines.
func DecodeLines(parts ...[]Lines) []Lines {
	runs := slices.Concat(parts...)
	start, lineIn := 0, map[string]int{}
	for i, run := range runs {
		start += run.Start
		lineIn[run.File] += run.Line
		runs[i].Start, runs[i].Line = start, lineIn[run.File]
	}
	return runs
}
