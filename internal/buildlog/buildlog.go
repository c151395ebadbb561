// Package buildlog reads a device compiler's log, and moves its positions from
// the text that the driver was given to the user's files. NVIDIA and Oclgrind
// ignore #line, so only a map of our own can do that.
package buildlog

import (
	"fmt"
	"path"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"sync"

	"github.com/clbindgen/clbindgen/rt/spec"
)

// Map describes the text that a driver was given.
type Map struct {
	// Name stands for lines that came from no file.
	Name string
	// Preamble holds, for each line above the source, the option that made it.
	Preamble []string
	// Lines maps the source. If it is empty, the source is the file Name.
	Lines []spec.Lines
	// Headers lists the names of headers that were passed beside it.
	Headers []string
}

// Message is one diagnostic. It converts to rt.Diagnostic.
type Message struct {
	File         string
	Line, Column int
	Severity     string
	Message      string
	Check        string
}

// position returns "file:line:col", less what is unknown.
func (m Message) position() string {
	switch {
	case m.Line == 0:
		return m.File
	case m.Column == 0:
		return fmt.Sprintf("%s:%d", m.File, m.Line)
	}
	return fmt.Sprintf("%s:%d:%d", m.File, m.Line, m.Column)
}

// forms are the shapes of a diagnostic's first line.
var forms = sync.OnceValue(func() []*regexp.Regexp {
	const (
		place    = `(?P<file>.*?):(?P<line>\d{1,9}):(?P<column>\d{1,9})`
		severity = `(?:fatal |catastrophic )?(?P<severity>error|warning|note)`
	)
	return []*regexp.Regexp{
		// PoCL, which adds where a macro's text is spelled.
		regexp.MustCompile(`^` + severity + `: ` + place + `(?: <Spelling=.*?:\d+:\d+>)?: (?P<text>.*)$`),
		// Clang's own: NVIDIA, Oclgrind, AMD, Intel, Apple and Mesa.
		regexp.MustCompile(`^` + place + `: ` + severity + `: (?P<text>.*)$`),
		// The EDG front end of older drivers.
		regexp.MustCompile(`^"(?P<file>.*?)", line (?P<line>\d{1,9})(?P<column>): ` + severity + `: (?P<text>.*)$`),
	}
})

// Read returns the log with its positions moved, and the diagnostics in it.
func (m Map) Read(log string) (string, []Message) {
	var messages []Message
	lines := strings.Split(strings.TrimSpace(strings.ToValidUTF8(log, "\uFFFD")), "\n")
	for i, line := range lines {
		if message, ok := parse(strings.TrimSpace(line)); ok {
			m.move(&message)
			messages = append(messages, message)
			lines[i] = message.position() + ": " + message.Severity + ": " + message.Message
		}
	}
	return strings.Join(lines, "\n"), messages
}

func parse(line string) (Message, bool) {
	for _, form := range forms() {
		if match := form.FindStringSubmatch(line); match != nil {
			part := func(name string) string { return match[form.SubexpIndex(name)] }
			m := Message{File: part("file"), Severity: part("severity"), Message: part("text")}
			m.Line, _ = strconv.Atoi(part("line"))
			m.Column, _ = strconv.Atoi(part("column")) // 0 if there is none
			return m, true
		}
	}
	return Message{}, false
}

func (m Map) move(message *Message) {
	file, header := "/"+strings.ReplaceAll(message.File, `\`, "/"), ""
	for _, name := range m.Headers {
		if strings.HasSuffix(file, "/"+name) && len(name) > len(header) {
			header = name
		}
	}
	line := message.Line - len(m.Preamble)
	switch {
	case header != "":
		message.File = header
	case driversOwn(path.Base(file)) || message.Line == 0:
	case line <= 0:
		message.Message = m.Preamble[message.Line-1] + ": " + message.Message
		message.File, message.Line, message.Column = "<command line>", 0, 0
	case len(m.Lines) == 0:
		message.File, message.Line = m.Name, line
	default:
		run := m.Lines[max(sort.Search(len(m.Lines), func(i int) bool { return m.Lines[i].Start > line })-1, 0)]
		message.File, message.Line, message.Check = run.File, run.Line+line-run.Start, run.Check
		if run.Check != "" {
			message.Line, message.Column = run.Line, 0
		}
		if run.File == "" {
			message.File, message.Line, message.Column = m.Name, 0, 0
		}
	}
}

// driversOwn reports whether a name is that of a compiler's header or buffer.
// Each driver has another name for the source, so any other is taken to be that.
func driversOwn(name string) bool {
	return path.Ext(name) == ".h" || name == "<built-in>" || name == "<command line>" || name == "<scratch space>"
}
