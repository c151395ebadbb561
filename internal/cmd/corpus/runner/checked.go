package runner

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/buildlog"
	"github.com/clbindgen/clbindgen/internal/clc/device"
	"github.com/clbindgen/clbindgen/internal/clopt"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt"
)

// checkedKernel is a kernel of the corpus in checked form.
type checkedKernel struct {
	*reading.Kernel
	text       reading.Text
	file, name string
	driver     driver
}

// buildChecked instruments each kernel as checked mode does, and builds it with all its checks.
func buildChecked(q *rt.Queue, files []File) (err error) {
	context, err := q.Context().Export()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, context.Release()) }()

	var kernels []checkedKernel
	var slowestFile string
	var slowest time.Duration
	total := 0
	for _, f := range files {
		some, took, err := instrumentFile(driver{device: q.Device().Handle(), context: context}, f)
		if err != nil {
			fmt.Printf("FAIL %s: %v\n", f.Name, err)
		}
		if took > slowest {
			slowestFile, slowest = f.Name, took
		}
		kernels, total = append(kernels, some...), total+len(f.Kernels)
	}
	fmt.Printf("the slowest file to instrument, with all its kernels, took %v: %s\n", slowest.Round(time.Millisecond), slowestFile)
	printCoverage(kernels)

	built := compileAll(kernels)
	fmt.Printf("%d of %d kernels build in checked form on %s\n", built, total, q.Device())
	if built < total {
		return fmt.Errorf("%d failed", total-built)
	}
	return nil
}

// instrumentFile returns the kernels that can be instrumented, and the time that took
// outside the driver.
func instrumentFile(d driver, f File) (kernels []checkedKernel, took time.Duration, err error) {
	options, err := clopt.Parse(f.Spec.Options)
	if err != nil {
		return nil, 0, err
	}
	d.flags = options.Flags
	var inDriver time.Duration
	probe := reading.RunProbe(func(source, kernel string, output []byte) error {
		defer func(start time.Time) { inDriver += time.Since(start) }(time.Now())
		return d.runProbe(source, kernel, output)
	})
	start := time.Now()
	positions := buildlog.Map{Name: f.Name, Preamble: options.Lines, Lines: f.Spec.Lines}
	place := func(line int) reading.Place {
		file, line := positions.Place(line)
		return reading.Place{File: file, Line: line}
	}
	program, err := device.Read(reading.Input{Text: options.Preamble + f.Spec.Source + "\n", Flags: d.flags, Place: place, AskDevice: probe.AskDevice})
	if err != nil {
		return nil, 0, err
	}
	for _, name := range f.Kernels {
		k := program.Facts().Kernel(name)
		var all bounds.ObjectSet
		for i := range k.Objects {
			all.Add(i)
		}
		kernels = append(kernels, checkedKernel{k, program.Kernel(name, all), f.Name, name, d})
	}
	return kernels, time.Since(start) - inDriver, err
}

// printCoverage counts a place in a helper function once for each kernel that reaches it.
func printCoverage(kernels []checkedKernel) {
	checks, gaps, whole := 0, 0, 0
	places := map[string][]string{} // by reason
	for _, k := range kernels {
		checks, gaps = checks+len(k.text.Checks.Sites), gaps+len(k.Gaps)
		if len(k.Gaps) == 0 {
			whole++
		}
		for _, gap := range k.Gaps {
			places[gap.Reason] = append(places[gap.Reason], gap.Place.String())
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(places)) {
		fmt.Printf("gap %4d times: %s: %s\n", len(places[reason]), reason, strings.Join(slices.Compact(slices.Sorted(slices.Values(places[reason]))), " "))
	}
	fmt.Printf("%d checks and %d gaps: %.2f%% of accesses are covered, and %d of %d kernels wholly\n",
		checks, gaps, 100*float64(checks)/float64(max(checks+gaps, 1)), whole, len(kernels))
}

// compileAll returns how many of the kernels the driver compiles.
func compileAll(kernels []checkedKernel) int {
	var built atomic.Int64
	var workers sync.WaitGroup
	jobs := make(chan checkedKernel)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for k := range jobs {
				start := time.Now()
				if err := k.driver.compile(k.text.Source, k.name); err != nil {
					fmt.Printf("FAIL %s: kernel %s: %v\n", k.file, k.name, err)
					continue
				}
				built.Add(1)
				fmt.Printf("ok %5.1fs %s %s\n", time.Since(start).Seconds(), k.file, k.name)
			}
		})
	}
	for _, k := range kernels {
		jobs <- k
	}
	close(jobs)
	workers.Wait()
	return int(built.Load())
}
