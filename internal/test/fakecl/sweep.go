//go:build linux

package fakecl

import (
	"errors"
	"io"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Run is one run of a scenario, which ends at its first error.
type Run struct {
	errs    []error
	closers []io.Closer
}

type stop struct{}

// Do ends the run if err is not nil.
func (r *Run) Do(err error) {
	if err != nil {
		r.errs = append(r.errs, err)
		panic(stop{})
	}
}

// Value takes a function's results, and gives a function that returns the
// value or ends the run. A value with a Close method is closed at the end.
func Value[T any](value T, err error) func(*Run) T {
	return func(r *Run) T {
		r.Do(err)
		if c, ok := any(value).(io.Closer); ok {
			r.Later(c)
		}
		return value
	}
}

// Later closes c at the end of the run, before what was given earlier.
func (r *Run) Later(c io.Closer) { r.closers = append(r.closers, c) }

// CloseFunc is a function that can be given to Later.
type CloseFunc func() error

// Close calls f.
func (f CloseFunc) Close() error { return f() }

func play(scenario func(*Run)) (err error) {
	var r Run
	defer func() {
		if cause := recover(); cause != nil && cause != (stop{}) {
			panic(cause)
		}
		for _, c := range slices.Backward(r.closers) {
			r.errs = append(r.errs, c.Close())
		}
		err = errors.Join(r.errs...)
	}()
	scenario(&r)
	return nil
}

// Sweep runs a scenario with its first OpenCL call failing, then its second,
// and so on to its last. Each run must return an error that names the call,
// and leave no reference behind. Where one of the calls in optional fails, the
// scenario may instead succeed.
func (l *Library) Sweep(t *testing.T, scenario func(*Run), optional ...string) {
	t.Helper()
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // The collector would close what leaks.
	before := l.Live()
	recovered := 0
	for n := 1; ; n++ {
		l.fail(n)
		err := play(scenario)
		id := l.fail(0)
		name := "no call"
		if id >= 0 {
			name = l.Names[id]
			l.Failed[name] = true
		}
		require.Equal(t, before, l.Settle(before), "references after call %d, %s, failed with: %v", n, name, err)
		switch {
		case id < 0:
			require.NoError(t, err)
			t.Logf("failed each of %d calls; %d had a fallback", n-1, recovered)
			return
		case err == nil && slices.Contains(optional, name):
			recovered++
		case err == nil || !strings.Contains(err.Error(), name+": CL_"):
			t.Errorf("call %d, %s, failed, but the error is: %v", n, name, err)
		}
	}
}

// Settle returns Live, after giving releases in the background time to make it want.
func (l *Library) Settle(want map[string]int) map[string]int {
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(time.Millisecond) {
		if live := l.Live(); maps.Equal(live, want) || time.Now().After(deadline) {
			return live
		}
	}
}
