package cpp

import "strings"

// Run says where the lines of a Text come from, from Start up to the next Run.
type Run struct {
	Start int
	File  string
	Line  int
	Check string
}

// Text is source with a map of its lines.
type Text struct {
	Runs  []Run
	buf   strings.Builder
	lines int
}

// SetOrigin says which file and line, or which check, the lines added next come
// from.
func (t *Text) SetOrigin(file string, line int, check string) {
	run := Run{t.lines + 1, file, line, check}
	if n := len(t.Runs); n > 0 && t.Runs[n-1].Start == run.Start {
		t.Runs = t.Runs[:n-1]
	}
	if n := len(t.Runs); n > 0 {
		last := t.Runs[n-1]
		if last.File != "" && last.Check == "" {
			last.Line += run.Start - last.Start
		}
		last.Start = run.Start
		if last == run {
			return
		}
	}
	t.Runs = append(t.Runs, run)
}

// Add appends text.
func (t *Text) Add(text string) {
	t.buf.WriteString(text)
	t.lines += strings.Count(text, "\n")
}

// String returns the text.
func (t *Text) String() string { return t.buf.String() }
