package device_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const alignmentTypes = `typedef struct __attribute__((packed)) { char tag; int count; float4 v[2]; } tagged;
typedef struct { float4 v; global float4 *p; } record;
typedef float strict __attribute__((aligned(16)));
float4 first(global float4 *p) { return *p; }
`

func TestWhichAccessesMayBeMisaligned(t *testing.T) {
	for statements, want := range map[string]bool{
		"a[n] = first((global float4 *)a + n).x;":                                          false,
		"*(global float4 *)(a + 4 * n + 8) = 1;":                                           false,
		"int i = n << 1; *(global float4 *)&a[2 * i] = 1;":                                 false,
		"for (int i = 0; i < 64; i += 4) *(global float4 *)(a + i) = 1;":                   false,
		"global float *p = a; p += n & ~3; *(global float4 *)p = 1;":                       false,
		"*(global int *)(a + n) = ((global uchar *)a)[n];":                                 false,
		"vstore4(vload4(0, a + n), n, a + 1);":                                             false,
		"vstorea_half4(1, n, (global half *)a);":                                           false,
		"global tagged *t = (global tagged *)(a + n); t[n].count = t->v[n].x;":             false,
		"record r = {0, (global float4 *)a}; r.p[n] = 1;":                                  false,
		"char bytes[64]; ((float4 *)bytes)[n] = 1; a[0] = bytes[n];":                       false,
		"a[0] = (global float4 *)(a + n) - (global float4 *)a;":                            false,
		"((global strict *)a)[n] = *(a + n);":                                              false,
		"global strict *p = a; *(p + 4 * n) = vload2(0, p + 1).x;":                         false,
		"global strict *p = a; *(p + n) = 1;":                                              true,
		"global strict *p = a; *(n ? &p[1] : p) = 1;":                                      true,
		"*(global float4 *)(a + 2 * n) = 1;":                                               true,
		"for (int i = 0; i < 64; i += 2) *(global float4 *)(a + i) = 1;":                   true,
		"global float *p = a; p--; a[0] = first((global float4 *)p).x;":                    true,
		"vstorea_half4(1, 0, (global half *)(a + n));":                                     true,
		"a[0] = first(((global tagged *)a)->v).x;":                                         true,
		"record r = {0, (global float4 *)(a + n)}; *r.p = 1;":                              true,
		"global float *p = a + n; **(global float4 **)&p = 1;":                             true,
		"*(local float4 *)tile = 1;":                                                       true,
		"char bytes[64]; *(float4 *)(bytes + 1) = 1; a[0] = bytes[1];":                     true,
		"a[0] = *(constant int *)\"a string, which the compiler may put at any address\";": true,
	} {
		program := readProgram(t, alignmentTypes+"kernel void k(global float *a, local float *tile, int n) {"+statements+"}")
		text := program.General().Source
		hasSlowWay := strings.Contains(text, "aligned(1)") || strings.Contains(text, "volatile __global uchar")
		require.Equal(t, want, hasSlowWay, statements)
	}
}

func TestUsualBuildAndAlignment(t *testing.T) {
	program := readProgram(t, `
kernel void strided(global float *a, int n) { *(global float4 *)(a + n) = 1; }
kernel void array(global float4 *a, int n) { local float tile[64]; *a = *(local float4 *)(tile + n); }
kernel void aligned(global float4 *a) { float own[4] __attribute__((aligned(32))) = {0}; *a = *(float4 *)own; }
kernel void parameter(global float4 *a, local float *tile) { *a = *(local float4 *)tile; }`)
	usual := program.Usual()
	require.Equal(t, map[string]string{"parameter": "tile"}, checkedNames(program, usual))
	require.Contains(t, usual.Source, "tile [ 64 ] __attribute__((aligned(16))) ;")
	require.Contains(t, usual.Source, "own [ 4 ] __attribute__ ( ( aligned ( 32 ) ) ) =")
}
