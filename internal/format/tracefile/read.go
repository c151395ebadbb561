package tracefile

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// ErrBrokenOff is the error of [Read] for a trace that is cut short or damaged. The spans
// before that place have been read.
var ErrBrokenOff = errors.New("the trace breaks off")

var errNoTrace = errors.New("not a trace that CLBINDGEN_TRACE has written")

// Read calls visit for each span of a file, in the file's order. A row of a track counts as
// a track. It keeps only the tracks in memory.
func Read(r io.Reader, visit func(*Track, Span)) error {
	text := bufio.NewReader(r)
	const byteOrderMark = "\uFEFF"
	start, err := text.Peek(len(byteOrderMark))
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if string(start) == byteOrderMark {
		_, _ = text.Discard(len(start)) // They are in the buffer.
	}
	decoder := json.NewDecoder(text)
	if err := readHeader(decoder); err != nil {
		return err
	}

	tracks := map[int]*Track{}
	for count := 0; ; {
		var e event
		if ended, err := readEvent(decoder, &e); ended {
			return nil
		} else if err != nil {
			return fmt.Errorf("%w after span %d: %w", ErrBrokenOff, count, err)
		}
		switch {
		case e.Phase == metadataPhase && e.Name == trackName:
			name := strings.TrimSuffix(e.Args.Name, nameSeparator+e.Args.Device)
			tracks[e.Thread] = &Track{Name: name, Device: e.Args.Device}
		case e.Phase == spanPhase && tracks[e.Thread] == nil:
			return fmt.Errorf("%w after span %d: thread %d has no name", ErrBrokenOff, count, e.Thread)
		case e.Phase == spanPhase:
			visit(tracks[e.Thread], Span{e.Kind, e.Name, fromMicroseconds(e.Start), fromMicroseconds(e.Duration), e.Args.Details})
			count++
		}
	}
}

func readHeader(decoder *json.Decoder) error {
	if token, err := decoder.Token(); err != nil || token != json.Delim('[') {
		return errNoTrace
	}
	var header event
	if err := decoder.Decode(&header); err != nil || header.Name != headerName {
		return errNoTrace
	}
	if header.Args.Version != version {
		return fmt.Errorf("the trace has version %d, but this clbindgen reads version %d; use the one that the program was built with",
			header.Args.Version, version)
	}
	return nil
}

// readEvent reads the next element of the array, or its end.
func readEvent(decoder *json.Decoder, e *event) (ended bool, err error) {
	if decoder.More() {
		err = decoder.Decode(e)
	} else if _, err = decoder.Token(); err == nil {
		return true, nil
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return false, err
}
