package instrument

import (
	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// countedLoop is a loop such as "for (...; k < bound; k += step)", which changes k nowhere else.
// Nor does it change a variable in the bound or the step, though the bound may be read from memory.
type countedLoop struct {
	*syntax.Loop
	survey   *Survey
	function *function
	counter  *syntax.Var
	bound    syntax.Expr
	// comparison is "<" or "<=".
	comparison lex.Sym
	step       string
	// changes counts the places in each round that declare or write a variable.
	changes map[*syntax.Var]int
	// lines holds the variables that each round sets once, to a value that changes evenly.
	lines map[*syntax.Var]line
}

// asCounted returns nil if a loop is not counted.
func (s *Survey) asCounted(f *function, loop *syntax.Loop) *countedLoop {
	test, ok := syntax.Unparen(loop.Cond).(*syntax.Binary)
	if !ok || loop.Post == nil || test.Op != '<' && test.Op != lex.LessEq || !test.Y.Type().IsInteger() {
		return nil
	}
	c := &countedLoop{survey: s, function: f, Loop: loop, counter: variableOf(withoutConversions(test.X)), bound: test.Y, comparison: test.Op}
	if c.counter == nil || c.counter.Type.Kind != syntax.Integer || c.counter.Type.Size < 4 || !s.isPlain(f, c.counter) {
		return nil
	}
	var declared []syntax.VarInit
	c.changes, declared = countWrites(c.Post, c.Body)
	for _, v := range declared {
		c.changes[v.Var]++
	}
	boundChanges := syntax.NamesAny(c.bound, func(v *syntax.Var) bool { return c.changes[v] > 0 })
	if c.changes[c.counter] != 1 || boundChanges || hasEffects(c.bound) || !c.readStep() {
		return nil
	}
	c.lines = map[*syntax.Var]line{}
	for _, v := range declared {
		if v.Init == nil || c.changes[v.Var] != 1 || !s.isPlain(f, v.Var) {
			continue
		}
		if l, ok := c.lineOf(v.Init); ok {
			c.lines[v.Var] = l
		}
	}
	return c
}

// countWrites counts the places in some code that write each variable. It also returns the
// variables that the code declares. A part may be nil.
func countWrites(parts ...syntax.Node) (writes map[*syntax.Var]int, declared []syntax.VarInit) {
	writes = map[*syntax.Var]int{}
	for _, part := range parts {
		syntax.Walk(part, func(n syntax.Node) bool {
			if object, isWrite := syntax.ExposedObject(n); isWrite {
				writes[syntax.RootVariable(object)]++
			} else if d, ok := n.(*syntax.Decl); ok {
				declared = append(declared, d.Vars...)
			}
			return true
		})
	}
	return writes, declared
}

// readStep sets c.step, and reports whether each round adds that to the counter.
func (c *countedLoop) readStep() bool {
	switch post := syntax.Unparen(c.Post).(type) {
	case *syntax.IncDec:
		c.step = "1"
		return post.Op == lex.Inc && variableOf(post.X) == c.counter
	case *syntax.Assign:
		if post.Op == '+' && variableOf(post.X) == c.counter && post.Y.Type().IsInteger() && c.isInvariant(post.Y) {
			c.step = c.valueOf(post.Y)
			return true
		}
	}
	return false
}

// isInvariant reports whether x has the same value before the loop as in each round, and is
// harmless to compute there. It is made of integers and pointers alone.
func (c *countedLoop) isInvariant(x syntax.Expr) bool {
	return !syntax.Holds(x, func(n syntax.Node) bool { return !c.isInvariantNode(n) })
}

func (c *countedLoop) isInvariantNode(n syntax.Node) bool {
	if x, ok := n.(syntax.Expr); !ok || !x.Type().IsInteger() && !isPointer(x.Type()) {
		return false
	}
	switch x := n.(type) {
	case *syntax.Paren, *syntax.Unary, *syntax.Cast, *syntax.Conditional:
		return true
	case *syntax.Const: // The operand of sizeof may be a variable of the loop.
		return x.To-x.From == 1
	case *syntax.Name:
		return c.changes[x.Var] == 0 && c.survey.isPlain(c.function, x.Var)
	case *syntax.Binary:
		divisor, isConstant := syntax.Unparen(withoutConversions(x.Y)).(*syntax.Const)
		return x.Op != '/' && x.Op != '%' || isConstant && divisor.Int > 0
	case *syntax.Call:
		return builtin.Called(x).Is(builtin.Pure | builtin.WorkItemQuery)
	}
	return false
}

// variableOf returns the variable that x names, or nil.
func variableOf(x syntax.Expr) *syntax.Var {
	if name, ok := syntax.Unparen(x).(*syntax.Name); ok {
		return name.Var
	}
	return nil
}

// withoutConversions returns x without the conversions that C makes of it in silence.
func withoutConversions(x syntax.Expr) syntax.Expr {
	if cast, ok := x.(*syntax.Cast); ok && cast.Implicit {
		return withoutConversions(cast.X)
	}
	return x
}
