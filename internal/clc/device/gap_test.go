package device_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc/device"
	"github.com/clbindgen/clbindgen/internal/reading"
)

func TestCallsWhoseAccessesAreNotCheckedAreGaps(t *testing.T) {
	for body, want := range map[string]string{
		`read_imagef(in, s, (float2)0, 1.0f);`:                 "mipmap level",
		`write_imagef(out, (int2)0, 1, (float4)0);`:            "mipmap level",
		`read_imagef(in, s, (float2)0);`:                       "",
		`read_imagef(in, elsewhere, (float2)0);`:               "the address mode of elsewhere",
		`intel_sub_group_block_read(p);`:                       "intel_sub_group_block_read is given memory",
		`intel_sub_group_block_read(in, (int2)0);`:             "intel_sub_group_block_read is given memory",
		`read_pipe(p[0], p);`:                                  "read_pipe is given memory",
		`printf("%-4s", text);`:                                "no literal",
		`printf(text);`:                                        "no literal",
		`printf("%p", text); printf("%s", *p ? "yes" : "no");`: "",
		`prefetch(p, 1000);`:                                   "",
	} {
		s, err := device.Read(reading.Input{
			Text: "extern constant sampler_t elsewhere;\n" +
				"kernel void k(global uint *p, constant char *text, read_only image2d_t in, write_only image2d_t out, sampler_t s) { " + body + " }",
			Place: func(line int) reading.Place { return reading.Place{File: "k.cl", Line: line} },
		})
		require.NoError(t, err)
		if gaps := s.Facts().Kernel("k").Gaps; want == "" {
			assert.Empty(t, gaps, body)
		} else if assert.Len(t, gaps, 1, body) {
			assert.Contains(t, gaps[0].Reason, want, body)
		}
	}
}
