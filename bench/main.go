// Bench times generated bindings beside plain C, and PyOpenCL where it is
// installed, on the device that rt.Open picks. "make bench" builds it into one
// folder with its hosts, which can be copied to a machine without Go.
//
// Each host is a process that first prints its device's index and name. Then,
// for each line "JOB SIZE COUNT" that it reads, it does the job COUNT times,
// checks the result, and prints the nanoseconds taken. The two sides of a row
// take turns, and the hosts are restarted several times, because a process's
// placement on the machine shifts its times.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/clbindgen/clbindgen/bench/internal/stats"
)

func main() {
	starts := flag.Int("starts", 9, "how many times to start the hosts")
	rounds := flag.Int("rounds", 20, "turns of each row after each start")
	turn := flag.Duration("turn", 2*time.Millisecond, "the length of one turn")
	only := flag.String("run", "", "a regular expression that selects rows")
	python := flag.String("python", "/usr/bin/python3", "the Python that may have PyOpenCL")
	flag.Parse()
	if err := run(*only, *python, *starts, *rounds, *turn); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(only, python string, starts, rounds int, turn time.Duration) error {
	if starts < 1 || rounds < 1 {
		return fmt.Errorf("-starts and -rounds must be positive")
	}
	pattern, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	hosts := newHosts(filepath.Dir(self), python)
	defer hosts.stop()
	selected := slices.DeleteFunc(rows(), func(r *row) bool { return !pattern.MatchString(r.name) || !hosts.has(r.subject.host) })
	for range starts {
		for _, r := range selected {
			if err := r.measure(hosts, rounds, turn); err != nil {
				return fmt.Errorf("%s: %w", r.name, err)
			}
		}
		hosts.stop()
	}

	fmt.Printf("Device %s. Medians of %d pairs of turns; the spread is the middle half of the ratios.\n\n", hosts.device, starts*rounds)
	t := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(t, "ROW\tTIME\tAGAINST\tTIME\tRATIO\tSPREAD")
	for _, r := range selected {
		fmt.Fprintf(t, "%s\t%.2f µs\t%s\t%.2f µs\t%.3f\t%.3f–%.3f\n", r.name, stats.Quantile(r.subject.micros, 0.5), r.against,
			stats.Quantile(r.baseline.micros, 0.5), stats.Quantile(r.ratios, 0.5), stats.Quantile(r.ratios, 0.25), stats.Quantile(r.ratios, 0.75))
	}
	return t.Flush()
}
