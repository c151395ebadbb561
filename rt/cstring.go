package rt

import (
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// SetCString stores the bytes of s in an array of char or uchar, and fills the rest with
// zeros. If s holds a NUL, or leaves no room for the one that ends it, SetCString
// changes nothing and returns an error that matches [ErrArgument].
func SetCString[C ~int8 | ~uint8](chars []C, s string) error {
	if at := strings.IndexByte(s, 0); at >= 0 {
		return errs.BadArgument("the string has a NUL at byte %d, which would end it there", at)
	}
	if len(s) >= len(chars) {
		return errs.BadArgument("a string of %d bytes and its final NUL do not fit in %d chars", len(s), len(chars))
	}
	clear(chars[copy(bytesOf(chars), s):])
	return nil
}

// GoString returns the text in an array of char or uchar: up to its first NUL or, if it
// has none, all of it.
func GoString[C ~int8 | ~uint8](chars []C) string {
	if end := slices.Index(chars, 0); end >= 0 {
		chars = chars[:end]
	}
	return string(bytesOf(chars))
}
