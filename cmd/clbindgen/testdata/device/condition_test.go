package device

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

type conditionCall struct {
	c  int8
	i  int32
	u  uint32
	l  int64
	ul uint64
}

type condition struct {
	launch func(rt.Launch, int8, int32, uint32, int64, uint64) error
	text   string
	// verdicts has a letter for each call: true, false or undefined.
	verdicts string
}

// A binding may refuse numbers too large for an int, but must never panic or
// give the wrong verdict. The launches have no queue, so none gets to a driver.
func TestRandomConditions(t *testing.T) {
	decided := 0
	for _, c := range conditions {
		for n, call := range conditionCalls {
			err := c.launch(rt.Launch{}, call.c, call.i, call.u, call.l, call.ul)
			require.ErrorIs(t, err, rt.ErrArgument)
			got := "u"
			switch _, unmet, _ := strings.Cut(err.Error(), "requires "); {
			case strings.HasSuffix(unmet, " to fit in a long"):
				continue
			case unmet == "":
				got = "t"
			case unmet == c.text:
				got = "f"
			}
			require.Equal(t, c.verdicts[n:n+1], got, "%s with %+v: %v", c.text, call, err)
			decided++
		}
	}
	require.Greater(t, decided, len(conditions)*len(conditionCalls)/2)
}
