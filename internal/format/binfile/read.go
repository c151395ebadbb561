package binfile

import (
	"errors"
	"os"
)

// Read checks and reads the file at path.
func Read(path string) (*File, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // Opening a pipe could block for ever.
		return nil, errors.New("not a regular file")
	case info.Size() > MaxSize:
		return nil, ErrTooLarge
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Decode(data)
}
