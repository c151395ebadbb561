package expr

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

const (
	maxString       = 1 << 20
	maxLiteralBytes = 64 << 20 // bytes of literals that one Evaluator reads
)

func (e *Evaluator) numberLiteral(t lex.Token) Value {
	text := strings.ToLower(e.Set.Spelling(t.Sym))
	hex := strings.HasPrefix(text, "0x")
	var v Value
	var err error
	switch {
	case strings.Contains(text, "_"), strings.HasPrefix(text, "0o"):
		err = strconv.ErrSyntax
	case strings.Contains(text, "."), hex && strings.Contains(text, "p"), !hex && strings.Contains(text, "e"):
		v, err = e.floatLiteral(text)
	default:
		v, err = e.integerLiteral(text)
	}
	if errors.Is(err, strconv.ErrRange) {
		lex.Fail(t.Pos, "number %s is too large", e.Set.Quote(t))
	}
	if err != nil || e.Scope == nil && !v.IsInt() {
		lex.Fail(t.Pos, "%s is not a valid number here", e.Set.Quote(t))
	}
	return v
}

func (e *Evaluator) floatLiteral(text string) (Value, error) {
	size := 8
	switch text[len(text)-1] {
	case 'f':
		size, text = 4, text[:len(text)-1]
	case 'h':
		size, text = 2, text[:len(text)-1]
	default:
		if e.SinglePrecision {
			size = 4
		}
	}
	bits := 64
	if size == 4 {
		bits = 32
	}
	f, err := strconv.ParseFloat(text, bits)
	return Value{Type: Type{Float, size}, Float: round(f, size)}, err
}

func (e *Evaluator) integerLiteral(text string) (Value, error) {
	digits := strings.TrimRight(text, "ul")
	suffix := text[len(digits):]
	n, err := strconv.ParseUint(digits, 0, 64)
	if len(suffix) > 3 || strings.Count(suffix, "u") > 1 || suffix == "lul" || suffix == "lll" {
		err = strconv.ErrSyntax
	}
	unsigned := strings.Contains(suffix, "u")
	short := e.Scope != nil && !strings.Contains(suffix, "l")
	t := SizeT
	switch {
	case short && !unsigned && n <= math.MaxInt32:
		t = Int
	case short && (unsigned || digits[0] == '0') && n <= math.MaxUint32:
		t = Type{Unsigned, 4}
	case !unsigned && n <= math.MaxInt64:
		t = Type{Signed, 8}
	}
	return Value{Type: t, Int: int64(n)}, err
}

func (e *Evaluator) charLiteral(t lex.Token) Value {
	text := e.unquote(t)
	if text == "" {
		lex.Fail(t.Pos, "empty character constant")
	}
	n := int32(int8(text[0]))
	if len(text) > 1 {
		n = 0
		for i := range len(text) {
			n = n<<8 | int32(text[i])
		}
	}
	return e.intValue(int64(n))
}

// wideCharLiteral returns the value of L'x'. Its type is taken to be int, as it is
// for SPIR, x86 and NVIDIA devices.
func (e *Evaluator) wideCharLiteral(t lex.Token) Value {
	text := e.literalBody(t)
	if text == "" {
		lex.Fail(t.Pos, "empty character constant")
	}
	code, length := utf8.DecodeRuneInString(text)
	if code == utf8.RuneError && length == 1 {
		lex.Fail(t.Pos, "%s is not valid UTF-8", e.Set.Quote(t))
	}
	if code == '\\' {
		esc, ok := parseEscape(text[1:])
		code, length = rune(esc.code), 1+esc.length
		if !ok || esc.universal && !utf8.ValidRune(code) {
			lex.Fail(t.Pos, "invalid escape in %s", e.Set.Quote(t))
		}
	}
	if length < len(text) {
		lex.Fail(t.Pos, "wide character constant %s has more than one character", e.Set.Quote(t))
	}
	return e.intValue(int64(code))
}

// refuseUnicodeChar fails if u'x', U'x' or u8'x' comes next. They belong to later
// versions of C, and OpenCL compilers refuse them too.
func (e *Evaluator) refuseUnicodeChar() {
	if e.Peek(1).Kind != lex.Char {
		return
	}
	t := e.Peek(0)
	switch prefix := e.Set.Spelling(t.Sym); prefix {
	case "u", "U", "u8":
		lex.Fail(t.Pos, "OpenCL C has no character constants with the prefix %s; use L or a number", prefix)
	}
}

// stringLiteral reads a string literal, joined with those that follow it.
func (e *Evaluator) stringLiteral(first lex.Token) Value {
	var b strings.Builder
	b.WriteString(e.unquote(first))
	for e.Peek(0).Kind == lex.String && b.Len() <= maxString {
		b.WriteString(e.unquote(e.Next()))
	}
	if b.Len() > maxString {
		lex.Fail(first.Pos, "string is longer than the limit of %d MiB", maxString>>20)
	}
	return Value{Type: Type{String, b.Len() + 1}, Text: b.String()}
}

// unquote returns the bytes that a string or character literal stands for.
func (e *Evaluator) unquote(t lex.Token) string {
	var out []byte
	for text := e.literalBody(t); ; {
		plain, rest, _ := strings.Cut(text, `\`)
		out = append(out, plain...)
		if rest == "" {
			return string(out)
		}
		esc, ok := parseEscape(rest)
		switch {
		case ok && esc.universal && esc.code <= math.MaxInt32:
			out = utf8.AppendRune(out, rune(esc.code))
		case ok && esc.code <= math.MaxUint8:
			out = append(out, byte(esc.code))
		default:
			lex.Fail(t.Pos, "invalid escape in %s", e.Set.Quote(t))
		}
		text = rest[esc.length:]
	}
}

// literalBody returns the text between the quotes of a literal, and counts it
// against the limit on literals.
func (e *Evaluator) literalBody(t lex.Token) string {
	text := e.Set.Spelling(t.Sym)
	e.literalBytes += len(text)
	if e.literalBytes > maxLiteralBytes {
		lex.Fail(t.Pos, "constant expressions read more than the limit of %d MiB of strings", maxLiteralBytes>>20)
	}
	text = strings.TrimPrefix(text, "L")
	return text[1 : len(text)-1]
}

// escape is an escape sequence in a literal.
type escape struct {
	code      uint64
	length    int  // in bytes, without the backslash
	universal bool // it is \u or \U, so code is a Unicode code point
}

// parseEscape reads the escape sequence at the start of text, which follows a
// backslash and is not empty.
func parseEscape(text string) (esc escape, ok bool) {
	c := text[0]
	start, digits, base, maxDigits := 1, "0123456789abcdefABCDEF", 16, len(text)
	switch {
	case c == 'u':
		maxDigits = 4
	case c == 'U':
		maxDigits = 8
	case '0' <= c && c <= '7':
		start, digits, base, maxDigits = 0, "01234567", 8, 3
	case c != 'x':
		if i := strings.IndexByte("abefnrtv", c); i >= 0 {
			c = "\a\b\x1b\f\n\r\t\v"[i]
		}
		return escape{code: uint64(c), length: 1}, true
	}
	window := text[start:min(start+maxDigits, len(text))]
	n := len(window) - len(strings.TrimLeft(window, digits))
	code, err := strconv.ParseUint(window[:n], base, 32)
	return escape{code: code, length: start + n, universal: c == 'u' || c == 'U'}, err == nil
}
