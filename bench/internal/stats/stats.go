// Package stats sums up the benchmarks' measurements.
package stats

import (
	"math"
	"slices"
)

// Quantile returns the value that a share q of the values lie below. 0.5 gives the median.
func Quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)-1)+0.5)]
}

// GeometricMean is the mean that suits ratios: one of 2 and one of 0.5 cancel out.
func GeometricMean(values []float64) float64 {
	var sumOfLogs float64
	for _, v := range values {
		sumOfLogs += math.Log(v)
	}
	return math.Exp(sumOfLogs / float64(len(values)))
}

// Ratios divides each numerator by the denominator at the same index.
func Ratios(numerators, denominators []float64) []float64 {
	ratios := slices.Clone(numerators)
	for i, d := range denominators {
		ratios[i] /= d
	}
	return ratios
}
