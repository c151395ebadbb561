package rt_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(n)}).Read(data) // It never fails.
	return data
}

var awkwardReaders = map[string]func(io.Reader) io.Reader{
	"plain": func(r io.Reader) io.Reader { return struct{ io.Reader }{r} }, "one byte": iotest.OneByteReader,
	"half": iotest.HalfReader, "data with EOF": iotest.DataErrReader,
}

func TestStreamReads(t *testing.T) {
	q := open(t)
	for _, n := range []int{0, 1, 100} {
		require.NoError(t, iotest.TestReader(upload(t, q, noise(n)).Stream(q), noise(n)))
	}
	var out bytes.Buffer
	n, err := io.Copy(&out, upload(t, q, []uint16{0x6f47, 0x2121}).Stream(q))
	require.NoError(t, err)
	require.EqualValues(t, 4, n)
	require.Equal(t, "Go!!", out.String())
}

func TestStreamWrites(t *testing.T) {
	q := open(t)
	b := zeroed[uint32](t, q, 2)
	s := b.Stream(q)
	_, err := s.Seek(-7, io.SeekEnd)
	require.NoError(t, err)
	_, err = s.Write([]byte{1, 2})
	require.NoError(t, err)
	_, err = s.Write([]byte{3, 4})
	require.NoError(t, err)
	n, err := s.WriteAt([]byte{5, 6, 7}, 6)
	refused(t, err, io.ErrShortWrite, "only 8 bytes")
	require.Equal(t, 2, n)
	require.Equal(t, []uint32{0x03020100, 0x06050004}, download(t, q, b))

	_, err = s.Seek(math.MaxInt64, io.SeekStart)
	require.NoError(t, err)
	_, err = s.Read(make([]byte, 1))
	require.Equal(t, io.EOF, err)
	_, err = s.Write([]byte{1})
	require.ErrorIs(t, err, io.ErrShortWrite)
}

func TestStreamRefusals(t *testing.T) {
	q := open(t)
	b := zeroed[byte](t, q, 4)
	s := b.Stream(q)
	fault := func(_ int64, err error) error { return err }
	refused(t, fault(s.Seek(-1, io.SeekStart)), rt.ErrArgument, "out of range")
	refused(t, fault(s.Seek(math.MaxInt64, io.SeekEnd)), rt.ErrArgument, "out of range")
	refused(t, fault(s.Seek(0, 3)), rt.ErrArgument, "whence")
	refused(t, fault(s.ReadFrom(nil)), rt.ErrArgument, "nil")
	refused(t, fault(s.WriteTo(nil)), rt.ErrArgument, "nil")
	refused(t, fault(s.ReadFrom(strings.NewReader("12345"))), io.ErrShortWrite)
	_, err := s.ReadAt(nil, -1)
	refused(t, err, rt.ErrArgument, "negative")
	for _, empty := range []*rt.Stream{nil, new(rt.Stream), (*rt.Buffer[byte])(nil).Stream(q)} {
		refused(t, fault(empty.WriteTo(io.Discard)), rt.ErrArgument, "nil")
	}
	require.NoError(t, b.Close())
	refused(t, fault(s.WriteTo(io.Discard)), rt.ErrClosed)
}

func TestLoadingFromShortReads(t *testing.T) {
	q := open(t)
	for name, wrap := range awkwardReaders {
		for _, size := range []int{0, 1000, 4<<20 + 3} {
			data, b := noise(size), zeroed[byte](t, q, size)
			n, err := b.Stream(q).ReadFrom(wrap(bytes.NewReader(data)))
			require.NoError(t, err, name)
			require.EqualValues(t, size, n, name)
			require.True(t, bytes.Equal(data, download(t, q, b)), name)

			b, err = rt.UploadFrom[byte](q, wrap(bytes.NewReader(data)))
			require.NoError(t, err, name)
			require.True(t, bytes.Equal(data, download(t, q, b)), name)
			require.NoError(t, b.Close())
		}
	}
}

func TestLoadingFromBrokenStream(t *testing.T) {
	q := open(t)
	// A truncated archive fails with ErrUnexpectedEOF, which is not an end.
	for _, cause := range []error{errors.New("disk fell off"), io.ErrUnexpectedEOF} {
		broken := func() io.Reader { return io.MultiReader(strings.NewReader("ab"), iotest.ErrReader(cause)) }
		b := zeroed[byte](t, q, 3)
		n, err := b.Stream(q).ReadFrom(broken())
		require.ErrorIs(t, err, cause)
		require.EqualValues(t, 2, n)
		require.Equal(t, []byte("ab\x00"), download(t, q, b))
		_, err = rt.UploadFrom[byte](q, broken())
		require.ErrorIs(t, err, cause)
	}
	_, err := rt.UploadFrom[int32](q, strings.NewReader("12345"))
	refused(t, err, io.ErrUnexpectedEOF, "5 bytes", "4-byte elements")
	unread := strings.NewReader("12345678")
	_, err = rt.UploadFrom[int](q, unread)
	refused(t, err, rt.ErrArgument, "platform")
	require.Equal(t, 8, unread.Len())
}

func TestLoadingTakesBoundedMemory(t *testing.T) {
	const size = 48 << 20
	q := open(t)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	b, err := rt.UploadFrom[uint64](q, io.LimitReader(rand.NewChaCha8([32]byte{}), size))
	require.NoError(t, err)
	closeLater(t, b)
	n, err := b.Stream(q).WriteTo(io.Discard)
	require.NoError(t, err)
	runtime.ReadMemStats(&after)
	require.EqualValues(t, size, n)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(10<<20))
}
