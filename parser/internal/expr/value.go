// Package expr evaluates the constant expressions of OpenCL C.
package expr

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/clbindgen/clbindgen/parser/internal/lex"
)

// Class is a sort of value.
type Class uint8

// The classes.
const (
	Signed Class = iota
	Unsigned
	Bool
	Float
	String
)

// Type is the type of a value. Size is in bytes.
type Type struct {
	Class Class
	Size  int
}

// The types that operators give.
var (
	Int   = Type{Signed, 4}
	SizeT = Type{Unsigned, 8}
	// Truth is the type of true and false.
	Truth = Type{Bool, 1}
)

// Value is a constant. Its Class says which field holds it.
type Value struct {
	Type
	Int   int64 // extended from Size bytes as Class says
	Float float64
	Text  string
}

// IsInt reports whether the value is an integer.
func (v Value) IsInt() bool { return v.Class <= Bool }

// Negative reports whether an integer is below zero.
func (v Value) Negative() bool { return v.Class == Signed && v.Int < 0 }

func (v Value) truth() bool { return v.Int != 0 || v.Float != 0 || v.Class == String }

// Convert returns a number as a cast to t leaves it.
func (v Value) Convert(t Type) Value {
	out := Value{Type: t}
	switch t.Class {
	case Bool:
		if v.truth() {
			out.Int = 1
		}
	case Float:
		switch out.Float = v.Float; v.Class {
		case Float:
		case Unsigned:
			out.Float = float64(uint64(v.Int))
		default:
			out.Float = float64(v.Int)
		}
		out.Float = round(out.Float, t.Size)
	default:
		n := v.Int
		if v.Class == Float {
			n = truncate(v.Float, t)
		}
		spare := 64 - 8*t.Size
		if out.Int = n << spare >> spare; t.Class == Unsigned {
			out.Int = int64(uint64(n) << spare >> spare)
		}
	}
	return out
}

// truncate saturates, because Go leaves a conversion out of range to the machine.
func truncate(f float64, t Type) int64 {
	bits := 8 * t.Size
	if t.Class == Signed {
		bits--
	}
	switch limit := math.Ldexp(1, bits); {
	case math.IsNaN(f), f <= 0 && t.Class == Unsigned:
		return 0
	case f >= limit:
		return int64(uint64(math.MaxUint64) >> (64 - bits))
	case f <= -limit:
		return -1 << bits
	case f > 0:
		return int64(uint64(f))
	}
	return int64(f)
}

// round rounds to the nearest floating-point number of a size.
func round(f float64, size int) float64 {
	switch size {
	case 4:
		return float64(float32(f))
	case 2:
		_, exp := math.Frexp(f)
		step := math.Ldexp(1, max(exp, -13)-11)
		if f = math.RoundToEven(f/step) * step; math.Abs(f) > 65504 {
			return math.Inf(int(math.Copysign(1, f)))
		}
	}
	return f
}

func (e *Evaluator) number(t lex.Token) Value {
	text := strings.ToLower(e.Set.Name(t.Sym))
	hex := strings.HasPrefix(text, "0x")
	var v Value
	var err error
	switch {
	case strings.Contains(text, "_"), strings.HasPrefix(text, "0o"):
		err = strconv.ErrSyntax
	case strings.Contains(text, "."), hex && strings.Contains(text, "p"), !hex && strings.Contains(text, "e"):
		v, err = e.float(text)
	default:
		v, err = e.integer(text)
	}
	if errors.Is(err, strconv.ErrRange) {
		lex.Fail(t.Pos, "number %s is too large", e.Set.Quote(t))
	}
	if err != nil || e.Scope == nil && !v.IsInt() {
		lex.Fail(t.Pos, "%s is not a valid number here", e.Set.Quote(t))
	}
	return v
}

func (e *Evaluator) float(text string) (Value, error) {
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

func (e *Evaluator) integer(text string) (Value, error) {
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

func (e *Evaluator) char(t lex.Token) Value {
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
	return e.int(int64(n))
}

// unquote returns the bytes that a string or character literal stands for.
func (e *Evaluator) unquote(t lex.Token) string {
	text := e.Set.Name(t.Sym)
	if e.unquoted += len(text); e.unquoted > maxUnquoted {
		lex.Fail(t.Pos, "constant expressions read more than the limit of %d MiB of strings", maxUnquoted>>20)
	}
	text = text[1 : len(text)-1]
	var out []byte
	for {
		plain, rest, found := strings.Cut(text, `\`)
		if out = append(out, plain...); !found || rest == "" {
			return string(out)
		}
		c := rest[0]
		digits, base, most := "0123456789abcdefABCDEF", 16, len(rest)
		switch text = rest[1:]; {
		case c == 'u':
			most = 4
		case c == 'U':
			most = 8
		case '0' <= c && c <= '7':
			text, digits, base, most = rest, "01234567", 8, 3
		case c != 'x':
			if i := strings.IndexByte("abefnrtv", c); i >= 0 {
				c = "\a\b\x1b\f\n\r\t\v"[i]
			}
			out = append(out, c)
			continue
		}
		head := text[:min(most, len(text))]
		n := len(head) - len(strings.TrimLeft(head, digits))
		code, err := strconv.ParseUint(text[:n], base, 31)
		switch text = text[n:]; {
		case err == nil && c|0x20 == 'u':
			out = utf8.AppendRune(out, rune(code))
		case err == nil && code <= math.MaxUint8:
			out = append(out, byte(code))
		default:
			lex.Fail(t.Pos, "invalid escape in %s", e.Set.Quote(t))
		}
	}
}
