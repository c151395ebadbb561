package safety_test

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

// countingBytes returns bytes that differ from their neighbours, and make ordinary floats and halves.
func countingBytes(n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(0x10 + i%0x50)
	}
	return data
}

func TestMisalignedAccessesWork(t *testing.T) { requireCopies(t, "testdata/misaligned.cl") }

func TestMisalignedAccessesOfArraysWork(t *testing.T) {
	for _, space := range []string{"local", "private"} {
		t.Run(space, func(t *testing.T) { requireCopies(t, "testdata/misaligned_arrays.cl", "-DSPACE="+space) })
	}
}

// requireCopies runs each kernel of a file such as misaligned.cl at several offsets.
func requireCopies(t *testing.T, file string, options ...string) {
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	cases := regexp.MustCompile(`(?m)^KERNEL\((\w+).*// copies (\d+)$`).FindAllStringSubmatch(string(text), -1)
	require.Len(t, cases, strings.Count(string(text), "\nKERNEL("))
	q := openStrict(t)
	data := countingBytes(128)
	in := upload(t, q, data)
	for _, offset := range []string{"given", "at[0]"} {
		program := load(t, string(text), append(options, "-DK="+offset)...)
		for _, c := range cases {
			t.Run(offset+"/"+c[1], func(t *testing.T) {
				size, err := strconv.Atoi(c[2])
				require.NoError(t, err)
				for _, k := range []int32{32, 1, 2, 4, 8, 16, 0} {
					want := slices.Repeat([]byte{9}, len(data))
					out := upload(t, q, want)
					require.NoError(t, program.Kernel(c[1]).Launch(q.Over(1).Group(1), rt.BufferArg(out), rt.BufferArg(in), rt.BufferArg(in),
						rt.LocalArg(rt.Local[byte](128)), rt.BufferArg(upload(t, q, []int32{k})), rt.ValueArg(&k)))
					copy(want[k:], data[k:][:size])
					require.Equal(t, want, download(t, q, out), "at byte %d", k)
				}
			})
		}
	}
}

// Each work-item's vector starts one float after its neighbour's.
func TestLanesOfOverlappingVectors(t *testing.T) {
	q := openStrict(t)
	k := load(t, "kernel void k(global float *p) { int i = get_global_id(0); if (i % 4 != 0) ((global float4 *)(p + i))->x = i; }").Kernel("k")
	p := upload(t, q, make([]float32, 11))
	require.NoError(t, k.Launch(q.Over(8), rt.BufferArg(p)))
	require.Equal(t, []float32{0, 1, 2, 3, 0, 5, 6, 7, 0, 0, 0}, download(t, q, p))
}

func TestPairsOfLanesOfOverlappingVectors(t *testing.T) {
	q := openStrict(t)
	k := load(t, "kernel void k(global float *p) { int i = get_global_id(0); ((global float4 *)(p + 1 + 2 * i))->yx = (float2)(i, -1); }").Kernel("k")
	p := upload(t, q, make([]float32, 11))
	require.NoError(t, k.Launch(q.Over(4), rt.BufferArg(p)))
	require.Equal(t, []float32{0, -1, 0, -1, 1, -1, 2, -1, 3, 0, 0}, download(t, q, p))
}

func TestMisalignedAccessesStayInside(t *testing.T) {
	q := openStrict(t)
	for access, size := range map[string]int{
		"*(global float4 *)p = 1":                       16,
		"((global float3 *)p)->z = 1":                   12,
		"vstore3((float3)1, 0, (global float *)p)":      12,
		"vstorea_half3((float3)1, 0, (global half *)p)": 6,
		"at[1] = vloada_half3(0, (global half *)p).z":   6,
		"at[1] = vload2(0, (global const uint *)p).y":   8,
	} {
		t.Run(access, func(t *testing.T) {
			k := load(t, "kernel void k(global uchar *p, global int *at) { p += at[0]; "+access+"; }").Kernel("k")
			for _, length := range []int{1 + size, size} {
				before := slices.Repeat([]byte{9}, 32)
				whole := upload(t, q, before)
				require.NoError(t, k.Launch(q.Over(1), rt.BufferArg(keep(whole.Sub(0, length))(t)), rt.BufferArg(upload(t, q, []int32{1, 0}))))
				after, err := rt.Download(q, whole)
				if err = errors.Join(err, q.Finish(t.Context())); length > size {
					require.NoError(t, err)
					require.Equal(t, before[length:], after[length:])
				} else {
					require.ErrorIs(t, err, rt.ErrOutOfBounds)
					require.Equal(t, before, after)
				}
			}
		})
	}
}

// Each array follows one of an odd size, and would be misaligned if its compiler chose so.
func TestVariablesAreAlignedForTheirCasts(t *testing.T) {
	q := openStrict(t)
	k := load(t, `constant uchar odd[3] = {1, 2, 3}, table[64] = {0, [32] = 5};
kernel void k(global uint *out, int i) {
	local uchar localOdd[3], tile[64];
	struct { uchar bytes[3]; } privateOdd = {{1, 2, 3}}, many[32] = {{{0}}};
	localOdd[i] = odd[i] + privateOdd.bytes[i];
	((local uint8 *)tile)[i] = ((constant uint8 *)table)[i];
	barrier(CLK_LOCAL_MEM_FENCE);
	((uint8 *)many)[i] = ((local uint8 *)tile)[i] + localOdd[i];
	out[0] = many[11 * i].bytes[0] + ((uint8 *)many)[i].s0 + sizeof(privateOdd);
	out[1] = ((ulong)table | (ulong)tile | (ulong)many) % 32;
}`).Kernel("k")
	out, one := upload(t, q, []uint32{0, 1}), int32(1)
	require.NoError(t, k.Launch(q.Over(1), rt.BufferArg(out), rt.ValueArg(&one)))
	require.Equal(t, []uint32{5 + 4 + 3, 0}, download(t, q, out))
}

func TestFunctionsThatNeedAlignment(t *testing.T) {
	q := openStrict(t)
	for _, c := range []struct {
		statement, function, verb string
		multiple                  int
		// isForeseen is set if a launch is refused when its arguments show the mistake.
		isForeseen bool
	}{
		{"atomic_add((global int *)(p + K), 7)", "atomic_add", "write", 4, true},
		{"atomic_inc(&((global tagged *)(p + K + 3))->count)", "atomic_inc", "write", 4, true},
		{"(void)modf((float4)1.5f, (global float4 *)(p + K))", "modf", "write", 16, true},
		{"COPY((global int4 *)(p + K), tile, 1)", "async_work_group_copy", "write", 16, false},
		{"COPY(tile, (global int4 *)(p + K), 1); p[0] = K == 16 ? tile[0].x + 1 : 9", "async_work_group_copy", "read", 16, false},
	} {
		for _, offset := range []string{"given", "at[0]"} {
			t.Run(offset+"/"+c.statement, func(t *testing.T) {
				k := load(t, `typedef struct __attribute__((packed)) { char tag; int count; } tagged;
#define COPY(to, from, n) local int4 tile[1]; tile[0] = 1; barrier(CLK_LOCAL_MEM_FENCE); \
	event_t copied = async_work_group_copy(to, from, n, 0); wait_group_events(1, &copied)
kernel void k(global uchar *p, global const int *at, int given) { `+c.statement+"; }", "-DK="+offset).Kernel("k")
				before := slices.Repeat([]byte{9}, 64)
				launch := func(at int32) ([]byte, error) {
					p := upload(t, q, before)
					refusal := k.Launch(q.Over(1).Group(1), rt.BufferArg(p), rt.BufferArg(upload(t, q, []int32{at})), rt.ValueArg(&at))
					after, fault := rt.Download(q, p)
					return after, errors.Join(refusal, fault)
				}
				after, err := launch(16)
				require.NoError(t, err)
				require.NotEqual(t, before, after)

				after, err = launch(18)
				require.Equal(t, before, after)
				var access *rt.AccessError
				require.ErrorAs(t, err, &access)
				require.Equal(t, c.isForeseen && offset == "given", errors.Is(err, rt.ErrArgument))
				require.Equal(t, []int{4, 2, 64}, []int{access.Line, access.Index % 4, access.Length})
				require.ErrorContains(t, err, fmt.Sprintf("%s at byte %d of p, but that address is not aligned to the %d bytes that %s needs",
					c.verb, access.Index, c.multiple, c.function))
			})
		}
	}
}
