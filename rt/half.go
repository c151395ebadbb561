package rt

import (
	"math"
	"strconv"
	"strings"
	"structs"

	"github.com/x448/float16"

	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// Half is an IEEE 754 number of 16 bits. It is a struct so that a conversion
// such as Half(1) cannot take a number for its bits.
type Half struct {
	_ structs.HostLayout
	// Binary16 is the encoding. It is exported so that encoding/binary and
	// encoding/gob can save and load a Half.
	Binary16 uint16
}

// NewHalf returns the Half nearest to f, with ties to even.
func NewHalf(f float32) Half { return Half{Binary16: float16.Fromfloat32(f).Bits()} }

// HalfFromBits returns the Half with that encoding.
func HalfFromBits(bits uint16) Half { return Half{Binary16: bits} }

// Float32 returns h's exact value.
func (h Half) Float32() float32 { return float16.Frombits(h.Binary16).Float32() }

// Bits returns h's encoding.
func (h Half) Bits() uint16 { return h.Binary16 }

// String returns h in decimal.
func (h Half) String() string { return strconv.FormatFloat(float64(h.Float32()), 'g', -1, 32) }

// MarshalJSON writes h as a number. JSON has none for an infinity or NaN, so those
// become the strings "+Inf", "-Inf" and "NaN".
func (h Half) MarshalJSON() ([]byte, error) {
	if !float16.Frombits(h.Binary16).IsFinite() {
		return strconv.AppendQuote(nil, h.String()), nil
	}
	return []byte(h.String()), nil
}

// UnmarshalJSON reads what MarshalJSON writes, and rounds any other number to the
// nearest Half. It leaves h as it is for null, and for the empty object that
// earlier releases wrote.
func (h *Half) UnmarshalJSON(data []byte) error {
	text := string(data)
	switch strings.Join(strings.Fields(text), "") {
	case "null", "{}":
		return nil
	case `"+Inf"`, `"-Inf"`, `"NaN"`:
		text = strings.Trim(text, `"`)
	}
	f, err := strconv.ParseFloat(text, 32)
	if err != nil {
		return errs.BadArgument("%s is no number for an rt.Half", data)
	}
	nearest := NewHalf(float32(f))
	if math.IsInf(float64(nearest.Float32()), 0) && !math.IsInf(f, 0) {
		return errs.BadArgument("%s is too large for an rt.Half", data)
	}
	*h = nearest
	return nil
}
