package rt_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/format/tracefile"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/cl"
)

const traceVariable = "CLBINDGEN_TRACE"

// traceFolder returns a new folder. Unlike t.TempDir it may fail to be removed, since a trace
// is never closed, and Windows keeps a file that is open.
func traceFolder(t *testing.T) string {
	folder, err := os.MkdirTemp("", "trace")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	return folder
}

// traceToFile traces the queues that the test opens from now on, and those of its children.
func traceToFile(t *testing.T) (path string) {
	path = filepath.Join(traceFolder(t), "trace.json")
	t.Setenv(traceVariable, path)
	return path
}

// readTrace returns the spans of each track, and requires that the file is whole.
func readTrace(t *testing.T, path string) map[string][]tracefile.Span {
	t.Helper()
	f := owned(os.Open(path))(t)
	tracks := map[string][]tracefile.Span{}
	require.NoError(t, tracefile.Read(f, func(track *tracefile.Track, s tracefile.Span) {
		tracks[track.Name] = append(tracks[track.Name], s)
	}))
	return tracks
}

func countNamed(spans []tracefile.Span, name string) (n int) {
	for _, s := range spans {
		if s.Name == name {
			n++
		}
	}
	return n
}

func TestTraceHasATrackForEachQueue(t *testing.T) {
	path := traceToFile(t)
	require.NoError(t, os.WriteFile(path, make([]byte, 1<<16), 0o666), "an older file is replaced")
	d := open(t).Device()
	c := owned(rt.NewContext(d))(t)
	first, second := owned(c.Open(d))(t), owned(c.Open(d))(t)
	b := zeroed[int32](t, first, 64)
	var done rt.Event
	require.NoError(t, put(first.Over(64).Record(&done), b, 1))
	download(t, second.After(&done), b)
	refused(t, errorOf(done.Profile()), rt.ErrArgument, "rt.Profiling()")

	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.True(t, json.Valid(text), "%s", text)
	tracks := readTrace(t, path)
	require.Equal(t, 1, countNamed(tracks["builds"], "basic"), "the queues share the build")
	require.Equal(t, 1, countNamed(tracks["queue 2"], "put"))
	require.Len(t, tracks["queue 3"], 1)
	build, read := tracks["builds"][0], tracks["queue 3"][0]
	require.Equal(t, int64(256), read.Bytes)
	require.IsIncreasing(t, []time.Duration{0, build.Start, build.Start + build.Duration, read.Start})
}

func TestUnwritableTraceFailsOpen(t *testing.T) {
	folder := t.TempDir()
	for _, path := range []string{filepath.Join(folder, "missing", "trace.json"), folder, os.DevNull} {
		t.Setenv(traceVariable, path)
		_, err := rt.Open()
		require.ErrorContains(t, err, traceVariable)
		require.ErrorContains(t, err, path)
	}
}

func TestTraceOutlivesItsProcess(t *testing.T) {
	for name, end := range map[string]func(){
		"exit": func() { os.Exit(3) },
		"kill": func() {
			self, _ := os.FindProcess(os.Getpid())
			_ = self.Kill()
			time.Sleep(time.Minute)
		},
	} {
		t.Run(name, func(t *testing.T) {
			const launches = 100
			if isChild(t) {
				q := open(t)
				b := zeroed[int32](t, q, 1)
				for range launches {
					require.NoError(t, put(q.Over(1), b, 1))
				}
				download(t, q, b)
				require.NoError(t, b.Fill(q, 2))
				end()
			}
			path := traceToFile(t)
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$")
			child.Env = append(os.Environ(), childMarker+"="+t.Name())
			out, err := child.CombinedOutput()
			require.Error(t, err)
			require.NotContains(t, string(out), "FAIL")
			spans := readTrace(t, path)["queue 1"]
			require.Equal(t, launches, countNamed(spans, "put"))
			require.Positive(t, countNamed(spans, "read buffer"))
		})
	}
}

func TestEachProcessHasItsOwnTrace(t *testing.T) {
	fill := func(times int) {
		q := open(t)
		b := zeroed[int32](t, q, 1)
		for range times {
			require.NoError(t, b.Fill(q, 1))
		}
		require.NoError(t, q.Finish(t.Context()))
	}
	if isChild(t) {
		fill(2)
		return
	}
	path := traceToFile(t)
	fill(1)
	require.Contains(t, runChild(t, nil), "another process is writing the trace")
	require.Len(t, readTrace(t, path)["queue 1"], 1)
	others, err := filepath.Glob(filepath.Join(filepath.Dir(path), "trace.*.json"))
	require.NoError(t, err)
	require.Len(t, others, 1)
	require.Len(t, readTrace(t, others[0])["queue 1"], 2)

	folder := traceFolder(t)
	t.Setenv(traceVariable, filepath.Join(folder, "%p.json"))
	fill(3)
	require.Len(t, readTrace(t, filepath.Join(folder, fmt.Sprint(os.Getpid(), ".json")))["queue 1"], 3)
}

func TestTraceOfImportedQueues(t *testing.T) {
	q := open(t)
	b, context := zeroed[int32](t, q, 4), raw(q.Context().Export())(t)
	path := traceToFile(t)
	for _, flags := range []cl.QueueFlag{cl.QueueProfiling, 0} {
		imported := owned(rt.ImportQueue(q.Context(), raw(context.CreateQueue(q.Device().Handle(), flags))(t)))(t)
		require.NoError(t, errors.Join(b.Fill(imported, 1), imported.Finish(t.Context())))
	}
	tracks := readTrace(t, path)
	require.Empty(t, tracks["queue 1"][0].Error)
	require.Contains(t, tracks["queue 2"][0].Error, "without CL_QUEUE_PROFILING_ENABLE")
}
