package goname_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/goname"
)

func TestDistinct(t *testing.T) {
	names := goname.Distinct([]string{"a", "a", "aArg2", "a", "range", "q", "a"}, func(name string) bool { return name == "q" })
	require.Equal(t, []string{"a", "aArg", "aArg2", "aArg3", "rangeArg", "qArg", "aArg4"}, names)
}

func TestCollidingNamesTakeLinearWork(t *testing.T) {
	const n = 5000
	tried := 0
	names := goname.Distinct(slices.Repeat([]string{"a"}, n), func(string) bool {
		tried++
		return false
	})
	require.Equal(t, "aArg4999", names[n-1])
	require.LessOrEqual(t, tried, 2*n)
}
