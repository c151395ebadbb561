package safety_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc/device"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// These are not launched, since a driver may crash on those with gaps.
func TestStringsOfPrintfMustBeLiterals(t *testing.T) {
	for args, isGap := range map[string]bool{
		`"%s\n", n`:                    true,
		`"%s\n"`:                       true,
		`"%s", p`:                      true,
		`"%s", sizeof(n)`:              true,
		`"%d %s", "text", n`:           true,
		`"%s %s", "text"`:              true,
		`"%" "s", n`:                   true,
		`"\x25s", n`:                   true,
		`"\045s", n`:                   true,
		`"%%%s", n`:                    true,
		`"%.*s", "text", n`:            true,
		`n ? "%d" : "%s", n`:           true,
		`"%%s %d", n`:                  false,
		`"%ds", n`:                     false,
		`"%*s", n, "text"`:             false,
		`"%v2hld %s", (int2)n, "text"`: false,
		`"%s %p", __func__, text`:      false,
	} {
		s, err := device.Read(reading.Input{
			Text:  "kernel void k(global int *p, constant char *text, int n) { printf(" + args + "); }",
			Place: func(line int) reading.Place { return reading.Place{File: "k.cl", Line: line} },
		})
		require.NoError(t, err)
		require.Equal(t, isGap, len(s.Facts().Kernel("k").Gaps) > 0, args)
	}
}
