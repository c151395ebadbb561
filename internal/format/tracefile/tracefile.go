// Package tracefile writes and reads the files of CLBINDGEN_TRACE.
//
// A file is a JSON array in the Trace Event format, with one event on each line. The first
// gives the version. Each span is a complete event on a "thread", which stands for a track
// and is named by an earlier event.
package tracefile

import (
	"math"
	"time"
)

// version changes when an older reader would misread a file. A new field needs none.
const version = 1

// Kind is a sort of span. The values are those of rt.SpanKind.
type Kind string

// The kinds of span.
const (
	Launch   Kind = "launch"
	Transfer Kind = "transfer"
	Marker   Kind = "marker"
	Build    Kind = "build"
)

// Span is a command or a build.
type Span struct {
	Kind Kind
	Name string
	// Start counts from when the file was made.
	Start, Duration time.Duration
	Details
}

// Details is what Perfetto shows for a selected span.
type Details struct {
	Program string `json:"program,omitempty"`
	Size    [3]int `json:"size,omitzero"`
	Group   [3]int `json:"group,omitzero"`
	Bytes   int64  `json:"bytes,omitempty"`
	Origin  string `json:"origin,omitempty"`
	Build   string `json:"build,omitempty"`
	// Waited is the microseconds from when a command was queued until it started.
	Waited float64 `json:"waited_us,omitempty"`
	// Error says why a build failed, or why a command has no times.
	Error string `json:"error,omitempty"`
}

// The phases and names that tell events apart.
const (
	spanPhase     = "X"
	metadataPhase = "M"

	headerName  = "clbindgen_trace"
	processName = "process_name"
	trackName   = "thread_name"
)

// event is an element of the array.
type event struct {
	Name     string  `json:"name"`
	Kind     Kind    `json:"cat,omitempty"`
	Phase    string  `json:"ph"`
	Start    float64 `json:"ts"`  // in microseconds
	Duration float64 `json:"dur"` // likewise
	Process  int     `json:"pid"`
	Thread   int     `json:"tid"`
	Args     struct {
		Version int    `json:"version,omitempty"`
		Name    string `json:"name,omitempty"`
		Device  string `json:"device,omitempty"`
		Details
	} `json:"args"`
}

// Microseconds returns d in the file's unit.
func Microseconds(d time.Duration) float64 { return float64(d) / 1e3 }

func fromMicroseconds(micros float64) time.Duration { return time.Duration(math.Round(micros * 1e3)) }
