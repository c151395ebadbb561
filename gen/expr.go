package gen

import (
	"go/ast"
	"go/constant"
	"go/token"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/suggest"
	"github.com/clbindgen/clbindgen/parser"
)

// A compiler type-checks the expressions of a directive and rewrites them as Go
// that cannot panic or wrap around. None of the user's text reaches the result:
// it is made of Go names, operators and reprinted numbers.
type compiler struct {
	list   *exprList
	values map[string]namedValue
	// constOnly forbids parameters, and leaves the fields below unused.
	constOnly  bool
	params     []parser.Param
	goNames    []string
	paramIndex map[string]int
	types      map[*parser.Type]*decl
	file       *file

	// checks must be made, in order, before the expressions are evaluated.
	checks  []check
	checked map[string]bool // by fault
	// path holds the conditions under which && and || reach the current node.
	path []string
}

// A namedValue is an exported constant or an enumerator.
type namedValue struct {
	goName string
	value  constant.Value
	typed  bool
}

// A check refuses a launch when the Go condition fault is true.
type check struct{ fault, want string }

type exprKind uint8

const (
	intKind exprKind = iota
	float32Kind
	float64Kind
	boolKind
)

// An operand is a compiled expression.
type operand struct {
	code string
	prec int // of the outermost operator in code
	kind exprKind
	// value is set for a constant.
	value constant.Value
	// limit bounds the magnitude of an integer, and natural says it is not negative.
	limit   float64
	natural bool
	// ulong is the Go expression for a bare uint64, which may not fit in an int.
	ulong string
	// opposite is the negation of a comparison, where one as plain exists.
	opposite string
	node     ast.Expr
}

func primary(code string, kind exprKind) operand {
	return operand{code: code, prec: token.HighestPrec, kind: kind}
}

// within returns the code as an operand of something that binds as tightly as prec.
func (x operand) within(prec int) string {
	if x.prec < prec {
		return "(" + x.code + ")"
	}
	return x.code
}

func (c *compiler) fail(n ast.Node, format string, args ...any) (operand, error) {
	return operand{}, errorAt(c.list.at(n.Pos()), format, args...)
}

// require adds a check for the current node. fault has no operator weaker than &&.
func (c *compiler) require(fault, want string) {
	next := check{strings.Join(append(slices.Clone(c.path), fault), " && "), want}
	if !c.checked[next.fault] {
		c.checks, c.checked[next.fault] = append(c.checks, next), true
	}
}

// integer compiles an expression that must give an int.
func (c *compiler) integer(e ast.Expr) (operand, error) {
	x, err := c.expr(e)
	if err == nil && x.kind != intKind {
		return c.fail(e, "%s is not an integer", c.list.text(e))
	}
	return x, err
}

// condition compiles an expression that must give a bool.
func (c *compiler) condition(e ast.Expr) (operand, error) {
	x, err := c.expr(e)
	if err == nil && x.kind != boolKind {
		return c.fail(e, "%s is not a condition; compare it with something", c.list.text(e))
	}
	return x, err
}

func (c *compiler) expr(e ast.Expr) (operand, error) {
	x, err := c.wide(e)
	c.narrow(x)
	return x, err
}

// narrow checks that x fits in the int that its code converts it to.
func (c *compiler) narrow(x operand) {
	if x.ulong != "" {
		c.require(x.ulong+" > "+c.file.qualify("math", "MaxInt"), c.list.text(x.node)+" fits in an int")
	}
}

// wide compiles e, and leaves it to the caller to narrow the result.
func (c *compiler) wide(e ast.Expr) (x operand, err error) {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return c.wide(e.X)
	case *ast.BasicLit:
		if e.Kind != token.INT && e.Kind != token.FLOAT {
			return c.fail(e, "%s is not a number", e.Value)
		}
		x, err = c.constant(e, "", constant.MakeFromLiteral(e.Value, e.Kind, 0))
	case *ast.Ident, *ast.SelectorExpr:
		x, err = c.name(e)
	case *ast.CallExpr:
		x, err = c.call(e)
	case *ast.UnaryExpr:
		x, err = c.unary(e)
	case *ast.BinaryExpr:
		x, err = c.binary(e)
	default:
		return c.fail(e, "%s is not allowed here; use parameters, constants, operators, len, int, min and max", c.list.text(e))
	}
	x.node = e
	return x, err
}

// constant returns v as an operand, spelled as name or else as a literal.
func (c *compiler) constant(e ast.Expr, name string, v constant.Value) (operand, error) {
	x := primary(name, intKind)
	f, _ := constant.Float64Val(constant.ToFloat(v))
	switch v.Kind() {
	case constant.Int:
		if _, ok := constant.Int64Val(v); !ok {
			return c.fail(e, "%s does not fit in an int", c.list.text(e))
		}
		x.limit, x.natural, x.value = math.Abs(f), f >= 0, v
		if name == "" {
			x.code = v.ExactString()
		}
	case constant.Float:
		if math.IsInf(f, 0) {
			return c.fail(e, "%s does not fit in a float64", c.list.text(e))
		}
		x.kind, x.value = float64Kind, constant.MakeFloat64(f)
		if name == "" {
			x.code = floatLiteral(f, 64)
		}
	default:
		return c.fail(e, "%s is not a number that Go can hold", c.list.text(e))
	}
	if x.code[0] == '-' {
		x.prec = token.UnaryPrec
	}
	return x, nil
}

func floatLiteral(f float64, bits int) string {
	s := strconv.FormatFloat(f, 'g', -1, bits)
	if !strings.ContainsAny(s, ".e") {
		s += ".0"
	}
	return s
}

// param returns the index of the parameter that e names, or -1.
func (c *compiler) param(e ast.Expr) int {
	if _, ok := e.(*ast.Ident); !ok {
		return -1
	}
	if c.paramIndex == nil {
		c.paramIndex = map[string]int{}
		for i, name := range c.goNames {
			c.paramIndex[name] = i
		}
		for i, p := range c.params { // a name in C wins
			c.paramIndex[p.Name] = i
		}
	}
	if i, ok := c.paramIndex[c.list.text(e)]; ok {
		return i
	}
	return -1
}

func (c *compiler) name(e ast.Expr) (operand, error) {
	text := c.list.text(e)
	if v, ok := c.values[text]; ok && c.param(e) < 0 {
		if v.typed {
			return c.constant(e, "int("+v.goName+")", v.value)
		}
		return c.constant(e, v.goName, v.value)
	}
	code, t, err := c.place(e)
	if err != nil {
		return operand{}, err
	}
	if t.Kind == parser.Enum {
		t = t.Elem
	}
	x := primary("int("+code+")", intKind)
	switch t.Kind {
	case parser.Bool:
		return primary(code, boolKind), nil
	case parser.Float:
		return primary(code, float32Kind), nil
	case parser.Double:
		return primary(code, float64Kind), nil
	case parser.Char, parser.Short, parser.Int, parser.Long:
		x.limit = math.Ldexp(1, 8*t.Size-1)
	case parser.UChar, parser.UShort, parser.UInt:
		x.limit, x.natural = math.Ldexp(1, 8*t.Size), true
	case parser.ULong:
		x.limit, x.natural, x.ulong = 0x1p63, true, "uint64("+code+")"
	default:
		return c.fail(e, "%s has type %s; use an integer, float or double", text, t)
	}
	return x, nil
}

// place resolves a parameter passed by value, or a field or lane of one.
func (c *compiler) place(e ast.Expr) (code string, t *parser.Type, err error) {
	pos, text := c.list.at(e.Pos()), c.list.text(e)
	if sel, ok := e.(*ast.SelectorExpr); ok && !c.constOnly {
		if code, t, err = c.place(sel.X); err != nil {
			return "", nil, err
		}
		name := c.list.text(sel.Sel)
		if t.Kind == parser.Vector && t.Len <= 4 && len(name) == 1 && strings.Contains("XYZW"[:t.Len], capital(name)) {
			return code + "." + capital(name), t.Elem, nil
		}
		if d := c.types[t]; d != nil {
			for _, m := range d.members() {
				if m.Name == name || m.goName == name {
					return code + "." + m.selector(), m.Type, nil
				}
			}
		}
		return "", nil, errorAt(c.list.at(sel.Sel.Pos()), "%s has no field %s", t, name)
	}
	i := c.param(e)
	switch {
	case c.constOnly:
		return "", nil, errorAt(pos, "%s is not an exported constant; a group is made of numbers and names given to //clbindgen:const", text)
	case i < 0:
		choices := slices.Sorted(maps.Keys(c.values))
		for _, p := range c.params {
			choices = append(choices, p.Name)
		}
		return "", nil, errorAt(pos, "%s is neither a parameter nor a constant given to //clbindgen:const%s", text, suggest.Hint(text, choices))
	case c.params[i].Pointer:
		return "", nil, errorAt(pos, "%s is a pointer; did you mean len(%[1]s)?", text)
	}
	return c.goNames[i], c.params[i].Type, nil
}

func (c *compiler) call(e *ast.CallExpr) (operand, error) {
	name := c.list.text(e.Fun)
	switch {
	case name != "len" && name != "int" && name != "min" && name != "max":
		return c.fail(e, "cannot call %s; the functions are len, int, min and max", name)
	case e.Ellipsis.IsValid() || len(e.Args) == 0:
		return c.fail(e, "%s needs an argument, without ...", name)
	case name == "min" || name == "max":
		return c.extreme(name, e)
	case len(e.Args) != 1:
		return c.fail(e, "%s takes one argument", name)
	case name == "len":
		return c.length(ast.Unparen(e.Args[0]))
	}
	x, err := c.expr(e.Args[0])
	switch {
	case err != nil || x.kind == intKind:
		return x, err
	case x.kind == boolKind:
		return c.fail(e, "cannot convert a condition to int")
	case x.value != nil:
		f, _ := constant.Float64Val(x.value)
		return c.constant(e, "", constant.ToInt(constant.MakeFloat64(math.Trunc(f))))
	}
	c.require("!("+c.file.qualify("math", "Abs")+"("+x.as(float64Kind).code+") < 1<<62)", c.list.text(e)+" fits in an int")
	out := primary("int("+x.code+")", intKind)
	out.limit = 0x1p62
	return out, nil
}

func (c *compiler) length(e ast.Expr) (operand, error) {
	i := c.param(e)
	if i < 0 || !c.params[i].Pointer {
		if _, _, err := c.place(e); err != nil {
			return operand{}, err
		}
		return c.fail(e, "len needs a pointer parameter, and %s is not one", c.list.text(e))
	}
	p, name := c.params[i], c.goNames[i]
	if p.Space == parser.Local {
		x := primary("int("+name+")", intKind)
		x.limit = 0x1p63
		return x, nil
	}
	if untyped(p.Type) {
		c.require(name+" == nil", c.list.text(e)+" != nil")
	}
	x := primary(name+".Len()", intKind)
	x.limit, x.natural = 0x1p48, true // more than any device can address
	return x, nil
}

func (c *compiler) extreme(name string, e *ast.CallExpr) (operand, error) {
	if !c.constOnly && c.file.pkg.declares(name) {
		return c.fail(e, "cannot use %s, because the Go package declares its own", name)
	}
	out, fixed := primary("", intKind), true
	var codes []string
	for _, arg := range e.Args {
		x, err := c.integer(arg)
		if err != nil {
			return x, err
		}
		codes, out.limit = append(codes, x.code), max(out.limit, x.limit)
		if fixed = fixed && x.value != nil; fixed && (out.value == nil || constant.Compare(x.value, token.LSS, out.value) == (name == "min")) {
			out.value = x.value
		}
	}
	out.code = name + "(" + strings.Join(codes, ", ") + ")"
	if fixed {
		return c.constant(e, out.code, out.value)
	}
	out.value = nil
	return out, nil
}
