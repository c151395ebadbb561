package clc

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const includes = `#include "once.h"
#ifdef VENDOR
#include "guarded.h"
#include "vendor.h"
#endif
#ifdef HOST
#include <stdio.h>
#endif
#line 100 "elsewhere"
#define NAME "guarded.h"
#include NAME
#include "once.h"
#include "guarded.h"
#if __has_include("once.h") && !__has_include("none.h")
kernel void k(once a, guarded b) {} // here
#endif
-- once.h --
#pragma once
typedef struct { int x; } once;
-- guarded.h --
#ifndef GUARDED
#define GUARDED
#include "once.h"
typedef struct { once x; } guarded;
#endif
-- vendor.h --
kernel void extra(guarded g) {}
`

func kernelNames(p *Program) (list []string) {
	for _, k := range bindable(p) {
		list = append(list, k.Name)
	}
	return list
}

func TestSnapshotStandsAlone(t *testing.T) {
	s := snapshotOf(t, mustParse(t, includes))
	assert.NotContains(t, s.Source, "#include")
	assert.NotContains(t, s.Source, "#line")
	assert.Equal(t, []string{"k"}, kernelNames(mustParse(t, s.Source)))
	assert.Equal(t, []string{"extra", "k"}, kernelNames(mustParse(t, s.Source, "-DVENDOR")))
	_, err := parseText(s.Source, "-DHOST")
	assert.ErrorContains(t, err, "#error clbindgen could not read this include")
}

func TestSnapshotLines(t *testing.T) {
	s := snapshotOf(t, mustParse(t, includes))
	origin := func(text string) (out Lines) {
		before, _, found := strings.Cut(s.Source, text)
		require.True(t, found, text)
		line := strings.Count(before, "\n") + 1
		for _, run := range s.Lines {
			if run.Start <= line {
				out = run
				if run.Check == "" {
					out.Line += line - run.Start
				}
			}
		}
		out.Start = 0
		return out
	}
	assert.Equal(t, Lines{File: "k.cl", Line: 15}, origin("// here"))
	assert.Equal(t, Lines{File: "k.cl", Line: 7}, origin("#error"))
	assert.Equal(t, Lines{File: "guarded.h", Line: 4}, origin("} guarded;"))
	assert.Equal(t, Lines{File: "vendor.h", Line: 1}, origin("extra"))
	assert.Equal(t, Lines{File: "k.cl", Line: 15, Check: "signature of kernel k"}, origin("__kernel void k("))
	assert.Equal(t, Lines{File: "once.h", Line: 2, Check: "struct once"}, origin("offsetof(once"))
}

func TestSnapshotNormalizesEncodingAndLineEnds(t *testing.T) {
	const clean = "// A comment.\n#define T \\\n\tint\n#ifdef T\nkernel void k(T a) {}\n#endif\n"
	want := snapshotOf(t, mustParse(t, clean))
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for _, saved := range []string{crlf, "\ufeff" + clean, strings.TrimSpace(clean), "\ufeff" + strings.TrimSpace(crlf)} {
		assert.Equal(t, want, snapshotOf(t, mustParse(t, saved)))
	}
	latin := snapshotOf(t, mustParse(t, "// caf\xe9\nconstant char s[] = \"\xe91\";"))
	assert.True(t, utf8.ValidString(latin.Source))
	assert.Contains(t, latin.Source, `"\3511"`)
}

func TestSnapshotRefusesKernelsOfOtherPrograms(t *testing.T) {
	const source = "kernel void k() {}"
	_, err := mustParse(t, source).Snapshot(mustParse(t, source).Kernels, nil)
	require.EqualError(t, err, "kernel k is not from this program")
	_, err = new(Program).Snapshot(nil, nil)
	require.ErrorIs(t, err, errNotParsed)
}
