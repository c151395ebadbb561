package launchexpr_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/launchexpr"
)

// scope is that of kernel void k(global int *a, int range, float f).
type scope struct{}

func (scope) Value(name launchexpr.Span, _ []launchexpr.Span) (launchexpr.Expr, error) {
	switch name.Text {
	case "range":
		return &launchexpr.Arg{Param: 1, Bits: 32, Signed: true}, nil
	case "f":
		return &launchexpr.Arg{Param: 2, Common: launchexpr.Common{Type: launchexpr.Float32}}, nil
	}
	return nil, name.Errorf("no %s", name.Text)
}

func (scope) Pointer(launchexpr.Span) (int, error) { return 0, nil }

func (scope) LaunchSize(launchexpr.Span) error { return nil }

func (scope) Image(string, launchexpr.Span) (int, error) { return 0, nil }

func TestTree(t *testing.T) {
	list, err := launchexpr.Parse("len(a) >= max(-range, int(f * 2), 1 << 4) // enough")
	require.NoError(t, err)
	require.Equal(t, 9, list.Operations())
	e, err := list.Condition(0, scope{})
	require.NoError(t, err)

	var nodes []string
	launchexpr.Walk(e, func(e launchexpr.Expr) {
		nodes = append(nodes, fmt.Sprintf("%T %s = %v", e, e.Info().Text, e.Info().Value))
	})
	require.Equal(t, []string{
		"*launchexpr.Binary len(a) >= max(-range, int(f * 2), 1 << 4) = <nil>",
		"*launchexpr.Len len(a) = <nil>",
		"*launchexpr.MinMax max(-range, int(f * 2), 1 << 4) = <nil>",
		"*launchexpr.Unary -range = <nil>",
		"*launchexpr.Arg range = <nil>",
		"*launchexpr.Truncate int(f * 2) = <nil>",
		"*launchexpr.Binary f * 2 = <nil>",
		"*launchexpr.Arg f = <nil>",
		"*launchexpr.Const 2 = 2",
		"*launchexpr.Const 1 << 4 = 16",
	}, nodes)
}

func TestConstantsNeverWrap(t *testing.T) {
	const least = "(-9223372036854775807 - 1)"
	for _, text := range []string{least + " / -1", least + " * -1", "-" + least, least + " - 1", "2 << 62", "int(1e19)"} {
		list, err := launchexpr.Parse("range + (" + text + ")")
		require.NoError(t, err)
		_, err = list.Integer(0, scope{})
		require.Equal(t, &launchexpr.Error{Offset: len("range + ("), Msg: text + " does not fit in an int"}, err)
	}
}
