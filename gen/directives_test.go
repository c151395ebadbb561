package gen_test

import (
	"flag"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/test/apptest"
	"github.com/clbindgen/clbindgen/internal/test/slow"
)

var (
	seed           = flag.Uint64("seed", 1, "the seed of TestRandomDirectives")
	directiveCount = flag.Int("directives", 400, "how many random directives TestRandomDirectives makes")
)

// Some names here are chosen to collide: the parameter tile_size has the Go name
// of the macro, and t1 is what generated code would call a variable.
const (
	formulaPrelude = `#define tileSize 4
#define HALF 0.5f
#define LEAST (-0x7fffffffffffffffL - 1)
#define ALMOST 0x7ffffffffffffdffL
//clbindgen:const tileSize HALF LEAST ALMOST
typedef enum { BELOW = -1, LO = 1, HI = 62 } level;
typedef struct { int2 size; union { short steps; }; } settings;
`
	formulaParams = "(char tile_size, int t1, uint u, long l, long m, ulong ul, float f, double d, level lv, settings s, local int *tmp)"
	formulaMain   = `package main

import (
	"fmt"
	"strings"

	"github.com/clbindgen/clbindgen/rt"
)

type launch = func(rt.Launch, int8, int32, uint32, int64, int64, uint64, float32, float64, Level, Settings, rt.Local[int32]) error

func settings(y int32, steps int16) (s Settings) {
	s.Size.Y = y
	s.SetSteps(steps)
	return s
}

// main prints a line for each kernel, with a letter for each call: the condition
// is true, it is false, or an operation in it was refused.
func main() {
	for _, k := range kernels {
		for _, err := range calls(k.launch) {
			switch _, unmet, _ := strings.Cut(err.Error(), "requires "); unmet {
			case "": // The launch got as far as missing its queue.
				fmt.Print("t")
			case k.condition:
				fmt.Print("f")
			default:
				fmt.Print("r")
			}
		}
		fmt.Println()
	}
}
`
	callCount = 40
)

// newFormulaMaker also returns the Go function that calls a kernel with each set of arguments.
func newFormulaMaker() (*formulaMaker, string) {
	m := &formulaMaker{Rand: rand.New(rand.NewPCG(*seed, 1)), leaves: map[formulaType][]formula{}}
	floats := []*big.Rat{whole(0), whole(1), whole(-3), big.NewRat(5, 2), whole(1 << 40), whole(-1 << 63)}
	args := make([][]any, callCount)
	param := func(text string, typ formulaType, choices ...*big.Rat) {
		values := make([]*big.Rat, callCount)
		for call := range values {
			values[call] = pick(m.Rand, choices...)
			args[call] = append(args[call], strings.TrimSuffix(values[call].FloatString(1), ".0"))
		}
		m.leaves[typ] = append(m.leaves[typ], leaf(text, typ, values...))
	}
	param("tile_size", integerType, edges(8, true)...)
	param("t1", integerType, edges(32, true)...)
	param("u", integerType, edges(32, false)...)
	param("l", integerType, edges(64, true)...)
	param("m", integerType, edges(64, true)...)
	param("ul", integerType, edges(64, false)...)
	param("f", floatType, floats...)
	param("d", floatType, floats...)
	param("lv", integerType, edges(32, true)...)
	param("s.size.y", integerType, edges(32, true)...)
	param("s.steps", integerType, edges(16, true)...)
	param("len(tmp)", integerType, edges(64, true)...)

	constants := func(typ formulaType, textsAndValues ...string) {
		for _, pair := range textsAndValues {
			text, digits, named := strings.Cut(pair, "=")
			if !named {
				digits = text
			}
			v, _ := new(big.Rat).SetString(digits)
			m.leaves[typ] = append(m.leaves[typ], leaf(text, typ, slices.Repeat([]*big.Rat{v}, callCount)...))
		}
	}
	constants(integerType, "2", "-1", "tileSize=4", "BELOW=-1", "LO=1", "HI=62", "LEAST=-0x8000000000000000", "ALMOST=0x7ffffffffffffdff")
	constants(floatType, "HALF=0.5", "2.0", "0.1", "1e300", "1e-46")
	m.leaves[boolType] = []formula{comparison(m.leafNamed("t1"), "<", m.leafNamed("u")), comparison(m.leafNamed("2"), "<", m.leafNamed("HI"))}

	calls := "func calls(k launch) []error {\n\treturn []error{\n"
	for _, values := range args {
		calls += fmt.Sprintf("k(rt.Launch{}, %s, %s, %s, %s, %s, %s, %s, %s, %s, settings(%s, %s), %s),\n", values...)
	}
	return m, calls + "}\n}\n"
}

// leafNamed returns one of the maker's leaves.
func (m *formulaMaker) leafNamed(text string) formula {
	all := slices.Concat(m.leaves[integerType], m.leaves[floatType])
	return all[slices.IndexFunc(all, func(f formula) bool { return f.text == text })]
}

// hardCases returns conditions that random ones would seldom hit.
func (m *formulaMaker) hardCases() []formula {
	named := m.leafNamed
	isNegative := func(x formula) formula { return comparison(x, "<", named("-1")) }
	sum, product := named("ALMOST"), named("t1")
	for range 12 {
		sum = arithmetic(sum, "-", named("tile_size"))
		product = arithmetic(product, "*", named("t1"))
	}
	return []formula{
		isNegative(arithmetic(named("l"), "/", named("m"))),
		isNegative(arithmetic(named("l"), "/", named("-1"))),
		isNegative(arithmetic(named("LEAST"), "/", named("t1"))),
		isNegative(arithmetic(named("len(tmp)"), "/", named("BELOW"))),
		isNegative(sum),
		logical(isNegative(named("t1")), "||", isNegative(arithmetic(product, "/", named("u")))),
		comparison(named("f"), "<", minOrMax("min", named("LO"), named("2"))),
		comparison(named("f"), "<", arithmetic(named("2"), "<<", named("u"))),
		comparison(named("tileSize"), "==", arithmetic(named("2"), "*", named("2"))),
	}
}

// Any directive is either refused at a position, or gives Go that compiles and
// never panics or comes to the wrong verdict.
func TestRandomDirectives(t *testing.T) {
	slow.Test(t)
	m, calls := newFormulaMaker()
	source := formulaPrelude
	// add reports whether the generator takes the directive, and if so keeps its kernel.
	add := func(directive, name string, f formula, want formulaType) bool {
		kernel := fmt.Sprintf("//clbindgen:%s %s\nkernel void %s%s {}\n", directive, f.text, name, formulaParams)
		_, err := generate(configFor(t, formulaPrelude+kernel))
		if err == nil {
			require.Equal(t, want, f.typ, "%s has the wrong type, but was taken", f.text)
			source += kernel
			return true
		}
		var fault *clc.Error
		require.ErrorAs(t, err, &fault, f.text)
		require.Equal(t, strings.Count(formulaPrelude, "\n")+1, fault.Pos.Line, err)
		return false
	}
	var conditions []formula
	addCondition := func(f formula) bool {
		taken := add("require", fmt.Sprint("k", len(conditions)), f, boolType)
		if taken {
			conditions = append(conditions, f)
		}
		return taken
	}
	for _, f := range m.hardCases() {
		require.True(t, addCondition(f), f.text)
	}
	for i := range *directiveCount {
		f := m.make(pick(m.Rand, boolType, boolType, integerType), 1+m.IntN(6))
		if f.typ == integerType {
			add("global", fmt.Sprint("sized", i), f, integerType)
			// Only an equation shows an integer's exact value.
			if v := f.results[0].value; v != nil {
				f = comparison(f, "==", leaf(v.RatString(), integerType, slices.Repeat([]*big.Rat{v}, callCount)...))
			}
		}
		addCondition(f)
	}
	require.Greater(t, len(conditions), *directiveCount/2)

	verdicts := runConditions(t, source, calls, conditions)
	decided := 0
	for i, f := range conditions {
		for call, r := range f.results {
			if r.rounded {
				continue
			}
			got := verdicts[i][call : call+1]
			require.Contains(t, r.allowedVerdicts(), got, "seed %d: %s in call %d of\n%s", *seed, f.text, call, calls)
			if got != "r" {
				decided++
			}
		}
	}
	require.Greater(t, decided, len(conditions)*callCount/3)
}

func (r result) allowedVerdicts() string {
	if r.value == nil {
		return "r"
	}
	verdicts := "f"
	if r.value.Sign() != 0 {
		verdicts = "t"
	}
	if r.large {
		verdicts += "r"
	}
	return verdicts
}

// runConditions generates, builds and runs formulaMain, and returns its lines.
func runConditions(t *testing.T, source, calls string, conditions []formula) []string {
	t.Helper()
	app := apptest.New(t)
	cfg := configFor(t, source)
	cfg.Dir = app.Path
	write(t, cfg)
	table := "var kernels = []struct {\nlaunch launch\ncondition string\n}{\n"
	for i, f := range conditions {
		table += fmt.Sprintf("{K%d, %q},\n", i, f.text)
	}
	app.Write("main.go", formulaMain+calls+table+"}\n")
	lines := strings.Fields(app.Go("run", "."))
	require.Len(t, lines, len(conditions))
	return lines
}
