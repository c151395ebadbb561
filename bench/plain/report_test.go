package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReportDividesCsTimeByGos(t *testing.T) {
	named := func(label string) *workload { return &workload{label: label, global: []int{64}} }
	var out strings.Builder
	require.NoError(t, report(&out, []row{
		{workload: named("faster"), micros: [sideCount][]float64{{8, 16, 8}, {1, 2, 8}, {2, 4, 2}}},
		{workload: named("failed")},
		{workload: named("slower"), micros: [sideCount][]float64{{1}, {2}, {1}}},
	}))
	assert.Regexp(t, `\nfaster .* 8.00 µs +2.00 µs +8.000 .* 2.00 µs +4.000 `, out.String())
	assert.Contains(t, out.String(), "Geometric mean of 2, default: 2.000. The least is 0.500, for slower.")
	assert.Contains(t, out.String(), "Geometric mean of 2, specialized: 2.000. The least is 1.000, for slower.")
}
