package guard

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/launchexpr"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// Facts returns the proof as the runtime needs it, without its place.
func (p *Proof) Facts() reading.Guard {
	var words []string
	for _, r := range p.Requires {
		words = append(appendPostfix(words, r.X), strconv.FormatInt(r.Low, 10), strconv.FormatInt(r.High, 10), reading.Within)
	}
	for _, size := range p.Size {
		words = appendPostfix(words, size)
	}
	return reading.Guard{Size: strings.Join(words, " "), MaxID: p.MaxID, MaxGroupID: p.MaxGroupID, Strided: p.Strided, Idle: p.Idle, Loose: p.Loose}
}

// appendPostfix appends the words of an expression that the prover has built.
func appendPostfix(words []string, e launchexpr.Expr) []string {
	switch e := e.(type) {
	case *launchexpr.Arg:
		return append(words, reading.Operand{Param: e.Param, Offset: e.ByteOffset, Bits: e.Bits, Signed: e.Signed}.String())
	case *launchexpr.ImageSize:
		return append(words, reading.Operand{Param: e.Param, ImageQuery: e.Func}.String())
	case *launchexpr.Unary:
		return append(appendPostfix(append(words, "0"), e.X), "-")
	case *launchexpr.Binary:
		return append(appendPostfix(appendPostfix(words, e.X), e.Y), e.Op.String())
	case *launchexpr.MinMax:
		return append(appendPostfix(appendPostfix(words, e.Args[0]), e.Args[1]), e.Func)
	}
	return append(words, fmt.Sprint(e.Info().Value))
}
