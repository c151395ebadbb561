package main

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clbindgen/clbindgen/internal/clc"
)

func TestOnlyFloatsMayBeMerelyClose(t *testing.T) {
	float, integer := &clc.Type{Kind: clc.Float, Size: 4}, &clc.Type{Kind: clc.Int, Size: 4}
	buffer := func(values ...float64) (data []byte) {
		for _, v := range values {
			data = appendBits(data, float, floatBits(float, v))
		}
		return data
	}
	inf := math.Inf(1)
	inC := buffer(100, 1, inf)
	assert.Equal(t, -1, firstDifference(float, buffer(100.001, 1.001, inf), inC))
	assert.Equal(t, 0, firstDifference(integer, buffer(100.001, 1, inf), inC))
	assert.Equal(t, 4, firstDifference(float, buffer(100, 1.1, inf), inC))
	assert.Equal(t, 4, firstDifference(float, buffer(100, math.NaN(), inf), inC))
	assert.Equal(t, 8, firstDifference(float, buffer(100, 1, 5), inC))
}
