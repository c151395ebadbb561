package diskcache

import (
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"
	"time"
)

// A note is an entry of some bytes that are no program. Its file has their SHA-256, and then them.

const noteExtension = ".note"

// GetNote returns the note under a key, which is a SHA-256 in hexadecimal.
func (c Cache) GetNote(key string) ([]byte, error) {
	path := filepath.Join(c.Dir, key+noteExtension)
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > c.Limit { // Opening a pipe could block for ever.
		return nil, errors.New("the entry is no note")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if len(data) < sha256.Size || [sha256.Size]byte(data) != sha256.Sum256(data[sha256.Size:]) {
		return nil, errors.New("the entry is damaged")
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // A read-only cache still serves.
	return data[sha256.Size:], nil
}

// PutNote is [Cache.Put] for a note.
func (c Cache) PutNote(key string, note []byte) error {
	sum := sha256.Sum256(note)
	return c.put(key, noteExtension, func() ([]byte, error) { return append(sum[:], note...), nil })
}
