package rttest_test

import (
	"math"
	"testing"

	"github.com/clbindgen/clbindgen/examples/kernels"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/rttest"
)

// t stands for the parameter of a test function.
var t *testing.T

// This is the body of a test. To look for data races and uninitialised values as well,
// install Oclgrind and run
//
//	CLBINDGEN_DEVICE=oclgrind go test
func ExampleOpen() {
	q := rttest.Open(t)
	a, err := rt.Upload(q, []float32{1, 2, 3})
	if err != nil {
		t.Fatal(err)
	}

	if err := kernels.VecAdd(q, a, a, 3); err != nil {
		t.Fatal(err)
	}
	got, err := rt.Download(q, a) // It waits, so it would return a bad access.
	if err != nil {
		t.Fatal(err)
	}
	rttest.Near(t, got, []float32{2, 4, 6}, rttest.Tolerance{})
}

// A subtest can skip a device that lacks a feature.
func ExampleEachDevice() {
	rttest.EachDevice(t, func(t *testing.T, q *rt.Queue) {
		t.Parallel()
		if !q.Device().Info().Double.Supported {
			t.Skip("no double precision")
		}
		// Launch kernels on q.
	})
}

// Results in single precision are compared with a reference in double precision. Near zero,
// a relative tolerance allows next to nothing, so give an absolute one too.
func ExampleNear() {
	got := []float32{0.84147096, -8.742278e-08}
	want := []float64{math.Sin(1), math.Sin(math.Pi)}
	rttest.Near(t, got, want, rttest.Tolerance{Abs: 1e-6, Rel: 1e-6})
}
