package rt_test

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
)

const (
	goodKernel      = "kernel void good(global int *o) { *o = 7; }\n"
	recursiveSource = goodKernel + "int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
	tailFunction    = "int halve(int n) { return n < 8 ? n : halve(n / 2); }\n"
	tailSource      = tailFunction + "kernel void tail(global int *o) { *o = halve(*o); }\n"
)

func loadText(t *testing.T, text string, options ...string) *rt.Program {
	p, err := source.Load(fstest.MapFS{"k.cl": {Data: []byte(text)}}, source.Config{Options: options}, "k.cl")
	require.NoError(t, err)
	closeLater(t, p)
	return p
}

// launchOn28 launches a kernel on a buffer that holds 28, and expects a 7 unless that fails.
func launchOn28(t *testing.T, q *rt.Queue, p *rt.Program, kernel string) error {
	b := upload(t, q, []int32{28})
	err := p.Kernel(kernel).Launch(q.Over(1), rt.BufferArg(b))
	if err == nil {
		require.Equal(t, []int32{7}, download(t, q, b))
	}
	return err
}

func TestRecursionIsAnErrorWhereItWouldCrash(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", t.TempDir()) // which asks for a binary
	q := openApart(t)
	p := loadText(t, recursiveSource+"kernel void bad(global int *o) { *o = fib(*o); }")
	const message = "k.cl:2: kernel bad reaches a recursive call of fib"
	err := launchOn28(t, q, p, "good")
	switch {
	case onPlatform(q, "rusticl"):
		refused(t, err, errors.ErrUnsupported, message)
	case strings.Contains(q.Device().Info().Platform.Version, "PoCL 3."), onPlatform(q, "Oclgrind"):
		require.NoError(t, err)
		refused(t, launchOn28(t, q, p, "bad"), errors.ErrUnsupported, message)
		_, err = p.Binary(t.Context(), q)
		refused(t, err, errors.ErrUnsupported, message)
		refused(t, launchOn28(t, q, loadText(t, tailSource, "-cl-opt-disable"), "tail"), errors.ErrUnsupported, "halve")
	case err != nil:
		require.ErrorAs(t, err, new(*rt.BuildError))
	default:
		b := upload(t, q, []int32{10})
		require.NoError(t, p.Kernel("bad").Launch(q.Over(1), rt.BufferArg(b)))
		require.Equal(t, []int32{55}, download(t, q, b))
	}
}

func TestRecursionThatWorksIsNotRefused(t *testing.T) {
	q := open(t)
	if err := launchOn28(t, q, loadText(t, tailSource), "tail"); onPlatform(q, "rusticl") {
		refused(t, err, errors.ErrUnsupported, "k.cl:1: kernel tail reaches a recursive call of halve")
	} else {
		require.NoError(t, err)
	}

	require.NoError(t, launchOn28(t, q, loadText(t, tailFunction+goodKernel), "good"), "no kernel calls it")
}
