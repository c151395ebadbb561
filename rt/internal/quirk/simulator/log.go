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
	offset int64 // how much has been read
}

// read calls f with each message that was added since the last call.
func (l *logFile) read(f func(*message)) error {
	const rest = 1 << 62
	log := bufio.NewReader(io.NewSectionReader(l.file, l.offset, rest))
	var lines []string
	for {
		line, err := log.ReadString('\n')
		l.offset += int64(len(line))
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		line = strings.TrimLeft(line, "\x00") // where a launch on another queue wrote just before a Truncate
		// An empty line comes before each message. Those within one are indented.
		if (line == "\n" || err != nil) && len(lines) > 0 {
			f(parseMessage(lines))
			lines = lines[:0]
		}
		if err != nil {
			// Oclgrind writes on at its own offset, and the hole before that takes no room.
			return l.file.Truncate(0)
		}
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
}
