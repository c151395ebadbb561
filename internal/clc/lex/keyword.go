package lex

import "strings"

// CanonicalKeyword returns the one spelling by which package clc knows a keyword:
// "global" for __global, "const" for __const__, "__attribute" for __attribute__.
// Other identifiers are returned unchanged.
func CanonicalKeyword(word string) string {
	if !strings.HasPrefix(word, "__") {
		if word == "_Alignof" {
			return "__alignof"
		}
		return word
	}
	switch bare := strings.TrimSuffix(word[2:], "__"); bare {
	case "global", "local", "constant", "private", "generic", "kernel", "read_only", "write_only",
		"read_write", "const", "volatile", "restrict", "inline", "signed":
		return bare
	case "attribute", "typeof", "alignof", "asm":
		return word[:2+len(bare)]
	}
	return word
}

// SplitVector splits a name such as "float4" into its element and length. The
// length is 0 if the name is not that of a built-in vector.
func SplitVector(word string) (elem string, n int) {
	elem = strings.TrimRight(word, "0123456789")
	switch word[len(elem):] {
	case "2", "3", "4", "8":
		n = int(word[len(elem)] - '0')
	case "16":
		n = 16
	}
	switch elem {
	case "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double":
		return elem, n
	}
	return word, 0
}
