package device_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc/device"
	"github.com/clbindgen/clbindgen/internal/reading"
)

func TestWhichKernelsHaveAnUnrolledBuild(t *testing.T) {
	const loop = "for (int k = 0; k < n; k++) "
	byN, always := &reading.Unrollable{Bounds: []int{2}}, &reading.Unrollable{IsAlwaysLong: true}
	for body, want := range map[string]*reading.Unrollable{
		loop + "*out += in[k];":                                          byN,
		"for (int k = i; k <= n - 2; k += 3) *out += in[k];":             byN,
		"int end = n * m; for (int k = 0; k < end; k++) *out += in[k];":  {Bounds: []int{2, 3}},
		"for (int j = 0; j < m; j++) " + loop + "out[j] += in[k];":       byN,
		loop + "{ float x = in[k]; if (x > 0) *out = fmax(*out, x); }":   byN,
		"for (int k = 1; k < 2048 - 1; k++) *out += in[k];":              always,
		"for (int k = 0; k < 100; k++) *out += in[k];":                   nil,
		"for (int k = 2000; k < 2048; k++) *out += in[k];":               nil,
		"for (int k = 0; k < min(n, 8); k++) *out += in[k];":             nil,
		"for (int k = 0; k < n; k += m) *out += in[k];":                  nil,
		loop + "*out += *in;":                                            nil,
		loop + "*out += in[k++];":                                        nil,
		loop + "{ *out += in[k]; n--; }":                                 nil,
		loop + "{ if (in[k] < 0) break; *out += in[k]; }":                nil,
		loop + "{ *out += in[k]; barrier(CLK_GLOBAL_MEM_FENCE); }":       nil,
		loop + "*out += in[(int)in[k]];":                                 nil,
		loop + "*out = fmax(*out, in[k] * sin((float)k));":               nil,
		loop + "{ float product = in[k] * in[k + 1]; *out += product; }": nil,
		"\n#pragma unroll 2\n" + loop + "*out += in[k];":                 nil,
		"__attribute__((opencl_unroll_hint))" + loop + "*out += in[k];":  nil,
	} {
		text := "kernel void k(global float *out, global const float *in, int n, int m) { int i = get_global_id(0); " + body + " }"
		program, err := device.Read(reading.Input{Text: text, Unrolls: true, Place: placeInFile})
		require.NoError(t, err)
		assert.Equal(t, want, program.Facts().Kernel("k").Unrollable, body)
		unrolled := program.Kernel(reading.KernelBuild{Name: "k", Unrolled: true}).Source
		assert.Equal(t, want != nil, strings.Contains(unrolled, "clbindgen_round"), body)
		assert.Nil(t, readProgram(t, text).Facts().Kernel("k").Unrollable, body)
	}
}
