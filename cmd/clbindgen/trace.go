package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/clbindgen/clbindgen/internal/format/tracefile"
)

func runTrace(c console, args []string) error {
	if len(args) == 0 {
		return usagef("trace needs a file; run your program with CLBINDGEN_TRACE=trace.json to make one")
	}
	for _, arg := range args {
		if isHelp(arg) {
			return errHelp
		}
		if strings.HasPrefix(arg, "-") {
			return usagef("trace does not take %q", arg)
		}
	}
	summary := traceSummary{}
	for _, path := range args {
		err := summary.addFile(path)
		if errors.Is(err, tracefile.ErrBrokenOff) {
			c.notef("%v", err)
		} else if err != nil {
			return err
		}
	}
	return summary.write(c.stdout)
}

// A traceSummary holds a sum for each row of its tables.
type traceSummary map[traceKey]*traceSum

// A traceKey is what the spans of one row have in common.
type traceKey struct {
	device string
	kind   tracefile.Kind // failedKind if they have an error
	name   string
	// detail is the program of a launch, the origin of a build, or the error.
	detail string
	build  string // that a launch ran. The traces of earlier releases do not say.
}

const failedKind tracefile.Kind = "failed"

type traceSum struct {
	traceKey
	count, bytes int64
	total        time.Duration
}

func (s traceSummary) addFile(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	if err = tracefile.Read(f, s.add); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return errors.Join(err, f.Close())
}

func (s traceSummary) add(track *tracefile.Track, span tracefile.Span) {
	key := traceKey{track.Device, span.Kind, span.Name, cmp.Or(span.Error, span.Program, span.Origin), span.Build}
	if span.Error != "" {
		key.kind, key.build = failedKind, ""
	}
	if s[key] == nil {
		s[key] = &traceSum{traceKey: key}
	}
	sum := s[key]
	sum.count++
	sum.bytes += span.Bytes
	sum.total += span.Duration
}

// traceTables gives the columns for each kind of span. A row is given the total of its table.
var traceTables = []struct {
	kind    tracefile.Kind
	heading string
	row     func(s *traceSum, all time.Duration) []string
}{
	{tracefile.Launch, "KERNEL\tPROGRAM\tCOUNT\tTOTAL\tMEAN\tSHARE\tBUILD", func(s *traceSum, all time.Duration) []string {
		share := fmt.Sprintf("%.1f%%", 100*float64(s.total)/float64(max(all, 1)))
		return []string{s.detail, fmt.Sprint(s.count), timeText(s.total), s.meanText(), share, cmp.Or(s.build, "-")}
	}},
	{tracefile.Transfer, "TRANSFER\tCOUNT\tTOTAL\tMEAN\tSIZE\tBANDWIDTH", func(s *traceSum, _ time.Duration) []string {
		bandwidth := "-"
		if s.total > 0 && s.bytes > 0 {
			bandwidth = bytesText(float64(s.bytes)/s.total.Seconds()) + "/s"
		}
		return []string{fmt.Sprint(s.count), timeText(s.total), s.meanText(), bytesText(float64(s.bytes)), bandwidth}
	}},
	{tracefile.Build, "BUILD\tFROM\tCOUNT\tTOTAL", func(s *traceSum, _ time.Duration) []string {
		return []string{s.detail, fmt.Sprint(s.count), timeText(s.total)}
	}},
	{failedKind, "NOT TIMED\tCOUNT\tREASON", func(s *traceSum, _ time.Duration) []string {
		return []string{fmt.Sprint(s.count), s.detail}
	}},
}

// write prints the tables of each device, with the longest total first.
func (s traceSummary) write(w io.Writer) error {
	byDevice := map[string][]*traceSum{}
	for key, sum := range s {
		if key.kind != tracefile.Marker {
			byDevice[key.device] = append(byDevice[key.device], sum)
		}
	}
	t := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if len(byDevice) == 0 {
		fmt.Fprintln(t, "The trace has no launches, transfers or builds.")
	}
	for i, device := range slices.Sorted(maps.Keys(byDevice)) {
		if i > 0 {
			fmt.Fprintln(t)
		}
		fmt.Fprintln(t, "Device", printable(device))
		sums := byDevice[device]
		slices.SortFunc(sums, func(a, b *traceSum) int {
			return cmp.Or(cmp.Compare(b.total, a.total), cmp.Compare(a.name, b.name), cmp.Compare(a.detail, b.detail), cmp.Compare(a.build, b.build))
		})
		writeTraceTables(t, sums)
	}
	return t.Flush()
}

func writeTraceTables(w io.Writer, sums []*traceSum) {
	for _, table := range traceTables {
		var rows []*traceSum
		var all time.Duration
		for _, s := range sums {
			if s.kind == table.kind {
				rows, all = append(rows, s), all+s.total
			}
		}
		if len(rows) > 0 {
			fmt.Fprintf(w, "\n%s\n", table.heading)
		}
		for _, s := range rows {
			fmt.Fprint(w, printable(s.name))
			for _, cell := range table.row(s, all) {
				fmt.Fprint(w, "\t", printable(cell))
			}
			fmt.Fprintln(w)
		}
	}
}

func (s *traceSum) meanText() string { return timeText(s.total / time.Duration(s.count)) }

func timeText(d time.Duration) string { return withUnit(float64(d), "ns", "µs", "ms", "s") }
func bytesText(n float64) string      { return withUnit(n, "B", "kB", "MB", "GB", "TB") }

// withUnit gives a value to three digits. Each unit is a thousand of the one before.
func withUnit(value float64, units ...string) string {
	for value >= 999.5 && len(units) > 1 {
		value, units = value/1000, units[1:]
	}
	if value >= 999.5 {
		return fmt.Sprintf("%.0f %s", value, units[0])
	}
	return fmt.Sprintf("%.3g %s", value, units[0])
}

// printable quotes text that would upset a table or a terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}
