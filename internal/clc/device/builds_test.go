package device_test

import (
	"errors"
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc/clctest"
	"github.com/clbindgen/clbindgen/internal/clc/device"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// instrumentText returns the first gap of a program, or else its general build.
func instrumentText(text string) (reading.Text, error) {
	program, err := device.Read(reading.Input{Text: text, Place: func(line int) reading.Place { return reading.Place{File: "k.cl", Line: line} }})
	if err != nil {
		return reading.Text{}, err
	}
	if gaps := program.Facts().Kernel("k").Gaps; len(gaps) > 0 {
		return reading.Text{}, errors.New(gaps[0].Reason)
	}
	return program.General(), nil
}

func kernelWith(statements string) string {
	return "kernel void k(global int *a, global int *global *pp, int i) {" + statements + "}"
}

// growingPrograms gives, for each way to be long or deep, a program of a size.
var growingPrograms = map[string]func(n int) string{
	"statements": func(n int) string { return kernelWith(clctest.Repeat(n, "a[a[@]] += a[i];")) },
	"pointers": func(n int) string {
		return kernelWith("global int *p0 = a;" + clctest.Repeat(n, "global int *p@ = p~ + *p~;"))
	},
	"arrays":    func(n int) string { return kernelWith(clctest.Repeat(n, "int t@[2] = {0}; a[@] = t@[i];")) },
	"one macro": func(n int) string { return "#define ALL " + clctest.Repeat(n, "a[a[@]]++;") + "\n" + kernelWith("ALL") },
	"one declaration": func(n int) string {
		return kernelWith("local int first" + clctest.Repeat(n, ", t@[2]") + "; **pp = 1;")
	},
	"sum": func(n int) string { return kernelWith(clctest.Nested(n, "", "i = i", " + a[i]") + ";") },
	"helpers": func(n int) string {
		return "int f0(global int *p) { return *p; }" + clctest.Repeat(n, "int f@(global int *p) { return f~(p + *p); }") + kernelWith(fmt.Sprintf("f%d(a);", n))
	},
	"kernels": func(n int) string {
		return "int f0(int i) { return i; }" + clctest.Repeat(n, "int f@(int i) { return f~(i); } kernel void k@(global int *a) { a[*a] = 1; }") + kernelWith("")
	},
	"loops": func(n int) string { return kernelWith(clctest.Nested(n, "while (a[i]) ", "i++;", "")) },
}

// nestedAccesses gives, for each way to put checks inside one another, a program of a depth.
var nestedAccesses = map[string]func(n int) string{
	"subscripts":  func(n int) string { return kernelWith(clctest.Nested(n, "a[", "i", "]") + ";") },
	"offsets":     func(n int) string { return kernelWith(clctest.Nested(n, "*(a + ", "i", ")") + ";") },
	"assignments": func(n int) string { return kernelWith(clctest.Nested(n, "a[i] = ", "i;", "")) },
	"choices": func(n int) string {
		return kernelWith("global int *p = " + clctest.Nested(n, "i ? a : ", "a; *p = 1;", ""))
	},
	"calls": func(n int) string { return kernelWith(clctest.Nested(n, "atomic_add(a, ", "i", ")") + ";") },
}

func TestInstrumentingLimitsNesting(t *testing.T) {
	for name, program := range nestedAccesses {
		_, err := instrumentText(program(30))
		require.NoError(t, err, name)
		_, err = instrumentText(program(300))
		require.EqualError(t, err, "accesses and calls nest deeper than the limit of 64", name)
	}
}

func TestInstrumentingGrowsLinearly(t *testing.T) {
	for name, program := range growingPrograms {
		t.Run(name, func(t *testing.T) {
			allocated := func(n int) float64 {
				text := program(n)
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				_, err := instrumentText(text)
				runtime.ReadMemStats(&after)
				require.NoError(t, err)
				return float64(after.TotalAlloc - before.TotalAlloc)
			}
			require.Less(t, allocated(900), 15*allocated(90))
		})
	}
}
