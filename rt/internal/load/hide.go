package load

import (
	"bytes"
	"strings"
)

// hidePath overwrites a path wherever a binary has it, with one of the same length, so that no
// offset changes. LLVM's bitcode holds a path twice: as bytes, and as characters of 7 or 8 bits
// that start at any bit.
func hidePath(code []byte, path string) {
	neutral := "/" + strings.Repeat("x", len(path)-1)
	for _, width := range []int{7, 8} {
		for start := range 8 {
			old, mask := packBits(path, width, start)
			replacement, _ := packBits(neutral, width, start)
			replaceBits(code, old, replacement, mask)
		}
	}
}

// packBits returns the low bits of each byte of a text, end to end, from a bit of the first byte
// on. The mask has the bits that they fill.
func packBits(text string, width, start int) (packed, mask []byte) {
	size := (start + len(text)*width + 7) / 8
	packed, mask = make([]byte, size), make([]byte, size)
	for i := range len(text) * width {
		at, bit := start+i, text[i/width]>>(i%width)&1
		packed[at/8] |= bit << (at % 8)
		mask[at/8] |= 1 << (at % 8)
	}
	return packed, mask
}

// replaceBits takes results of packBits, of which only the first and last bytes are partly filled.
func replaceBits(code, old, replacement, mask []byte) {
	last := len(old) - 1
	for len(code) > last {
		at := bytes.Index(code[1:len(code)-1], old[1:last])
		if at < 0 {
			return
		}
		if found := code[at:]; found[0]&mask[0] == old[0] && found[last]&mask[last] == old[last] {
			for i := range replacement {
				found[i] = found[i]&^mask[i] | replacement[i]
			}
		}
		code = code[at+1:]
	}
}
