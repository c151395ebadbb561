package tune

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/term"

	"github.com/clbindgen/clbindgen/internal/format/tunefile"
	"github.com/clbindgen/clbindgen/internal/tuning"
	"github.com/clbindgen/clbindgen/rt/internal/worksize"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// tableRows is how many of the fastest trials the table lists.
const tableRows = 10

// reporter tells the user how a search is going. A failure to do so does not end it.
type reporter struct {
	out     io.Writer
	program *spec.Program
}

func newReporter(out io.Writer, program *spec.Program) reporter {
	if out == nil {
		out = io.Discard
		if term.IsTerminal(int(os.Stderr.Fd())) {
			out = os.Stderr
		}
	}
	return reporter{out, program}
}

func (r reporter) printf(format string, args ...any) { fmt.Fprintf(r.out, format, args...) }

// describe returns words such as "TILE=16 transpose:32×8".
func (r reporter) describe(t Trial) string {
	words := strings.Fields(tuning.Format(r.program, t.Macros))
	for _, kernel := range slices.Sorted(maps.Keys(t.Groups)) {
		group, dims := t.Groups[kernel], 3
		for dims > 1 && group[dims-1] == 1 {
			dims--
		}
		words = append(words, kernel+":"+worksize.Format(group, dims))
	}
	return cmp.Or(strings.Join(words, " "), "the default")
}

func (r reporter) trial(t Trial, number, budget int, leader time.Duration) {
	count := strconv.Itoa(number)
	if budget > 0 {
		count += "/" + strconv.Itoa(budget)
	}
	if t.Err != nil {
		r.printf("%7s  %s: %s\n", count, r.describe(t), firstLine(t.Err))
		return
	}
	r.printf("%7s  %s: %v (best %v)\n", count, r.describe(t), rounded(t.Time), rounded(leader))
}

func (r reporter) table(result *Result, key tunefile.Key) {
	passed := slices.DeleteFunc(slices.Clone(result.Trials), func(t Trial) bool { return t.Err != nil })
	slices.SortStableFunc(passed, func(a, b Trial) int { return cmp.Compare(a.Time, b.Time) })
	r.printf("\nTried %d of %d candidates for %s; %d failed.\n\n", len(result.Trials), result.Candidates, key, len(result.Trials)-len(passed))
	table := tabwriter.NewWriter(r.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "CANDIDATE\tTIME")
	for _, t := range passed[:min(tableRows, len(passed))] {
		fmt.Fprintf(table, "%s\t%v\n", r.describe(t), rounded(t.Time))
	}
	_ = table.Flush()
	best := result.Best
	r.printf("\nMeasured again, the best is %s: %v", r.describe(best), rounded(best.Time))
	if result.Default.Err != nil {
		r.printf(". The default fails: %s\n", firstLine(result.Default.Err))
		return
	}
	r.printf(", %.2f times as fast as the default's %v.\n", float64(result.Default.Time)/float64(best.Time), rounded(result.Default.Time))
}

// rounded returns d with three significant digits.
func rounded(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}

// firstLine returns the start of an error: for one that lists a compiler's messages, up to the first.
func firstLine(err error) string {
	line, rest, _ := strings.Cut(err.Error(), "\n")
	if strings.HasSuffix(line, ":") {
		line, _, _ = strings.Cut(rest, "\n")
	}
	return line
}
