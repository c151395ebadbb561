// Plain times unmodified kernels under the runtime's defaults against the same text under a
// plain C host, on the device that rt.Open picks. "make bench-build" puts it in build/bench with
// that host and its workloads, and the folder runs on a machine without Go.
//
// Each kernel runs on three sides, from the same data:
//
//   - C builds the text with clBuildProgram, and launches it in the workload's groups.
//   - The default side launches it as a generated function does on a bare queue: the guard gives
//     the size, and the runtime picks the group. If no guard is proved, such a function needs the
//     caller's size, and gets C's size and group.
//   - The specialized side does the same under //clbindgen:specialize.
//
// After one launch, the results are compared. They are the "same" if they have C's bits, and "close"
// if each float is within 0.0001 times the largest in its buffer. Anything else is an error.
// The column CHECKED names the memory that the default side's launch did not prove, and so checks on the device.
//
// Then the sides take turns. A turn restores the buffers and launches several times, and its result
// is the median of the launches' times by the device's clock. So the host's work for a launch is not
// counted. A user event holds the launches back until all are queued, since a GPU that has to wait for
// the host reports a longer time for a short kernel. The speed-up is the median, over the rounds, of
// C's time divided by the other side's.
//
// # Workloads
//
// The flag -workloads names a file that describes what to run:
//
//	# Each name is a value for the flag -size.
//	sizes small large
//	file blas.cl
//	n = 250; 2048
//
//	kernel matvec
//		y = zeros n
//		a = random n * n
//		x = random n
//		alpha = 1.5
//		global n
//		group 256
//
// An indented line belongs to the kernel above it. Any other holds for all later kernels, until
// it is replaced. Semicolons separate a line's alternatives, one for each size. Integers are
// expressions in Go's syntax, over the integers that earlier lines have named.
//
//	file FILE...            the program's files, joined in order. Paths start at this file's folder
//	options OPTION...       the compiler's options, in which ${NAME} stands for an integer
//	kernel NAME [LABEL]     a kernel to time, and its name in the table if that differs
//	global X[, Y[, Z]]      C's work size, which is rounded up to whole groups
//	group [X[, Y[, Z]]]     C's group. Without one, the driver picks it
//	keep                    Go launches with that size and group too, as a tuned kernel needs
//	specialize [NAME, ...]  the parameters to specialize. Without this line, all integers are
//
// A parameter takes the argument that has its name, and gives that argument its type:
//
//	NAME = NUMBER                      a number, or a vector with it in every lane
//	NAME = zeros LENGTH                a buffer of so many elements
//	NAME = random LENGTH[, LOW, HIGH]  one of numbers from LOW to below HIGH; by default 0 and 1,
//	                                   or 0 and 100 for integers
//	NAME = local LENGTH                local memory
//
// Images, samplers and structs by value cannot be described, and a kernel must not print.
// Directives in the source count as they do for source.Load.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/clbindgen/clbindgen/rt"
)

// settings holds the flags.
type settings struct {
	workloads, host string // paths
	size, only      string
	rounds          int
	turn            time.Duration
}

func main() {
	self, err := os.Executable()
	if err == nil {
		err = run(os.Stdout, parseFlags(filepath.Dir(self)))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "plain:", err)
		os.Exit(1)
	}
}

// parseFlags takes the folder in which to look for the files that no flag names.
func parseFlags(folder string) (s settings) {
	flag.StringVar(&s.workloads, "workloads", filepath.Join(folder, "workloads", "plain.txt"), "the file that describes the kernels to run")
	flag.StringVar(&s.host, "host", filepath.Join(folder, "host-plain"), "the C host")
	flag.StringVar(&s.size, "size", "", "one of that file's sizes; the built-in ones are tiny, small, large and uneven (default large on a GPU, or else small)")
	flag.StringVar(&s.only, "run", "", "a regular expression that selects kernels")
	flag.IntVar(&s.rounds, "rounds", 15, "turns of each kernel on each side")
	flag.DurationVar(&s.turn, "turn", 5*time.Millisecond, "the device's time that a turn should fill")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "plain: %s is no flag; name a file with -workloads\n", flag.Arg(0))
		os.Exit(2)
	}
	return s
}

// run prints the table. It then returns an error for each kernel that failed, or whose results differ.
func run(out io.Writer, s settings) (err error) {
	if s.rounds < 1 {
		return errors.New("-rounds must be positive")
	}
	q, err := rt.Open(rt.Profiling())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, q.Close()) }()
	if s.size == "" {
		s.size = defaultSize(q.Device())
	}
	workloads, err := selectWorkloads(s)
	if err != nil {
		return err
	}
	c := &cHost{path: s.host, device: q.Device()}
	defer c.stop()
	if err := c.start(); err != nil {
		return err
	}

	var rows []row
	var failures []error
	for _, w := range workloads {
		r, err := measure(w, q, c, s)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", w.label, err))
		}
		rows = append(rows, r)
	}
	fmt.Fprintf(out, "Device %s, at size %s. Medians of %d turns, by the device's clock.\n", q.Device(), s.size, s.rounds)
	return errors.Join(append(failures, report(out, rows))...)
}

func defaultSize(d *rt.Device) string {
	if d.Info().Type == rt.GPU {
		return "large"
	}
	return "small"
}

func selectWorkloads(s settings) ([]*workload, error) {
	pattern, err := regexp.Compile(s.only)
	if err != nil {
		return nil, fmt.Errorf("-run: %w", err)
	}
	all, err := readWorkloads(s.workloads, s.size)
	if err != nil {
		return nil, err
	}
	selected := slices.DeleteFunc(all, func(w *workload) bool { return !pattern.MatchString(w.label) })
	if len(selected) == 0 {
		return nil, fmt.Errorf("%s has no kernel that matches -run %q", s.workloads, s.only)
	}
	return selected, nil
}
