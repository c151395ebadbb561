package rt_test

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func TestHalf(t *testing.T) {
	require.Equal(t, uint16(0x3c00), rt.NewHalf(1).Bits())
	require.Equal(t, uint16(0x6800), rt.NewHalf(2049).Bits(), "ties go to even")
	require.Equal(t, float32(65504), rt.HalfFromBits(0x7bff).Float32())
	require.Equal(t, "-0.5", rt.NewHalf(-0.5).String())
}

type quantized struct {
	Scale  rt.Half
	Offset rt.Vec2[rt.Half]
}

func TestEveryHalfIsSavedAndLoaded(t *testing.T) {
	want := make([]quantized, 1<<16)
	for bits := range want {
		want[bits] = quantized{rt.HalfFromBits(uint16(bits)), rt.Vec2[rt.Half]{Y: rt.NewHalf(1.5)}}
	}
	var file bytes.Buffer
	got := make([]quantized, len(want))
	require.NoError(t, binary.Write(&file, binary.LittleEndian, want))
	require.Equal(t, []byte{1, 0, 0, 0, 0, 0x3e}, file.Bytes()[6:12])
	require.NoError(t, binary.Read(&file, binary.LittleEndian, got))
	require.True(t, slices.Equal(want, got), "binary")

	got = nil
	require.NoError(t, gob.NewEncoder(&file).Encode(want))
	require.NoError(t, gob.NewDecoder(&file).Decode(&got))
	require.True(t, slices.Equal(want, got), "gob")

	got = nil
	require.NoError(t, json.NewEncoder(&file).Encode(want))
	require.NoError(t, json.NewDecoder(&file).Decode(&got))
	require.True(t, slices.EqualFunc(want, got, func(a, b quantized) bool {
		return a == b || a.Scale.String() == "NaN" && b.Scale.String() == "NaN"
	}), "JSON")
}

func TestHalfInJSON(t *testing.T) {
	text, err := json.Marshal([]rt.Half{rt.NewHalf(-1.5), rt.HalfFromBits(0x7c00)})
	require.NoError(t, err)
	require.Equal(t, `[-1.5,"+Inf"]`, string(text))

	var got []rt.Half
	require.NoError(t, json.Unmarshal([]byte(`[0.1, { }, null]`), &got))
	require.Equal(t, []rt.Half{rt.NewHalf(0.1), {}, {}}, got)
	for _, bad := range []string{`[1e6]`, `["1"]`, `[true]`, `[{"Bits": 1}]`} {
		require.ErrorIs(t, json.Unmarshal([]byte(bad), &got), rt.ErrArgument, bad)
	}
}
