package tune_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/format/tunefile"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/internal/rthook"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/tune"
)

// searchAfterCrashes runs the test in so many other processes, each of which must exit with
// status 7 during its search. Then it searches in this one.
func (j *job) searchAfterCrashes(t *testing.T, crashes int) *tune.Result {
	if file := os.Getenv("TUNE_TEST_FILE"); file != "" {
		j.File = file
		return j.search(t)
	}
	for range crashes {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$")
		child.Env = append(os.Environ(), "TUNE_TEST_FILE="+j.File, "TMPDIR="+t.TempDir())
		require.EqualError(t, child.Run(), "exit status 7")
	}
	return j.search(t)
}

// exitOnBuildOf has the builds of some candidates end the process, as a compiler's crash does.
func (j *job) exitOnBuildOf(t *testing.T, ways ...string) {
	s := rthook.Spec(j.Program)
	read := s.Reader
	s.Reader = func(in reading.Input) (reading.Source, error) {
		const definition = "#define WAY "
		last := in.Text[strings.LastIndex(in.Text, definition)+len(definition):]
		for _, way := range ways {
			if strings.HasPrefix(last, way+"\n") {
				os.Exit(7)
			}
		}
		return read(in)
	}
	require.NoError(t, j.Program.Close())
	j.Program = rt.Embed(s)
}

func TestRunThatEndsTheProcess(t *testing.T) {
	j := newJob(t, nil, 0, 1)
	j.onEachRun(t, func(way int, _ rt.Command) error {
		if way == 1 {
			os.Exit(7)
		}
		return nil
	})
	require.ErrorContains(t, trialOf(t, j.searchAfterCrashes(t, 2), 1).Err, "its run ended the process twice")
}

func TestBuildThatEndsTheProcess(t *testing.T) {
	j := newJob(t, nil, 0, 1, 5, 6)
	j.exitOnBuildOf(t, "5")
	result := j.searchAfterCrashes(t, 2)
	require.ErrorContains(t, trialOf(t, result, 5).Err, "its build ended the process twice")
	for _, builtBeside := range []int64{1, 6} {
		require.NoError(t, trialOf(t, result, builtBeside).Err)
	}
}

func TestCrashingDefaultIsNotTriedAgain(t *testing.T) {
	j := newJob(t, nil, 5, 0, 6)
	j.exitOnBuildOf(t, "5", "6")
	result := j.searchAfterCrashes(t, 4)
	require.ErrorContains(t, result.Default.Err, "ended the process twice")
	require.EqualValues(t, 0, result.Best.Macros["WAY"])
}

// The second search runs from start to end in the middle of one of the first's trials.
func TestTwoSearchesShareAFile(t *testing.T) {
	first, second := newJob(t, nil, 0, 1), newJob(t, nil, 0, 1)
	var output strings.Builder
	second.File, second.Output = first.File, &output
	first.onEachRun(t, func(way int, _ rt.Command) error {
		if way == 1 && output.Len() == 0 {
			second.search(t)
			require.Len(t, first.files(t), 2, "the file, and the first search's trials")
		}
		return nil
	})
	first.search(t)
	require.Contains(t, output.String(), "saved in")
	require.Equal(t, []string{"tuned.json"}, first.files(t))
	entries, err := tunefile.Read(first.File)
	require.NoError(t, err)
	require.Len(t, entries, 1)
}
