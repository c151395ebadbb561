// Checked times kernels in checked mode against the same kernels on a plain queue, on the
// device that rt.Open picks. It needs no other file, and runs on a machine without Go.
//
// The two queues share their buffers and take turns. A turn is many launches and a Finish,
// timed by the wall clock. Before that, each kernel must give the same result on both.
//
// With -mode traced, the second queue is traced instead of checked. With -mode plain there
// is no second queue, which is for comparing one driver with another.
//
// The sizes suit a large GPU. Try -scale 0.01 on a CPU, and -scale 0.0001 on Oclgrind.
package main

//go:generate go tool clbindgen kernels.cl

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/check"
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
	flag.StringVar(&s.mode, "mode", "checked", "what to time beside the plain queue: checked, traced, or plain for nothing")
	flag.StringVar(&s.only, "run", "", "a regular expression that selects kernels")
	flag.Float64Var(&s.scale, "scale", 1, "the share of the full work that each launch does")
	flag.IntVar(&s.rounds, "rounds", 21, "turns of each kernel on each queue")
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
	queues, err := openQueues(s.mode, filepath.Join(folder, "trace.json"))
	for _, q := range queues {
		defer func() { err = errors.Join(err, q.Close()) }()
	}
	if err != nil {
		return err
	}

	var rows []row
	for _, w := range workloads {
		if !pattern.MatchString(w.name) {
			continue
		}
		r, err := measure(w, queues, s)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		rows = append(rows, r)
	}
	fmt.Fprintf(out, "Device %s, at scale %g. Medians of %d turns.\n\n", queues[0].Device(), s.scale, s.rounds)
	return report(out, rows, s.mode)
}

// openQueues returns a plain queue, and then the one for mode.
func openQueues(mode, traceFile string) ([]*rt.Queue, error) {
	plain, err := rt.Open()
	if err != nil {
		return nil, err
	}
	var other *rt.Queue
	switch mode {
	case "plain":
		return []*rt.Queue{plain}, nil
	case "checked":
		other, err = plain.Device().Open(check.On())
	case "traced":
		other, err = openTraced(plain.Device(), traceFile)
	default:
		err = fmt.Errorf("-mode is %q, not checked, traced or plain", mode)
	}
	return []*rt.Queue{plain, other}, err
}

func openTraced(d *rt.Device, file string) (*rt.Queue, error) {
	const variable = "CLBINDGEN_TRACE"
	if err := os.Setenv(variable, file); err != nil {
		return nil, err
	}
	q, err := d.Open()
	return q, errors.Join(err, os.Unsetenv(variable))
}

func report(out io.Writer, rows []row, mode string) error {
	t := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if mode == "plain" {
		fmt.Fprintln(t, "KERNEL\tSIZE\tplain")
		for _, r := range rows {
			fmt.Fprintf(t, "%s\t%s\t%.2f µs\n", r.name, r.size, quantile(r.micros[0], 0.5))
		}
		return t.Flush()
	}
	fmt.Fprintf(t, "KERNEL\tSIZE\tplain\t%s\tRATIO\tMIDDLE HALF\n", mode)
	var sumOfLogs, count float64
	for _, r := range rows {
		ratios := r.ratios()
		fmt.Fprintf(t, "%s\t%s\t%.2f µs\t%.2f µs\t%.3f\t%.3f–%.3f\n", r.name, r.size, quantile(r.micros[0], 0.5),
			quantile(r.micros[1], 0.5), quantile(ratios, 0.5), quantile(ratios, 0.25), quantile(ratios, 0.75))
		if r.name != emptyName {
			sumOfLogs += math.Log(quantile(ratios, 0.5))
			count++
		}
	}
	if count > 0 {
		fmt.Fprintf(t, "\nGeometric mean of %g kernels, without the empty one: %.3f\n", count, math.Exp(sumOfLogs/count))
	}
	return t.Flush()
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)-1)+0.5)]
}
