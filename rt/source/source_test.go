package source_test

import (
	"fmt"
	"log"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/parser"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
	"github.com/clbindgen/clbindgen/rt/spec"
)

func ExampleLoad() {
	files := fstest.MapFS{"square.cl": {Data: []byte(`
		kernel void square(global int *x, int add) {
			int i = get_global_id(0);
			x[i] = x[i] * x[i] + add;
		}`)}}
	program, err := source.Load(files, source.Config{}, "square.cl")
	if err != nil {
		log.Fatal(err)
	}
	q, err := rt.Open()
	if err != nil {
		log.Fatal(err)
	}
	x, err := rt.Upload(q, []int32{1, 2, 3})
	if err != nil {
		log.Fatal(err)
	}
	name, add := program.Kernels()[0].Name, int32(100)
	if err := program.Kernel(name).Launch(q.Over(x.Len()), rt.BufferArg(x), rt.ValueArg(&add)); err != nil {
		log.Fatal(err)
	}
	result, err := rt.Download(q, x)
	fmt.Println(name, result, err)
	// Output: square [101 104 109] <nil>
}

var files = fstest.MapFS{
	"my headers/pair.h": {Data: []byte("\uFEFF#pragma once\r\n// caf\xe9\r\n#ifndef WORD\r\n#define WORD int\r\n#endif\r\ntypedef struct { WORD a, b; } pair;\r\n")},
	"lib/sum.h":         {Data: []byte("#include <pair.h>\n\nint sum(pair p) { return p.a + p.b + BIAS; }\n")},
	"kernels/add.cl": {Data: []byte(`#include "../lib/sum.h"
#include "pair.h"
kernel void add(global int *out, pair p, local int *tmp) { tmp[0] = sum(p); out[0] = tmp[0]; }
#ifndef __NO_DEVICE_DEFINES_THIS
typedef struct { int bits; } flags;
#endif
kernel void other(constant flags *f) {}
`)},
	"bad.cl":    {Data: []byte("\n#include \"nowhere.h\"\n")},
	"unsafe.cl": {Data: []byte("kernel void good(global int *x) {}\nkernel void bad(size_t n) {}\n")},
}

func load(t *testing.T, options ...string) *rt.Program {
	p, err := source.Load(files, source.Config{IncludeDirs: []string{"my headers"}, Options: options}, "kernels/add.cl")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, p.Close()) })
	return p
}

func open(t *testing.T) *rt.Queue {
	q, err := rt.Open()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, q.Close()) })
	return q
}

func TestLaunchByName(t *testing.T) {
	q, p := open(t), load(t, "-DBIAS=100")
	require.Equal(t, []spec.Kernel{
		{Name: "add", Params: []spec.Param{
			{Name: "out", Kind: spec.Global, Size: 4, Type: "int"},
			{Name: "p", Size: 8, Type: "struct 38058bf4f8cd783d"},
			{Name: "tmp", Kind: spec.Local, Size: 4, Type: "int"},
		}},
		{Name: "other", Params: []spec.Param{{Name: "f", Kind: spec.Constant, Size: 4, Type: "struct 59eed6c33e9e9ebb", Access: spec.ReadOnly}}},
	}, p.Kernels())
	out, err := rt.NewBuffer[int32](q, 1)
	require.NoError(t, err)
	buffer, pair, tmp := rt.BufferArg(out), rt.ValueArg(&[2]int32{20, 3}), rt.LocalArg(rt.Local[int32](1))
	require.NoError(t, p.Kernel("add").Launch(q.Over(1), buffer, pair, tmp))
	got, err := rt.Download(q, out)
	require.NoError(t, err)
	require.Equal(t, []int32{123}, got)

	for want, args := range map[string][]rt.Arg{
		"takes 3 arguments":                     {buffer},
		"parameter out: takes a buffer":         {pair, pair, tmp},
		"parameter p: takes a value of 8 bytes": {buffer, rt.ValueArg(new(int32)), tmp},
		"parameter p: takes a value, but":       {buffer, buffer, tmp},
		"holds a pointer":                       {buffer, rt.ValueArg(&out), tmp},
		"parameter tmp: takes local memory":     {buffer, pair, buffer},
	} {
		err := p.Kernel("add").Launch(q.Over(1), args...)
		require.ErrorIs(t, err, rt.ErrArgument)
		require.ErrorContains(t, err, want)
	}
	require.ErrorContains(t, p.Kernel("ad").Launch(q.Over(1)), "program add has no such kernel")
}

func TestBuildErrorsPointAtTheFiles(t *testing.T) {
	q, p := open(t), load(t)
	require.ErrorContains(t, p.Build(t.Context(), q), "\nlib/sum.h:3:38: error: use of undeclared identifier 'BIAS'")
	wide, err := p.With("-DBIAS=0", "-DWORD=long")
	require.NoError(t, err)
	defer func() { require.NoError(t, wide.Close()) }()
	require.ErrorContains(t, wide.Build(t.Context(), q), "\nmy headers/pair.h:6: error: struct pair differs on this device")
}

func TestFaults(t *testing.T) {
	for name, want := range map[string]string{"bad.cl": "bad.cl:2:", "absent.cl": "absent.cl", "../bad.cl": "../bad.cl", "lib": "folder"} {
		_, err := source.Load(files, source.Config{}, name)
		require.ErrorAs(t, err, new(*parser.Error))
		require.ErrorContains(t, err, want)
	}
	_, noFiles := source.Load(files, source.Config{})
	_, noSystem := source.Load(nil, source.Config{}, "bad.cl")
	_, badOption := source.Load(files, source.Config{Options: []string{"-DA=/*"}}, "unsafe.cl")
	for _, err := range []error{noFiles, noSystem, badOption} {
		require.ErrorIs(t, err, rt.ErrArgument)
	}

	p, err := source.Load(files, source.Config{}, "unsafe.cl")
	require.NoError(t, err)
	require.Len(t, p.Kernels(), 1)
}

func TestOptionsAboutWarnings(t *testing.T) {
	const warns = "#warning careful\nkernel void k(int n) {}"
	q := open(t)
	if strings.Contains(q.Device().Info().Platform.Name, "NVIDIA") {
		t.Skip("NVIDIA applies these options to every later build in the process")
	}
	require.NoError(t, loadText(t, warns, "-w").Build(t.Context(), q))
	if q.Device().Info().Platform.Name != "Oclgrind" { // It ignores this one.
		require.ErrorContains(t, loadText(t, warns, "-Werror").Build(t.Context(), q), "careful")
	}
}
