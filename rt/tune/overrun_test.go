package tune_test

import (
	"errors"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/rthook"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
	"github.com/clbindgen/clbindgen/rt/spec"
	"github.com/clbindgen/clbindgen/rt/tune"
)

// All ways give the right result. WAY 1 is refused on the host, and 2 and 4 overrun on the device.
// Nothing resets runs, which each run reads, so a fault could stay there.
const overrunSource = `kernel void square(global int *out, global int *runs) {
    int i = get_global_id(0);
    out[i] = runs[i]++ < 0 ? 0 : i * i;
    if (WAY == 1) out[i + 1000] = 0;
    if (WAY == 2 || WAY == 4) runs[runs[i] + 1000] = 0;
}`

func TestACandidateThatOverrunsFailsAlone(t *testing.T) {
	j := newJob(t, nil, 0)
	loaded, err := source.Load(fstest.MapFS{"k.cl": {Data: []byte(overrunSource)}}, source.Config{Options: []string{"-DWAY=0"}}, "k.cl")
	require.NoError(t, err)
	s := rthook.Spec(loaded)
	s.Tunables = []spec.Tunable{{Name: "WAY", Values: []int64{0, 1, 2, 3, 4}}}
	runs, err := rt.NewBuffer[int32](j.q, size)
	require.NoError(t, err)
	cfg := j.Config
	cfg.Program = source.Embed(s)
	defer func() { require.NoError(t, errors.Join(loaded.Close(), cfg.Program.Close(), runs.Close())) }()
	cfg.Run = func(q rt.Command) error {
		return cfg.Program.Kernel("square").Launch(q.Over(size).Group(1), rt.BufferArg(j.out), rt.BufferArg(runs))
	}

	result, err := tune.Search(t.Context(), j.q, cfg)
	require.NoError(t, err)
	require.NoError(t, result.Program.Close())
	overran := map[int64]bool{}
	for _, trial := range result.Trials {
		if overran[trial.Macros["WAY"]] = trial.Err != nil; trial.Err != nil {
			require.ErrorIs(t, trial.Err, rt.ErrOutOfBounds)
		}
	}
	require.Equal(t, map[int64]bool{0: false, 1: true, 2: true, 3: false, 4: true}, overran)
	_, err = rt.Download(j.q, runs)
	require.NoError(t, err)
}
