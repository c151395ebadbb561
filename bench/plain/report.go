package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/clbindgen/clbindgen/bench/internal/stats"
)

// report prints a line for each row, and the means of those that were timed.
func report(out io.Writer, rows []row) error {
	fmt.Fprint(out, "A speed-up is C's time divided by Go's, so higher is better. The middle half of the turns is in brackets.\n\n")
	t := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(t, "KERNEL\tSIZE\tC'S GROUP\tGO'S GROUP\tCHECKED\tC\tDEFAULT\tSPEED-UP\tSPECIALIZED\tSPEED-UP\tRESULTS")
	var labels []string
	var medians [sideCount][]float64
	for _, r := range rows {
		fmt.Fprintf(t, "%s\t%s\t%s\t", r.label, extentText(r.global), extentText(r.group))
		if len(r.micros[inC]) == 0 {
			fmt.Fprintln(t, "\t\t\t\t\t\t\tFAILED")
			continue
		}
		labels = append(labels, r.label)
		fmt.Fprintf(t, "%s\t%s\t%.2f µs\t", r.goGroupText(), cmp.Or(r.checked, "nothing"), stats.Quantile(r.micros[inC], 0.5))
		for k := byDefault; k < sideCount; k++ {
			speedUps := stats.Ratios(r.micros[inC], r.micros[k])
			median := stats.Quantile(speedUps, 0.5)
			medians[k] = append(medians[k], median)
			fmt.Fprintf(t, "%.2f µs\t%.3f (%.2f–%.2f)\t", stats.Quantile(r.micros[k], 0.5),
				median, stats.Quantile(speedUps, 0.25), stats.Quantile(speedUps, 0.75))
		}
		fmt.Fprintln(t, r.results)
	}
	fmt.Fprintln(t)
	for k := byDefault; k < sideCount && len(labels) > 0; k++ {
		least := slices.Min(medians[k])
		fmt.Fprintf(t, "Geometric mean of %d, %s: %.3f. The least is %.3f, for %s.\n",
			len(labels), sideNames[k], stats.GeometricMean(medians[k]), least, labels[slices.Index(medians[k], least)])
	}
	return t.Flush()
}

// goGroupText returns words such as "32×8", or "256 (no guard)".
func (r row) goGroupText() string {
	group := r.goGroup[:]
	for len(group) > len(r.global) && group[len(group)-1] == 1 {
		group = group[:len(group)-1]
	}
	if r.whyNotBare != "" {
		return extentText(group) + " (" + r.whyNotBare + ")"
	}
	return extentText(group)
}

// extentText returns words such as "32×8". A group that is empty or zero is the driver's.
func extentText(extent []int) string {
	if len(extent) == 0 || extent[0] == 0 {
		return "driver's"
	}
	var parts []string
	for _, n := range extent {
		parts = append(parts, strconv.Itoa(n))
	}
	return strings.Join(parts, "×")
}
