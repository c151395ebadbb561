package rt

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// Stream reads and writes a buffer's bytes like a file of fixed size. It is an
// [io.ReadWriteSeeker], [io.ReaderAt] and [io.WriterAt]. Each call is one
// blocking transfer, so put [bufio] around small ones.
//
// A read that returns an [AccessError] counts no bytes, since [io.ReadFull] would drop
// an error that came with them. Reading again gives the bytes.
type Stream struct {
	queue *Queue
	bytes *Buffer[byte]

	mu       sync.Mutex
	position int64
}

// streamChunk bounds the host memory that copying to or from a stream takes.
const streamChunk = 4 << 20

// Stream returns a stream at the start of b that transfers on q. It needs no
// closing, and works as long as both are open.
func (b *Buffer[T]) Stream(q *Queue) *Stream {
	return &Stream{queue: q, bytes: &Buffer[byte]{ref: b.buffer()}}
}

// Size returns the number of bytes in the buffer.
func (s *Stream) Size() int64 { return int64(s.orEmpty().bytes.Size()) }

func (s *Stream) orEmpty() *Stream {
	if s == nil {
		return new(Stream)
	}
	return s
}

// transfer moves as much of p as lies within the buffer.
func (s *Stream) transfer(dir direction, p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, errs.BadArgument("%s: negative offset %d", dir.bufferKind(), offset)
	}
	s = s.orEmpty()
	start := int(min(offset, s.Size()))
	n := min(len(p), s.bytes.Size()-start)
	if err := s.bytes.transfer(s.queue, dir, p[:n], start); err != nil {
		return 0, err
	}
	return n, nil
}

// ReadAt implements [io.ReaderAt].
func (s *Stream) ReadAt(p []byte, offset int64) (int, error) {
	n, err := s.transfer(toHost, p, offset)
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

// WriteAt implements [io.WriterAt]. At the end of the buffer it writes what
// fits, and fails with [io.ErrShortWrite].
func (s *Stream) WriteAt(p []byte, offset int64) (int, error) {
	n, err := s.transfer(toDevice, p, offset)
	if err == nil && n < len(p) {
		err = fmt.Errorf("%s: %w: it holds only %d bytes", command.WriteBuffer, io.ErrShortWrite, s.Size())
	}
	return n, err
}

// Read implements [io.Reader].
func (s *Stream) Read(p []byte) (int, error) {
	n, err := s.advance(s.ReadAt, p)
	if n > 0 {
		return n, nil // The next call reports the end.
	}
	return 0, err
}

// Write implements [io.Writer], with the limit of [Stream.WriteAt].
func (s *Stream) Write(p []byte) (int, error) { return s.advance(s.WriteAt, p) }

func (s *Stream) advance(transfer func([]byte, int64) (int, error), p []byte) (int, error) {
	s = s.orEmpty()
	s.mu.Lock()
	defer s.mu.Unlock()
	n, err := transfer(p, s.position)
	s.position += int64(n)
	return n, err
}

// Seek implements [io.Seeker]. It may pass the end of the buffer.
func (s *Stream) Seek(offset int64, whence int) (int64, error) {
	s = s.orEmpty()
	s.mu.Lock()
	defer s.mu.Unlock()
	from := [...]int64{io.SeekStart: 0, io.SeekCurrent: s.position, io.SeekEnd: s.Size()}
	if whence < 0 || whence >= len(from) {
		return 0, errs.BadArgument("seek: unknown whence %d", whence)
	}
	if offset < -from[whence] || offset > math.MaxInt64-from[whence] {
		return 0, errs.BadArgument("seek: %d bytes from %d is out of range", offset, from[whence])
	}
	s.position = from[whence] + offset
	return s.position, nil
}

// ReadFrom implements [io.ReaderFrom]. However little each of r's reads gives,
// it transfers 4 MiB at a time.
func (s *Stream) ReadFrom(r io.Reader) (written int64, err error) {
	err = copyInChunks(r, s.chunk(), func(p []byte) (int, error) {
		n, err := s.Write(p)
		written += int64(n)
		return n, err
	})
	return written, err
}

// WriteTo implements [io.WriterTo], 4 MiB at a time.
func (s *Stream) WriteTo(w io.Writer) (int64, error) {
	if w == nil {
		return 0, errs.BadArgument("the writer is nil")
	}
	return io.CopyBuffer(writerFunc(w.Write), struct{ io.Reader }{s}, make([]byte, s.chunk()))
}

func (s *Stream) chunk() int { return int(min(s.Size()+1, streamChunk)) }

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// copyInChunks gives write all that r has, also if r then fails.
func copyInChunks(r io.Reader, size int, write writerFunc) error {
	if r == nil {
		return errs.BadArgument("the reader is nil")
	}
	chunks := bufio.NewWriterSize(write, size)
	_, err := chunks.ReadFrom(r)
	if flushErr := chunks.Flush(); err == nil {
		return flushErr
	}
	return err
}

// UploadFrom returns a new buffer that holds the rest of r, which must be a
// whole number of elements. It takes 4 MiB of host memory, and for a moment
// twice the buffer's size on the device. Where the length is known,
// [Stream.ReadFrom] needs no second copy.
func UploadFrom[T any](q *Queue, r io.Reader, options ...MemOption) (_ *Buffer[T], err error) {
	defer errs.Annotate(&err, "upload from stream")
	// Refuse a bad queue, type or option before consuming anything.
	empty, err := NewBuffer[T](q, 0, options...)
	if err = errors.Join(err, empty.Close()); err != nil {
		return nil, err
	}
	var pieces []*Buffer[byte]
	var whole *Buffer[T]
	size := 0
	err = copyInChunks(r, streamChunk, func(p []byte) (int, error) {
		if _, err := q.Device().byteSize(size+len(p), 1); err != nil {
			return 0, err
		}
		piece, err := Upload(q, p)
		if err != nil {
			return 0, err
		}
		pieces, size = append(pieces, piece), size+len(p)
		return len(p), nil
	})
	if err == nil {
		whole, err = concatenate[T](q, pieces, size, options)
	}
	for _, piece := range pieces {
		err = errors.Join(err, piece.Close())
	}
	if err != nil {
		return nil, errors.Join(err, whole.Close())
	}
	return whole, nil
}

// concatenate may return a buffer for the caller to close along with an error.
func concatenate[T any](q *Queue, pieces []*Buffer[byte], size int, options []MemOption) (*Buffer[T], error) {
	if size%sizeOf[T]() != 0 {
		return nil, fmt.Errorf("%w: %d bytes are no whole number of %d-byte elements", io.ErrUnexpectedEOF, size, sizeOf[T]())
	}
	whole, err := NewBuffer[T](q, size/sizeOf[T](), forUpload(options)...)
	if err != nil {
		return nil, err
	}
	var done Event
	offset := 0
	for _, piece := range pieces {
		if err = CopyAt(q.Record(&done), &Buffer[byte]{ref: whole.ref}, offset, piece, 0, piece.Size()); err != nil {
			break
		}
		offset += piece.Size()
	}
	return whole, errors.Join(err, done.Wait(context.Background()), done.Close())
}
