package variation

import (
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

func wordSet(words string) map[string]bool {
	s := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	return s
}

// keywords holds the words that may come before a parenthesis or semicolon without
// being a call.
var keywords = wordSet(`if else for while do switch case return break continue sizeof vec_step
typeof __typeof __alignof _Alignas _Static_assert _Generic _Pragma __attribute __extension__
void bool char uchar short ushort int uint long ulong half float double signed unsigned size_t
const volatile restrict global constant private generic`)

func isKeyword(word string) bool {
	if keywords[word] {
		return true
	}
	_, lanes := lex.SplitVector(word)
	return lanes > 0
}

// IsLibraryFunction reports whether OpenCL C may have a built-in function of a
// name. The text of a snapshot depends on it, and stored binaries hold a hash of
// that text, so its answers must never change.
func IsLibraryFunction(word string) bool { return isPerItemFunction(word) || isGroupWord(word) }

func isPerItemFunction(word string) bool { return builtin.Classify(word) == builtin.PerItem }

// isGroupWord reports whether a keyword or a built-in function involves the
// work-item's ids or group, or could do anything. It counts even where it is not
// called, because a macro may call it.
func isGroupWord(word string) bool {
	return word == "local" || word == "asm" || word == "__asm" || builtin.Classify(word) == builtin.InvolvesGroup
}

// isGroupAttribute reports whether an identifier is an attribute that may ask for
// local memory, or that calls a function. The names that could also be ordinary
// identifiers count only within __attribute__((...)).
func isGroupAttribute(word string, inAttribute bool) bool {
	switch strings.Trim(word, "_") {
	case "opencl_local":
		return true
	case "address_space", "cleanup":
		return inAttribute
	}
	return false
}
