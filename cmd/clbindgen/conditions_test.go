package main

import (
	"bytes"
	"fmt"
	"go/constant"
	"go/token"
	"math"
	"math/rand/v2"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/launchrule"
	"github.com/clbindgen/clbindgen/internal/rthook"
	"github.com/clbindgen/clbindgen/rt/source"
)

// conditionParams lists the parameters of each random condition's kernel, with their extremes.
var conditionParams = []struct {
	name   string
	lo, hi constant.Value
}{
	{"c", constant.MakeInt64(math.MinInt8), constant.MakeInt64(math.MaxInt8)},
	{"i", constant.MakeInt64(math.MinInt32), constant.MakeInt64(math.MaxInt32)},
	{"u", constant.MakeInt64(0), constant.MakeInt64(math.MaxUint32)},
	{"l", constant.MakeInt64(math.MinInt64), constant.MakeInt64(math.MaxInt64)},
	{"ul", constant.MakeInt64(0), constant.MakeUint64(math.MaxUint64)},
}

// A formula is an expression with its exact value for each set of arguments.
// The value is unknown after a division by zero or a shift out of range.
type formula struct {
	text   string
	values []constant.Value
}

type formulas struct {
	*rand.Rand
	params []formula
}

func combine(x formula, text string, y formula, f func(x, y constant.Value) constant.Value) formula {
	out := formula{text: fmt.Sprintf(text, x.text, y.text)}
	for i := range x.values {
		out.values = append(out.values, f(x.values[i], y.values[i]))
	}
	return out
}

func known(x, y constant.Value) bool {
	return x.Kind() != constant.Unknown && y.Kind() != constant.Unknown
}

// integer returns a formula that is not constant.
func (f *formulas) integer(depth int) formula {
	if depth == 0 {
		return pick(f.Rand, f.params...)
	}
	x, y := f.integer(depth-1), f.integer(f.IntN(depth))
	if f.IntN(3) == 0 {
		n := pick[int64](f.Rand, 1, 2, 7, 31, 62)
		y = combine(x, "%.0s%.0s"+fmt.Sprint(n), x, func(_, _ constant.Value) constant.Value { return constant.MakeInt64(n) })
	}
	if f.IntN(2) == 0 {
		x, y = y, x
	}
	switch f.IntN(8) {
	case 0:
		return combine(x, "(-%s + ^%s)", y, func(x, y constant.Value) constant.Value {
			return constant.BinaryOp(constant.UnaryOp(token.SUB, x, 0), token.ADD, constant.UnaryOp(token.XOR, y, 0))
		})
	case 1:
		return combine(x, "min(%s, %s)", y, func(x, y constant.Value) constant.Value {
			if x.Kind() == constant.Unknown || constant.Compare(x, token.LSS, y) {
				return x
			}
			return y
		})
	}
	op := pick(f.Rand, token.ADD, token.SUB, token.MUL, token.QUO, token.REM, token.SHL, token.SHR, token.AND, token.OR, token.XOR, token.AND_NOT)
	return combine(x, "(%s "+escapePercent(op)+" %s)", y, func(x, y constant.Value) constant.Value { return evaluate(x, op, y) })
}

func escapePercent(op token.Token) string {
	if op == token.REM {
		return "%%"
	}
	return op.String()
}

func evaluate(x constant.Value, op token.Token, y constant.Value) constant.Value {
	switch {
	case !known(x, y) || (op == token.QUO || op == token.REM) && constant.Sign(y) == 0:
		return constant.MakeUnknown()
	case op == token.SHL || op == token.SHR:
		if n, ok := constant.Uint64Val(y); ok && constant.Sign(y) >= 0 && n <= 62 {
			return constant.Shift(x, op, uint(n))
		}
		return constant.MakeUnknown()
	case op == token.QUO:
		op = token.QUO_ASSIGN // integer division
	}
	return constant.BinaryOp(x, op, y)
}

func (f *formulas) condition(depth int) formula {
	if depth > 0 {
		op := pick(f.Rand, token.LAND, token.LOR)
		return combine(f.condition(depth-1), "(%s "+op.String()+" !%s)", f.condition(depth-1), func(x, y constant.Value) constant.Value {
			if x.Kind() == constant.Unknown || constant.BoolVal(x) == (op == token.LOR) {
				return x
			}
			return constant.UnaryOp(token.NOT, y, 0)
		})
	}
	op := pick(f.Rand, token.LSS, token.LEQ, token.GTR, token.GEQ, token.EQL, token.NEQ)
	return combine(f.integer(f.IntN(4)), "(%s "+op.String()+" %s)", f.integer(f.IntN(2)), func(x, y constant.Value) constant.Value {
		if !known(x, y) {
			return constant.MakeUnknown()
		}
		return constant.MakeBool(constant.Compare(x, op, y))
	})
}

// calls is how many sets of arguments each condition is tried with.
const calls = 40

func newFormulas(seed uint64) *formulas {
	f := &formulas{Rand: rand.New(rand.NewPCG(seed, 1))}
	for _, p := range conditionParams {
		param := formula{text: p.name}
		for range calls {
			small := constant.MakeInt64(f.Int64N(9))
			param.values = append(param.values, pick(f.Rand, small, small, small, p.lo, p.hi))
		}
		f.params = append(f.params, param)
	}
	return f
}

const conditionKernel = "//clbindgen:require %s\nkernel void condition%d(char c, int i, uint u, long l, ulong ul) {}\n"

// The conditions of a launch by name may have no value for numbers too large for an int, but
// must never give the wrong verdict.
func TestRandomConditionsByName(t *testing.T) {
	const count = 500
	f, decided := newFormulas(*deviceSeed), 0
	for range count {
		c := f.condition(f.IntN(2))
		p, err := source.Load(fstest.MapFS{"k.cl": {Data: fmt.Appendf(nil, conditionKernel, c.text, 0)}}, source.Config{}, "k.cl")
		require.NoError(t, err)
		condition := rthook.Spec(p).Kernels[0].Rules.Requires[0].Expr
		require.NoError(t, p.Close())
		for call, want := range c.values {
			got, ok := condition.Integer(func(e *launchrule.Expr) (int64, bool) {
				argument := f.params[e.Index].values[call]
				if n, fits := constant.Int64Val(argument); fits {
					return n, true
				}
				bits, _ := constant.Uint64Val(argument)
				return int64(bits), true
			})
			if ok {
				require.Equal(t, want, constant.MakeBool(got != 0), "%s, call %d", c.text, call)
				decided++
			}
		}
	}
	require.Greater(t, decided, count*calls/3)
}

// randomConditions returns n kernels that each require something random, and the
// Go test that holds their bindings to exact arithmetic.
func randomConditions(seed uint64, n int) (kernels, test []byte) {
	f := newFormulas(seed)
	var cl, goText bytes.Buffer
	goText.WriteString("package device\n\nvar conditionCalls = []conditionCall{\n")
	for call := range calls {
		goText.WriteString("\t{")
		for _, p := range f.params {
			fmt.Fprintf(&goText, "%s, ", p.values[call].ExactString())
		}
		goText.WriteString("},\n")
	}
	goText.WriteString("}\n\nvar conditions = []condition{\n")
	for i := range n {
		c := f.condition(f.IntN(2))
		fmt.Fprintf(&cl, conditionKernel, c.text, i)
		var verdicts []byte
		for _, v := range c.values {
			verdicts = append(verdicts, v.String()[0])
		}
		fmt.Fprintf(&goText, "\t{Condition%d, %q, %q},\n", i, c.text, verdicts)
	}
	goText.WriteString("}\n")
	return cl.Bytes(), goText.Bytes()
}
