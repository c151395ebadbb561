// Package clctest helps to test the front end, and the packages that build on it.
package clctest

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/clbindgen/clbindgen/internal/clc"
)

// ParseText parses k.cl, which is the text up to any "-- name --" line. Such a
// line starts another file.
func ParseText(text string, options ...string) (*clc.Program, error) {
	fsys := fstest.MapFS{"k.cl": {Data: []byte(text)}}
	if archive := txtar.Parse([]byte(text)); len(archive.Files) > 0 {
		fsys["k.cl"].Data = archive.Comment
		for _, f := range archive.Files {
			fsys[f.Name] = &fstest.MapFile{Data: f.Data}
		}
	}
	return clc.ParseFS(fsys, clc.Config{Options: options}, "k.cl")
}

// MustParse is ParseText for a text that has no error.
func MustParse(t testing.TB, text string, options ...string) *clc.Program {
	t.Helper()
	p, err := ParseText(text, options...)
	require.NoError(t, err)
	return p
}

// Bindable returns the kernels that have no error.
func Bindable(p *clc.Program) (kernels []*clc.Kernel) {
	for _, k := range p.Kernels {
		if k.Err == nil {
			kernels = append(kernels, k)
		}
	}
	return kernels
}

// Repeat joins n copies of a text. In each, @ stands for the number of the copy,
// counted from 1, and ~ for that number minus one.
func Repeat(n int, text string) string {
	var b strings.Builder
	format := strings.NewReplacer("%", "%%", "@", "%[1]d", "~", "%[2]d").Replace(text)
	for i := range n {
		fmt.Fprintf(&b, format, i+1, i)
	}
	return b.String()
}

// Nested returns inner within n pairs of open and closing.
func Nested(n int, open, inner, closing string) string {
	return strings.Repeat(open, n) + inner + strings.Repeat(closing, n)
}
