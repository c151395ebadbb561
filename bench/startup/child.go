package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"time"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// sample is what one process measured.
type sample struct {
	Device                           string
	Origin                           rt.Origin
	Open, Build, FirstResult, Launch time.Duration
	// CPU is the processor time of the whole process, which a busy machine disturbs less.
	CPU time.Duration
	// Code is the part of a binary that was used.
	Code string
	// Filters, Results and Faulty are from runFilters.
	Filters int
	Results string
	Faulty  []string
}

const kernelSource = `
kernel void wave%d(global float *x, int n) {
	int i = get_global_id(0);
	if (i < n) x[i] = x[i] * %d.0f + sqrt((float)i);
}
`

// program describes the kernels as generated code would.
func program() (spec.Program, error) {
	if *sourceFile != "" {
		return programInFile()
	}
	s := spec.Program{Name: "waves"}
	for i := range *kernels {
		s.Source += fmt.Sprintf(kernelSource, i, i+2)
		s.Kernels = append(s.Kernels, spec.Kernel{Name: fmt.Sprint("wave", i), Dims: 1, Guard: "i32#1 | 0x7fffffff",
			Params: []spec.Param{{Name: "x", Kind: spec.Global, Size: 4}, {Name: "n", Size: 4}}})
	}
	return s, nil
}

// measure is the body of a child.
func measure() error {
	ctx := context.Background()
	s, err := program()
	if err != nil {
		return err
	}
	if *child == "binary" {
		data, err := os.ReadFile(*file)
		if err != nil {
			return err
		}
		s.Binaries = []string{string(data)}
	}
	began := time.Now()
	q, err := rt.Open()
	if err != nil {
		return err
	}
	got := sample{Device: q.Device().String() + ", driver " + q.Device().Info().DriverVersion, Open: time.Since(began)}

	began = time.Now()
	embed := source.Embed
	if *child == "plain" {
		s.Reader, embed = nil, rt.Embed
	}
	p := embed(s)
	if err := p.Build(ctx, q); err != nil {
		return err
	}
	got.Build = time.Since(began)
	if *child == "compile" { // before any launch, as clbindgen compile does
		data, err := p.Binary(ctx, q)
		if err == nil {
			err = os.WriteFile(*file, data, 0o600)
		}
		if err != nil {
			return err
		}
	}
	if *sourceFile != "" {
		err = runFilters(q, p, &got)
	} else {
		err = checkedLaunch(q, p.Kernel("wave0"))
	}
	got.FirstResult = time.Since(began)
	if err == nil && *sourceFile == "" {
		got.Launch, err = steadyLaunch(q, p.Kernel("wave0"))
	}
	if err != nil {
		return err
	}
	info, err := p.Info(q)
	if err != nil {
		return err
	}
	got.Origin = info.Origin
	for _, b := range info.Binaries {
		got.Code = b.Code
	}
	return json.NewEncoder(os.Stdout).Encode(got)
}

func wave(q *rt.Queue, k *rt.Kernel, x *rt.Buffer[float32]) error {
	n := int32(x.Len())
	return k.LaunchSized(q, [3]int{x.Len()}, rt.BufferArg(x), rt.ValueArg(&n))
}

func checkedLaunch(q *rt.Queue, k *rt.Kernel) error {
	x, err := rt.Upload(q, []float32{1, 1, 1, 1, 1})
	if err != nil {
		return err
	}
	if err := wave(q, k, x); err != nil {
		return err
	}
	result, err := rt.Download(q, x)
	if err == nil && math.Abs(float64(result[4])-4) > 1e-5 {
		return fmt.Errorf("got %v, want 4", result[4])
	}
	return err
}

// steadyLaunch returns the best time of a larger launch, which shows whether
// code from a binary runs as fast as code from source.
func steadyLaunch(q *rt.Queue, k *rt.Kernel) (time.Duration, error) {
	x, err := rt.NewBuffer[float32](q, 1<<18)
	if err != nil {
		return 0, err
	}
	best := time.Duration(math.MaxInt64)
	for range 10 {
		began := time.Now()
		if err := wave(q, k, x); err != nil {
			return 0, err
		}
		if err := q.Finish(context.Background()); err != nil {
			return 0, err
		}
		best = min(best, time.Since(began))
	}
	return best, nil
}
