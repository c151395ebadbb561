package simulator

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/buildlog"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// message is one entry in the log, such as
//
//	Read-write data race at local memory address 0x1000000000004
//		Kernel: reverse
//
//		First entity:  Global(1,0,0) Local(1,0,0) Group(0,0,0)
//		  store i32 %0, i32 addrspace(3)* %arrayidx2, align 4, !dbg !33
//		At line 3 (column 27) of input.cl:
//		  tile[i] = a[i];
//
//		Second entity: ...
type message struct {
	problem string // without the address, which means nothing to the user
	kernel  string
	actors  []actor // two for a race
}

// actor is a work-item or a work-group, and where it was.
type actor struct {
	who         string
	instruction string // in LLVM's language
	line        int    // in the text that was built, or 0
	// inPrelude is set in the functions of the checks, which come before the program.
	inPrelude bool
}

var (
	addressPattern = regexp.MustCompile(` address 0x[0-9a-f]+`)
	actorPattern   = regexp.MustCompile(`^(?:Entity|First entity|Second entity|Work-group): *(Global|Group|)(\(.*?\))`)
	placePattern   = regexp.MustCompile(`^At line (\d+) \(column (\d+)\) of .*:$`)
)

// parseMessage takes a message's lines without indentation, and none that is empty.
func parseMessage(lines []string) *message {
	m := &message{problem: addressPattern.ReplaceAllString(lines[0], "")}
	for i := 1; i < len(lines); i++ {
		line := lines[i]
		if name, ok := strings.CutPrefix(line, "Kernel:"); ok {
			m.kernel = strings.TrimSpace(name)
		} else if match := actorPattern.FindStringSubmatch(line); match != nil {
			who := "work-group "
			if match[1] == "Global" {
				who = "work-item "
			}
			m.actors = append(m.actors, actor{who: who + match[2]})
		} else if match := placePattern.FindStringSubmatch(line); match != nil {
			if len(m.actors) == 0 {
				m.actors = append(m.actors, actor{who: "a work-item"})
			}
			// The first place is the actor's own. It stands between the instruction and the source.
			if a := &m.actors[len(m.actors)-1]; a.line == 0 && i+1 < len(lines) {
				a.instruction = lines[i-1]
				a.line, _ = strconv.Atoi(match[1])
				column, _ := strconv.Atoi(match[2])
				a.inPrelude = column <= strings.Index(lines[i+1], reading.PreludeEnd)
			}
			i++
		} else if m.kernel == "" {
			m.problem += ": " + line
		}
	}
	return m
}

// isFatal reports whether Oclgrind gave up on the launch.
func (m *message) isFatal() bool { return strings.HasPrefix(m.problem, "OCLGRIND FATAL ERROR") }

// isFromDetector reports whether m comes from the detector of uninitialised values.
func (m *message) isFromDetector() bool {
	return strings.Contains(strings.ToLower(m.problem), "uninitialized")
}

func (m *message) isAboutUninitializedValue() bool { return m.isFromDetector() && !m.isFatal() }

// isHarmlessCopy reports whether m is about a store that correct kernels make. What is
// stored stays uninitialised, so a later use is still found.
func (m *message) isHarmlessCopy() bool {
	target, ok := strings.CutPrefix(m.problem, "Uninitialized value written to ")
	if !ok || len(m.actors) == 0 {
		return false
	}
	instruction := m.actors[0].instruction
	return target != "global memory" || // such as the part of a tile that is never used
		strings.Contains(instruction, "@llvm.memcpy") || // a struct, with its padding
		strings.Contains(instruction, "%extractVec") // a vector of three, with its fourth lane
}

// isInChecks reports whether m is about the code of the checks. The detector has lost track
// of their buffer of records, and an uninitialised index is found again at the access itself.
func (m *message) isInChecks() bool { return len(m.actors) > 0 && m.actors[0].inPrelude }

// places returns what is the same for all work-items that make one mistake.
func (m *message) places() string {
	var lines [2]int
	for i, a := range m.actors[:min(len(m.actors), 2)] {
		lines[i] = a.line
	}
	return fmt.Sprint(m.problem, min(lines[0], lines[1]), max(lines[0], lines[1]))
}

// describe returns a text such as "kernel reverse: tile.cl:3: read-write data race at local
// memory, by work-item (1,0,0), and at tile.cl:4 by work-item (2,0,0)".
func (m *message) describe(positions buildlog.Map) string {
	text := m.problem
	if first, rest, ok := strings.Cut(text, " "); ok && !m.isFatal() {
		text = strings.ToLower(first) + " " + rest
	}
	for i, a := range m.actors {
		if i == 0 {
			text = fmt.Sprintf("%s: %s, by %s", a.position(positions), text, a.who)
		} else {
			text += fmt.Sprintf(", and at %s by %s", a.position(positions), a.who)
		}
	}
	if m.isFatal() && m.isFromDetector() {
		text += "; this is a limit of Oclgrind's, which OCLGRIND_UNINITIALIZED=0 avoids"
	}
	return fmt.Sprintf("kernel %s: %s", m.kernel, text)
}

// position returns the user's file and line.
func (a actor) position(positions buildlog.Map) string {
	file, line := positions.Place(a.line)
	if line == 0 {
		return positions.Name
	}
	return fmt.Sprintf("%s:%d", file, line)
}
