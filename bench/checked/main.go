// Checked times kernels as they run by default against the same kernels under
// //clbindgen:unchecked, on the device that rt.Open picks. It needs no other file, and runs on a
// machine without Go.
//
// The two sides share their buffers and take turns. A turn is many launches and a Finish,
// timed by the wall clock. Before that, each kernel must give the same bits on both.
//
// With -mode traced, it times a traced queue against a plain one. With -mode plain there
// is no second side, which is for comparing one driver with another.
//
// The sizes suit a large GPU. Try -scale 0.01 on a CPU, and -scale 0.0001 on Oclgrind.
package main

//go:generate go tool clbindgen kernels.cl

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/clbindgen/clbindgen/bench/internal/stats"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
)

// settings holds the flags.
type settings struct {
	mode, only string
	scale      float64
	rounds     int
	turn       time.Duration
}

func main() {
	var s settings
	flag.StringVar(&s.mode, "mode", "checked", "checked to time the checks, traced to time tracing, or plain to compare nothing")
	flag.StringVar(&s.only, "run", "", "a regular expression that selects kernels")
	flag.Float64Var(&s.scale, "scale", 1, "the share of the full work that each launch does")
	flag.IntVar(&s.rounds, "rounds", 21, "turns of each kernel on each side")
	flag.DurationVar(&s.turn, "turn", 30*time.Millisecond, "the least length of one turn")
	flag.Parse()
	if err := run(os.Stdout, s); err != nil {
		fmt.Fprintln(os.Stderr, "checked:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, s settings) (err error) {
	if s.rounds < 1 || !(s.scale > 0 && s.scale <= 1) {
		return errors.New("-rounds must be positive, and -scale above 0 and at most 1")
	}
	pattern, err := regexp.Compile(s.only)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "clbindgen-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	q, err := rt.Open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, q.Close()) }()
	sides := []side{{"plain", q, q}}
	switch s.mode {
	case "plain":
	case "checked":
		unchecked := uncheckedProgram()
		defer func() { err = errors.Join(err, unchecked.Close()) }()
		sides = []side{{"unchecked", q, q.Using(unchecked)}, {"default", q, q}}
	case "traced":
		var traced *rt.Queue
		if traced, err = openTraced(q.Device(), filepath.Join(folder, "trace.json")); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, traced.Close()) }()
		sides = append(sides, side{"traced", traced, traced})
	default:
		return fmt.Errorf("-mode is %q, not checked, traced or plain", s.mode)
	}

	var rows []row
	for _, w := range workloads {
		if !pattern.MatchString(w.name) {
			continue
		}
		r, err := measure(w, sides, s)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		rows = append(rows, r)
	}
	fmt.Fprintf(out, "Device %s, at scale %g. Medians of %d turns.\n\n", q.Device(), s.scale, s.rounds)
	return report(out, rows, sides)
}

// uncheckedProgram returns the program that //clbindgen:unchecked on every kernel would give.
func uncheckedProgram() *rt.Program {
	s := specKernelsProgram
	s.Kernels = slices.Clone(s.Kernels)
	for i := range s.Kernels {
		s.Kernels[i].Unchecked = true
	}
	return source.Embed(s)
}

func openTraced(d *rt.Device, file string) (*rt.Queue, error) {
	const variable = "CLBINDGEN_TRACE"
	if err := os.Setenv(variable, file); err != nil {
		return nil, err
	}
	q, err := d.Open()
	return q, errors.Join(err, os.Unsetenv(variable))
}

func report(out io.Writer, rows []row, sides []side) error {
	t := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if len(sides) == 1 {
		fmt.Fprintln(t, "KERNEL\tSIZE\tplain")
		for _, r := range rows {
			fmt.Fprintf(t, "%s\t%s\t%.2f µs\n", r.name, r.size, stats.Quantile(r.micros[0], 0.5))
		}
		return t.Flush()
	}
	fmt.Fprintf(t, "KERNEL\tSIZE\t%s\t%s\tRATIO\tMIDDLE HALF\n", sides[0].name, sides[1].name)
	medians := map[indexes][]float64{}
	for _, r := range rows {
		ratios := stats.Ratios(r.micros[1], r.micros[0])
		fmt.Fprintf(t, "%s\t%s\t%.2f µs\t%.2f µs\t%.3f\t%.3f–%.3f\n", r.name, r.size, stats.Quantile(r.micros[0], 0.5),
			stats.Quantile(r.micros[1], 0.5), stats.Quantile(ratios, 0.5), stats.Quantile(ratios, 0.25), stats.Quantile(ratios, 0.75))
		medians[r.indexes] = append(medians[r.indexes], stats.Quantile(ratios, 0.5))
	}
	fmt.Fprintln(t)
	for _, kind := range []indexes{fromMemory, fromLaunch} {
		if ratios := medians[kind]; len(ratios) > 0 {
			fmt.Fprintf(t, "Geometric mean where indexes come %s: %.3f\n", kind, stats.GeometricMean(ratios))
		}
	}
	return t.Flush()
}
