package emit

import (
	"go/constant"
	"path"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dave/jennifer/jen"
)

// lineWidth is where lists start to take a line for each element.
const lineWidth = 100

func rt(name string) *jen.Statement { return jen.Qual(rtPath, name) }

// compactText returns code that takes one line as text with no blanks. It serves
// to compare and to measure pieces of code, which jennifer keeps opaque.
func compactText(code jen.Code) string { return compactTexts([]jen.Code{code})[0] }

// compactTexts is compactText for several pieces. It is much faster than a call for each.
func compactTexts(codes []jen.Code) []string {
	f := jen.NewFile("p")
	f.NoFormat = true
	for _, importPath := range []string{rtPath, specPath} {
		f.ImportName(importPath, path.Base(importPath))
	}
	for _, code := range codes {
		f.Add(code)
	}
	lines := strings.Split(strings.ReplaceAll(f.GoString(), " ", ""), "\n")
	return lines[len(lines)-len(codes):]
}

// wrappedList returns items in parentheses: on one line if they fit after the
// columns that are used already, and else one to a line.
func wrappedList(used int, items []jen.Code) *jen.Statement {
	// Items take at least three columns each, so any more would not fit.
	for _, text := range compactTexts(items[:min(len(items), lineWidth/3+1)]) {
		used += len(text) + strings.Count(text, ",") + len(", ")
	}
	return jen.Custom(jen.Options{Open: "(", Close: ")", Separator: ",", Multi: used > lineWidth}, items...)
}

// multilineValues returns the braces of a composite literal, with an element to a line.
func multilineValues(elements ...jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, elements...)
}

// keyed returns a field of a composite literal. Unlike jen.Dict, it leaves the
// order of the fields to the caller.
func keyed(key string, value jen.Code) *jen.Statement { return jen.Id(key).Op(":").Add(value) }

// literal returns one token that jen.Lit cannot write: a raw string, a number in
// hexadecimal, or an untyped number beyond the range of an int.
func literal(text string) *jen.Statement { return jen.Id(text) }

// constantText spells a number or a string as an untyped Go constant.
func constantText(v constant.Value) string {
	switch v.Kind() {
	case constant.String:
		return strconv.Quote(constant.StringVal(v))
	case constant.Float:
		f, _ := constant.Float64Val(v)
		text := strconv.FormatFloat(f, 'g', -1, 64)
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return text
	}
	return v.ExactString()
}

// maxOperands keeps a concatenation well within what Go's tools nest and fold.
const maxOperands = 2000

// concat joins strings with +.
func concat(operands []jen.Code) *jen.Statement {
	if len(operands) == 0 {
		return jen.Lit("")
	}
	return jen.Custom(jen.Options{Separator: "+"}, operands...)
}

// appendText appends the operands of a concatenation that gives text. They are
// raw strings, so that the text reads as it was written, except for the
// characters that a raw string cannot hold safely.
func (f file) appendText(operands []jen.Code, text string) []jen.Code {
	for text != "" {
		if len(operands) >= maxOperands {
			return append(operands, jen.Lit(text))
		}
		n := rawPrefix(text)
		if n > 0 {
			operands = append(operands, f.verbatim.rawString(text[:n]))
		} else {
			n = quotedPrefix(text)
			operands = append(operands, jen.Lit(text[:n]))
		}
		text = text[n:]
	}
	return operands
}

// rawPrefix returns how many bytes at the start of text can go in a raw string.
func rawPrefix(text string) int {
	for i, r := range text {
		isPlain := ' ' <= r && r <= '~' && r != '`'
		if !isPlain && needsQuoting(text[i:]) {
			return i
		}
	}
	return len(text)
}

// quotedPrefix returns how many bytes at the start of text cannot.
func quotedPrefix(text string) int {
	for i := range text {
		if !needsQuoting(text[i:]) {
			return i
		}
	}
	return len(text)
}

// needsQuoting reports whether the character that starts text must stay out of a raw string.
func needsQuoting(text string) bool {
	r, size := utf8.DecodeRuneInString(text)
	isInvalid := r == utf8.RuneError && size == 1
	// go generate goes by lines, and would run one from inside a string.
	startsDirective := strings.HasPrefix(text, "\n//go:")
	return r == '`' || isInvalid || isInvisible(r) || startsDirective
}
