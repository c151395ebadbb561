package instrument

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/analysis/loads"
	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// A GPU hides the time that a load takes by running other work-items meanwhile. A small launch has
// too few for that, so its loops spend most of their time waiting. In a loop that is unrolled far,
// a compiler can start the loads of many rounds before it needs the first.

const (
	// leastUnrolled and mostUnrolled limit the rounds in a block. A compiler unrolls a little by itself.
	leastUnrolled, mostUnrolled = 16, 64
	// registersForLoads is how many 32-bit registers the loads of a block may fill.
	registersForLoads = 192
	// tokensInBlock keeps the build quick. A built-in function may be long, and counts as tokensInCall.
	tokensInBlock, tokensInCall = 6400, 40
)

// LongLoop is a counted loop that reads memory as it goes, and may have many rounds.
type LongLoop struct {
	// Bounds lists the parameters that its bound is computed from. If there is none, the
	// loop has at least [reading.LongLoop] rounds.
	Bounds []int

	loop *countedLoop
	// rounds is how many of its rounds make a block, and step what each adds to the counter.
	rounds, step int64
}

// LongLoops returns the loops in a kernel's own body that pay to unroll.
func (s *Survey) LongLoops(k *Kernel) (loops []LongLoop) {
	if s.asksForUnrolling(k.Tree.Body) {
		return nil
	}
	writes, declared := countWrites(k.Tree.Body)
	terms := &terms{kernel: k, survey: s, writes: writes, initializers: map[*syntax.Var]syntax.Expr{}, known: map[*syntax.Var]term{}}
	for _, v := range declared {
		terms.initializers[v.Var] = v.Init
	}
	syntax.Walk(k.Tree.Body, func(n syntax.Node) bool {
		if loop, ok := n.(*syntax.Loop); ok && isStraight(loop.Body) {
			if long, ok := terms.asLong(loop); ok {
				loops = append(loops, long)
			}
		}
		return true
	})
	return loops
}

// asksForUnrolling reports a pragma or an attribute with which the user has chosen how to unroll.
func (s *Survey) asksForUnrolling(body *syntax.Block) bool {
	for i := body.From; i < body.To; i++ {
		isHint := slices.ContainsFunc(s.plain.kept[i], func(d cpp.KeptDirective) bool { return d.Pragma != "" && !isStandard(d) })
		if isHint || strings.Contains(s.plain.spelling(i), "opencl_unroll_hint") {
			return true
		}
	}
	return false
}

// isStraight reports code that has no loop, jump or label, and calls only simple built-in functions.
func isStraight(body syntax.Stmt) bool {
	return !syntax.Holds(body, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Call:
			return !builtin.Called(n).Is(builtin.Pure | builtin.VectorAccess | builtin.WorkItemQuery)
		case *syntax.Decl:
			return slices.ContainsFunc(n.Vars, func(v syntax.VarInit) bool { return v.Var.Shared })
		case *syntax.Block, *syntax.ExprStmt, *syntax.If, *syntax.Empty:
			return false
		}
		_, isStatement := n.(syntax.Stmt)
		return isStatement
	})
}

func (t *terms) asLong(loop *syntax.Loop) (long LongLoop, ok bool) {
	c := t.survey.asCounted(t.kernel.function, loop)
	if c == nil {
		return long, false
	}
	step := term{isConstant: true, value: 1}
	if post, ok := syntax.Unparen(c.Post).(*syntax.Assign); ok {
		step = t.of(post.Y)
	}
	if !step.isConstant || step.value < 1 {
		return long, false
	}
	bound := t.of(c.bound)
	long = LongLoop{Bounds: bound.params, loop: c, rounds: c.roundsInBlock(), step: step.value}
	if bound.isConstant {
		start := t.of(c.start())
		return long, long.rounds >= leastUnrolled && start.isConstant && (bound.value-start.value)/step.value >= reading.LongLoop
	}
	return long, long.rounds >= leastUnrolled && !bound.isOpaque && len(bound.params) > 0
}

// start returns what the loop's header sets the counter to, or nil.
func (c *countedLoop) start() syntax.Expr {
	switch init := c.Init.(type) {
	case *syntax.Decl:
		if i := slices.IndexFunc(init.Vars, func(v syntax.VarInit) bool { return v.Var == c.counter }); i >= 0 {
			return init.Vars[i].Init
		}
	case *syntax.ExprStmt:
		if a, ok := init.X.(*syntax.Assign); ok && a.Op == 0 && variableOf(a.X) == c.counter {
			return a.Y
		}
	}
	return nil
}

// roundsInBlock returns a power of two, or 0 if no address in global memory moves from round to round.
func (c *countedLoop) roundsInBlock() int64 {
	registers, tokens := 0, c.Body.Tokens().To-c.Body.Tokens().From
	syntax.Walk(c.Body, func(n syntax.Node) bool {
		if _, isCall := n.(*syntax.Call); isCall {
			tokens += tokensInCall
		}
		if loads.PointerOf(n) != nil && syntax.NamesAny(n, func(v *syntax.Var) bool { return c.changes[v] > 0 }) {
			registers += max(n.(syntax.Expr).Type().Size/4, 1)
		}
		return true
	})
	if registers == 0 {
		return 0
	}
	return 1 << bits.Len(uint(min(mostUnrolled, registersForLoads/registers, tokensInBlock/tokens))) >> 1
}

// unroll has a loop run whole blocks of rounds first, for as long as it can. The loop itself then
// runs the rest. With a pragma alone, NVIDIA's compiler would not unroll that rest at all.
func (r *rewriter) unroll(l LongLoop) {
	c, start := l.loop, ""
	if c.Init != nil {
		start = r.changed(c.Init)
		r.replace(c.Init, ";")
	}
	unsigned := syntax.IntegerOf(syntax.Unparen(c.Cond).(*syntax.Binary).Y.Type().Size, false)
	hasBlockLeft := fmt.Sprintf("(%s) && (%s)(%s) - (%[2]s)%[4]s > %d", r.changed(c.Cond), unsigned, r.changed(c.bound), c.counter.Name, (l.rounds-1)*l.step)
	block := fmt.Sprintf(`_Pragma("unroll") for (int clbindgen_round = 0; clbindgen_round < %d; clbindgen_round++, %s) %s`,
		l.rounds, r.changed(c.Post), r.changed(c.Body))
	r.insert(c.From, fmt.Sprintf(`{ %s _Pragma("nounroll") while (%s) { %s }`, start, hasBlockLeft, block))
	r.insert(c.To, "}")
}
