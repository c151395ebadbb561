package fixtures

import (
	_ "embed"
	"errors"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/fixtures/format2/conditional"
	"github.com/clbindgen/clbindgen/internal/rthook"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
)

func TestFormat2ConditionalKeepsRefusalsAndRoundingUp(t *testing.T) {
	q, p := open(t), conditional.ShippedProgram
	require.Len(t, rthook.Spec(p).Facts, 1)
	err := p.Build(t.Context(), q)
	if d := q.Device().Info(); d.DriverVersion != "Oclgrind 21.10" && len(d.ILVersions) == 0 {
		require.ErrorIs(t, err, rt.ErrNoBinary)
		return
	}
	a := must(rt.Upload(q, []int32{0, 0, 0}))(t)
	require.NoError(t, errors.Join(err, conditional.Fill(q.Group(2), a, 3)))
	require.Equal(t, []int32{7, 7, 7}, must(rt.Download(q, a))(t))
	require.ErrorAs(t, conditional.Fill(q, a, 4), new(*rt.AccessError))
	require.NoError(t, conditional.Vendor(q.Group(2), a, 3))
	require.Equal(t, []int32{2, 2, 2}, must(rt.Download(q, a))(t))
}

//go:embed format2/conditional/shipped.cl
var conditionalSource []byte

func TestFormat2ConditionalWithSource(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	s := rthook.Spec(must(source.Load(fstest.MapFS{"shipped.cl": {Data: conditionalSource}}, source.Config{}, "shipped.cl"))(t))
	s.Binaries = rthook.Spec(conditional.ShippedProgram).Binaries
	q, p := open(t), source.Embed(s)
	a := must(rt.Upload(q, []int32{0, 0, 0}))(t)
	require.NoError(t, conditional.Fill(q.Using(p), a, 3))
	require.Equal(t, []int32{7, 7, 7}, must(rt.Download(q, a))(t))
	require.NoError(t, conditional.Vendor(q.Using(p), a, 3))
	require.Equal(t, []int32{2, 2, 2}, must(rt.Download(q, a))(t))
	require.ErrorAs(t, conditional.Vendor(q.Using(p), a, 4), new(*rt.AccessError))

	info := must(p.Info(q))(t)
	require.Empty(t, info.Unchecked)
	d := q.Device().Info()
	require.Equal(t, d.DriverVersion == "Oclgrind 21.10" || len(d.ILVersions) > 0, info.Origin != rt.OriginSource, info.Binaries)
}
