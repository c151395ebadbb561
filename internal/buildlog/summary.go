package buildlog

import (
	"fmt"
	"slices"
	"strings"
)

// shownLines is how much of a log an error's text holds.
const shownLines = 10

// String returns "file:line:col: severity: message". For a layout check it
// names what differs, since the compiler speaks only of the check's own text.
func (m Message) String() string {
	if m.Check != "" && m.Severity == "error" {
		m.Message = m.Check + " differs on this device from the Go side; a macro or an option changes it"
	}
	return m.position() + ": " + m.Severity + ": " + m.Message
}

// Summary says why a step failed: the first few errors, each on a line of its
// own so that editors find its position, or else the cause and the log.
func Summary(step string, cause error, log string, messages []Message) string {
	var faults, checks []string
	for _, m := range messages {
		switch {
		case m.Severity != "error":
		case m.Check == "":
			faults = append(faults, m.String())
		default:
			checks = append(checks, m.String())
		}
	}
	// After a fault in the source, checks fail for no reason of their own.
	if len(faults) == 0 {
		faults = slices.Compact(checks)
	}
	if len(faults) > 0 {
		return step + ":\n" + excerpt(faults)
	}
	if log = strings.TrimSpace(log); log == "" {
		return fmt.Sprintf("%s: %v", step, cause)
	}
	return fmt.Sprintf("%s: %v\n%s", step, cause, excerpt(strings.Split(log, "\n")))
}

func excerpt(lines []string) string {
	if more := len(lines) - shownLines; more > 0 {
		lines = append(lines[:shownLines], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}
