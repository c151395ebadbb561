package main

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReportsEachKernelAndTheMean(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(&out, settings{mode: "checked", only: "sparse|tiled|empty", scale: 1e-5, rounds: 1}))
	assert.Regexp(t, `(?s)^Device .*\nsparse product .*\ntiled matrix product .*\nempty kernel .*from memory: .*from ids and scalars: `, out.String())
}

func TestCompareFindsAnotherResult(t *testing.T) {
	assert.NoError(t, compare([]float32{1, 2}, []float32{1, 2}))
	assert.ErrorContains(t, compare([]float32{1, 2.00001}, []float32{1, 2}), "element 1 is 2.00001, but 2")
	assert.ErrorContains(t, compare([]float32{0, 2}, []float32{1, 2}), "element 0 is 0, but 1")
	assert.ErrorContains(t, compare([]float32{1, float32(math.NaN())}, []float32{1, 2}), "element 1 is NaN")
	assert.ErrorContains(t, compare([]float32{0}, []float32{0}), "no result")
}
