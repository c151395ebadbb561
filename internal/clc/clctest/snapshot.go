package clctest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/rewrite"
)

// SnapshotOf returns the snapshot of p, with checks for its bindable kernels and the named constants.
func SnapshotOf(t testing.TB, p *clc.Program, constants ...string) *rewrite.Snapshot {
	t.Helper()
	var consts []*clc.Const
	for _, name := range constants {
		c, err := p.Const(name)
		require.NoError(t, err)
		consts = append(consts, c)
	}
	s, err := rewrite.NewSnapshot(p, Bindable(p), consts)
	require.NoError(t, err)
	return s
}
