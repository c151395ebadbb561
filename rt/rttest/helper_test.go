package rttest_test

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
)

// outcome is a test whose failures are the subject of another.
type outcome struct {
	testing.TB
	failures, logs []string
	cleanups       []func()
}

func (o *outcome) Error(args ...any)                 { o.failures = append(o.failures, fmt.Sprint(args...)) }
func (o *outcome) Errorf(format string, args ...any) { o.Error(fmt.Sprintf(format, args...)) }
func (o *outcome) Log(args ...any)                   { o.logs = append(o.logs, fmt.Sprint(args...)) }
func (o *outcome) Cleanup(f func())                  { o.cleanups = append(o.cleanups, f) }

func (o *outcome) Fatalf(format string, args ...any) {
	o.Errorf(format, args...)
	runtime.Goexit()
}

// outcomeOf runs a test to its end.
func outcomeOf(t *testing.T, test func(testing.TB)) *outcome {
	o, ended := &outcome{TB: t}, make(chan struct{})
	go func() {
		defer close(ended)
		test(o)
	}()
	<-ended
	for _, cleanup := range slices.Backward(o.cleanups) {
		cleanup()
	}
	return o
}

// load reads a file in testdata. Its option moves every line of the text that is built.
func load(t *testing.T, file string) *rt.Program {
	p, err := source.Load(os.DirFS("testdata"), source.Config{Options: []string{"-DSTEP=3"}}, file)
	require.NoError(t, err)
	closeLater(t, p)
	return p
}

func buffer[T any](t testing.TB, q *rt.Queue, n int, options ...rt.MemOption) *rt.Buffer[T] {
	b, err := rt.NewBuffer[T](q, n, options...)
	require.NoError(t, err)
	closeLater(t, b)
	return b
}

func launch(t testing.TB, l rt.Launch, k *rt.Kernel, buffers ...rt.Mem) {
	var args []rt.Arg
	for _, b := range buffers {
		args = append(args, rt.BufferArg(b))
	}
	require.NoError(t, k.Launch(l, args...))
}

func closeLater(t testing.TB, c io.Closer) {
	t.Cleanup(func() { require.NoError(t, c.Close()) })
}
