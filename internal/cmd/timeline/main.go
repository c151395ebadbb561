// Timeline draws a short trace as an SVG picture. The manual's was made with:
//
//	export POCL_DEVICES="pthread pthread" CLBINDGEN_CACHE=$PWD/build/cache
//	CLBINDGEN_TRACE=trace.json go run ./examples/devices -height 96  # twice, to fill the cache
//	go run ./internal/cmd/timeline < trace.json > docs/timeline.svg
package main

import (
	"fmt"
	"html"
	"io"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/clbindgen/clbindgen/internal/format/tracefile"
)

// These are in pixels.
const (
	width, left, right = 860, 100, 30
	top, rowHeight     = 30, 30
	letterWidth        = 7
)

var colors = map[tracefile.Kind]string{tracefile.Build: "#d0d0d0", tracefile.Launch: "#9ecae1", tracefile.Transfer: "#d95f02"}

func main() {
	picture, err := draw(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(picture)
}

func draw(trace io.Reader) (string, error) {
	rows := map[string][]tracefile.Span{}
	length := time.Millisecond
	err := tracefile.Read(trace, func(t *tracefile.Track, s tracefile.Span) {
		rows[t.Name], length = append(rows[t.Name], s), max(length, s.Start+s.Duration)
	})
	if err != nil {
		return "", err
	}
	x := func(d time.Duration) float64 { return left + float64(d)/float64(length)*(width-left-right) }
	bottom := top + len(rows)*rowHeight

	var svg strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	add(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">`, width, bottom+rowHeight)
	add(`<rect width="%d" height="%d" fill="white"/>`, width, bottom+rowHeight)
	for tick := time.Duration(0); tick <= length; tick += tickStep(length) {
		add(`<line x1="%.1f" x2="%.1[1]f" y1="%d" y2="%d" stroke="#e0e0e0"/>`, x(tick), top-6, bottom)
		add(`<text x="%.1f" y="%d" text-anchor="middle">%g ms</text>`, x(tick), top-12, float64(tick)/float64(time.Millisecond))
	}
	for i, name := range slices.Sorted(maps.Keys(rows)) {
		y := top + i*rowHeight
		add(`<text x="8" y="%d">%s</text>`, y+16, html.EscapeString(name))
		for _, s := range rows[name] {
			// The shortest spans are widened to the left, where the next cannot cover them.
			size := max(x(s.Duration)-left, 2)
			start := x(s.Start+s.Duration) - size
			add(`<rect x="%.1f" y="%d" width="%.1f" height="24" fill="%s"/>`, start, y, size, colors[s.Kind])
			if size > float64(letterWidth*len(s.Name)) {
				add(`<text x="%.1f" y="%d">%s</text>`, start+4, y+16, html.EscapeString(s.Name))
			}
		}
	}
	for i, kind := range slices.Sorted(maps.Keys(colors)) {
		add(`<rect x="%d" y="%d" width="10" height="10" fill="%s"/>`, left+80*i, bottom+8, colors[kind])
		add(`<text x="%d" y="%d">%s</text>`, left+80*i+15, bottom+17, kind)
	}
	add(`</svg>`)
	return svg.String(), nil
}

// tickStep returns a round time of which length holds at most ten.
func tickStep(length time.Duration) time.Duration {
	for power := time.Microsecond; ; power *= 10 {
		for _, step := range []time.Duration{power, 2 * power, 5 * power} {
			if length <= 10*step {
				return step
			}
		}
	}
}
