package clc

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"
)

// parseText parses k.cl, which is the text up to any "-- name --" line. Such a
// line starts another file.
func parseText(text string, options ...string) (*Program, error) {
	fsys := fstest.MapFS{"k.cl": {Data: []byte(text)}}
	if archive := txtar.Parse([]byte(text)); len(archive.Files) > 0 {
		fsys["k.cl"].Data = archive.Comment
		for _, f := range archive.Files {
			fsys[f.Name] = &fstest.MapFile{Data: f.Data}
		}
	}
	return parse(fsys, Config{Options: options}, []string{"k.cl"})
}

func mustParse(t testing.TB, text string, options ...string) *Program {
	t.Helper()
	p, err := parseText(text, options...)
	require.NoError(t, err)
	return p
}

// bindable returns the kernels that have no error.
func bindable(p *Program) (kernels []*Kernel) {
	for _, k := range p.Kernels {
		if k.Err == nil {
			kernels = append(kernels, k)
		}
	}
	return kernels
}

func snapshotOf(t testing.TB, p *Program, constants ...string) *Snapshot {
	t.Helper()
	var consts []*Const
	for _, name := range constants {
		c, err := p.Const(name)
		require.NoError(t, err)
		consts = append(consts, c)
	}
	s, err := p.Snapshot(bindable(p), consts)
	require.NoError(t, err)
	return s
}

// repeat joins n copies of a text. In each, @ stands for the number of the copy,
// counted from 1, and ~ for that number minus one.
func repeat(n int, text string) string {
	var b strings.Builder
	format := strings.NewReplacer("%", "%%", "@", "%[1]d", "~", "%[2]d").Replace(text)
	for i := range n {
		fmt.Fprintf(&b, format, i+1, i)
	}
	return b.String()
}
