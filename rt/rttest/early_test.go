//go:build oclgrind

package rttest_test

import (
	"bufio"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/rttest"
)

func TestOclgrindShowsAFindingOfAKernelThatNeverEnds(t *testing.T) {
	const variable = "RTTEST_ENDLESS"
	if how := os.Getenv(variable); how != "" {
		q := rttest.Open(t)
		out, l := buffer[int32](t, q, 1), q.Over(2).Group(2)
		gate, err := rt.NewUserEvent(q)
		require.NoError(t, err)
		if how == "held up" {
			l = l.After(&gate.Event)
		}
		launch(t, l, load(t, "endless.cl").Kernel("spin"), out)
		require.NoError(t, gate.Complete())
		require.NoError(t, q.Finish(t.Context()))
		return
	}
	for _, how := range []string{"at once", "held up"} {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$", "-test.timeout", "1m")
		child.Env = append(os.Environ(), variable+"="+how)
		stderr, err := child.StderrPipe()
		require.NoError(t, err)
		require.NoError(t, child.Start())
		line, err := bufio.NewReader(stderr).ReadString('\n')
		require.NoError(t, child.Process.Kill())
		require.Error(t, child.Wait())
		require.NoError(t, err)
		require.Regexp(t, `is still running, and will fail: kernel spin: endless.cl:4: write-write data race`, line, how)
	}
}
