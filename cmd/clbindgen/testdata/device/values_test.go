package device

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func sampleOverlay() (u Overlay) {
	u.SetWords([4]uint32{100, 200, 300, 400})
	return u
}

func sampleMessage() (m Message) {
	m.SetCount(0x11223344)
	m.SetBig(0x0102030405060708)
	return m
}

func TestValuesArriveIntact(t *testing.T) {
	q := open(t)
	word, longs := upload(t, q, uint32(0)), upload(t, q, int64(0), 0)
	require.NoError(t, LastWord(q.Over(1), word, sampleOverlay()))
	require.Equal(t, []uint32{400}, download(t, q, word))
	require.NoError(t, HideType(q.Over(1), word, sampleOverlay(), 5))
	require.Equal(t, []uint32{405}, download(t, q, word))
	require.NoError(t, ReadMessage(q.Over(1), longs, sampleMessage()))
	require.Equal(t, []int64{0x11223344, 0x0102030405060708}, download(t, q, longs))
}

func TestValuesWithVectorsOfThree(t *testing.T) {
	q := open(t)
	small := SmallVector{Vector: rt.Vec3[uint16]{Z: 5}}
	var wide WideVector
	wide.SetBytes([4]rt.Vec8[int8]{2: {0: 6}, 3: {7: 7}})
	out := upload(t, q, int64(0), 0)
	require.NoError(t, ReadVectors(q.Over(1), out, small, wide, 0))
	require.Equal(t, []int64{5, 7}, download(t, q, out))
	require.NoError(t, ReadVectors(q.Over(1), out, small, wide, 1))
	require.Equal(t, []int64{5, 6}, download(t, q, out))
}

func TestAdaptedKernelKeepsItsGroupAndLocalArray(t *testing.T) {
	q := open(t)
	info, err := ValuesProgram.Kernel("reverse_words").Info(q)
	require.NoError(t, err)
	require.Equal(t, [3]int{4, 1, 1}, info.RequiredGroup)

	var want []uint32
	for group := range uint32(256) {
		want = append(want, 400+group, 300+group, 200+group, 100+group)
	}
	out := upload(t, q, make([]uint32, len(want))...)
	require.NoError(t, ReverseWords(q.Over(len(want)), out, sampleOverlay()))
	require.Equal(t, want, download(t, q, out))
}

// The macro that makes the kernels is written out, but an option still changes one within it.
func TestValuesInKernelsFromMacros(t *testing.T) {
	q := open(t)
	extra, err := ValuesProgram.With("-DEXTRA=1")
	require.NoError(t, err)
	out := upload(t, q, uint32(0))
	require.NoError(t, MemberWord(q.Over(1).Using(extra), out, sampleOverlay()))
	require.Equal(t, []uint32{401}, download(t, q, out))
	require.NoError(t, MemberCount(q.Over(1).Using(extra), out, sampleMessage()))
	require.Equal(t, []uint32{0x11223345}, download(t, q, out))
	require.NoError(t, MemberPlain(q.Over(1).Using(extra), out, rt.Vec2[uint32]{Y: 7}))
	require.Equal(t, []uint32{8}, download(t, q, out))
}

func TestValueThatCannotBeAdapted(t *testing.T) {
	q := open(t)
	out := upload(t, q, uint32(1))
	require.NoError(t, Caller(q.Over(1), out))
	require.Equal(t, []uint32{7}, download(t, q, out))

	want := uint32(400)
	if err := Callee(q.Over(1), out, sampleOverlay(), 3); err != nil {
		require.ErrorIs(t, err, errors.ErrUnsupported)
		require.ErrorContains(t, err, "misreads a union")
		t.Log("refused:", err)
		want = 7
	}
	require.Equal(t, []uint32{want}, download(t, q, out))
}

// reload returns a program from its binary alone.
func reload(t *testing.T, q *rt.Queue, p *rt.Program) *rt.Program {
	t.Helper()
	file, err := p.Binary(t.Context(), q)
	require.NoError(t, err)
	loaded, err := rt.LoadBinaries(file)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, loaded.Close()) })
	return loaded
}

func TestValuesFromBinary(t *testing.T) {
	q := open(t)
	p := reload(t, q, ValuesProgram)
	u, m, out := sampleOverlay(), sampleMessage(), upload(t, q, uint32(0))
	require.NoError(t, p.Kernel("member_word").Launch(q.Over(1), rt.BufferArg(out), rt.ValueArg(&u)))
	require.Equal(t, []uint32{400}, download(t, q, out))
	require.NoError(t, p.Kernel("member_count").Launch(q.Over(1), rt.BufferArg(out), rt.ValueArg(&m)))
	require.Equal(t, []uint32{0x11223344}, download(t, q, out))
}
