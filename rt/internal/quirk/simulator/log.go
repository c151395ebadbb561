package simulator

import (
	"bufio"
	"errors"
	"io"
	"os"
	"strings"
)

// logFile is the file that Oclgrind writes to. It flushes each message.
type logFile struct {
	file   *os.File
	offset int64 // where the messages that have been read end
	size   int64 // at the last call of readSoFar
}

// read calls f with each message that was added since the last call, and empties the file.
func (l *logFile) read(f func(*message)) error {
	const all = 1 << 62
	if err := l.readUpTo(all, true, f); err != nil {
		return err
	}
	// Oclgrind writes on at its own offset, and the hole before that takes no room.
	return l.file.Truncate(0)
}

// readSoFar is read for a file that a kernel may be adding to. It leaves the last message for
// later, unless the file has stopped growing.
func (l *logFile) readSoFar(f func(*message)) error {
	info, err := l.file.Stat()
	if err != nil || info.Size() <= l.offset {
		return err
	}
	isSettled := info.Size() == l.size
	l.size = info.Size()
	return l.readUpTo(l.size, isSettled, f)
}

// readUpTo calls f with the messages before an offset. The last counts only if it is whole.
func (l *logFile) readUpTo(end int64, lastIsWhole bool, f func(*message)) error {
	log := bufio.NewReader(io.NewSectionReader(l.file, l.offset, end-l.offset))
	var lines []string
	for at := l.offset; ; {
		line, err := log.ReadString('\n')
		at += int64(len(line))
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		line = strings.TrimLeft(line, "\x00") // where a launch on another queue wrote just before a Truncate
		// An empty line comes before each message. Those within one are indented.
		if line == "\n" || err != nil && lastIsWhole {
			if len(lines) > 0 {
				f(parseMessage(lines))
			}
			lines, l.offset = lines[:0], at
		}
		if err != nil {
			return nil
		}
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
}
