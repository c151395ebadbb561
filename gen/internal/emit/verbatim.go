package emit

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"
)

// Most of a bindings file is data, which gofmt is slow to print because it measures
// each level of a literal anew. So text that is already formatted is kept out of the
// file until gofmt has run, and a short raw string holds its place.

// placeholderStart begins a placeholder. Its control character is nowhere else in
// generated code, because comments drop those and strings escape them.
const placeholderStart = "`\x01"

// verbatim holds the texts that placeholders stand for. Each is the elements of a
// list, which get a line each, or else one raw string.
type verbatim struct{ texts [][]string }

func (v *verbatim) placeholder(elements []string, ending string) *jen.Statement {
	v.texts = append(v.texts, elements)
	return literal(placeholderStart + strconv.Itoa(len(v.texts)-1) + ending + "`")
}

// rawString returns text as a raw string, which must be able to hold it.
func (v *verbatim) rawString(text string) *jen.Statement {
	if !strings.Contains(text, "\n") {
		return literal("`" + text + "`")
	}
	// gofmt lays out the code around a string by whether it has a line break.
	return v.placeholder([]string{"`" + text + "`"}, "\n")
}

// multilineValues is like the function of that name, for one or more elements that
// are formatted already and take one line each.
func (v *verbatim) multilineValues(elements []string) *jen.Statement {
	return multilineValues(v.placeholder(elements, ""))
}

// restore replaces the placeholders in formatted code with their texts.
func (v *verbatim) restore(code []byte) []byte {
	size := len(code)
	for _, elements := range v.texts {
		for _, text := range elements {
			size += len(text) + len(",\n\t\t\t")
		}
	}
	out := make([]byte, 0, size)
	for {
		before, rest, found := bytes.Cut(code, []byte(placeholderStart))
		out = append(out, before...)
		if !found {
			return out
		}
		number, rest, _ := bytes.Cut(rest, []byte("`"))
		n, _ := strconv.Atoi(string(bytes.TrimSpace(number)))
		indentation := before[bytes.LastIndexByte(before, '\n')+1:]
		for i, text := range v.texts[n] {
			if i > 0 {
				out = append(append(out, ",\n"...), indentation...)
			}
			out = append(out, text...)
		}
		code = rest
	}
}
