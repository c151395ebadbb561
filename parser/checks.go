package parser

import (
	"go/constant"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/parser/internal/reach"
)

// typeUse says when a device needs a struct, union or enum to agree.
type typeUse struct {
	// always is false if only kernels that a device could leave out take it.
	always bool
	macro  string  // then defined if one of them is there
	parts  []*node // the named types in it
}

// assert writes a declaration that fails unless a condition holds. Its name is
// what a compiler's log shows.
func (c *checker) assert(name, format string, args ...any) {
	c.serial++
	name = strings.Map(func(r rune) rune {
		if strings.ContainsRune(" .[]", r) {
			return '_'
		}
		return r
	}, name)
	c.line("typedef char clbindgen_%d_%.80s["+format+" ? 1 : -1];", append([]any{c.serial, name}, args...)...)
}

// sizeIs returns the condition that a type which has a spelling has its size.
func (c *checker) sizeIs(n *node) string {
	if n.spelling == "" {
		return "1"
	}
	return "sizeof(" + c.use(n.spelling) + ") == " + strconv.Itoa(n.Size)
}

// need asks, from within the checks of a kernel or type, for those of another type.
func (c *checker) need(n *node, conditional bool) {
	use := c.useOf(n)
	if !conditional {
		use.always = true
	} else if !use.always {
		c.line("#define %s", use.macro)
	}
}

// useOf enters a type, after the named types that it holds.
func (c *checker) useOf(n *node) *typeUse {
	use := c.types[n]
	if use != nil {
		return use
	}
	use = &typeUse{}
	seen := map[*node]bool{}
	var visit func(*node)
	visit = func(record *node) {
		for _, m := range record.members {
			if m = m.leaf().base(); m.tagKind == Void || seen[m] {
				continue
			}
			if seen[m] = true; m.isRecord() && m.spelling == "" && m.via == "" {
				visit(m)
			} else {
				c.useOf(m)
				use.parts = append(use.parts, m)
			}
		}
	}
	visit(n)
	c.order = append(c.order, n)
	use.macro = "clbindgen_type_" + strconv.Itoa(len(c.order))
	c.types[n] = use
	return use
}

// layouts checks each type that was asked for, before the types that it holds.
func (c *checker) layouts() {
	for _, n := range slices.Backward(c.order) {
		if n.Kind == Incomplete {
			continue
		}
		use, name := c.types[n], n.Name
		if name == "" {
			name = n.Tag
		}
		c.begin(strings.TrimSpace(n.Kind.String()+" "+name), n.Pos)
		if !use.always {
			c.line("#ifdef %s", use.macro)
		}
		for _, part := range use.parts {
			c.need(part, !use.always)
		}
		if n.Kind == Enum {
			c.enumCheck(n, name)
		} else {
			c.recordCheck(n, name)
		}
		if !use.always {
			c.line("#endif")
		}
	}
}

func (c *checker) enumCheck(n *node, name string) {
	if n.spelling != "" {
		c.assert(name, "%s", c.sizeIs(n))
	}
	for _, e := range n.Enumerators {
		v := constant.MakeInt64(e.Value)
		if n.Elem.Kind == ULong {
			v = constant.MakeUint64(uint64(e.Value))
		}
		c.assert(e.Name, "%s == %s", c.use(e.Name), integerLiteral(v))
	}
}

// integerLiteral spells an integer so that comparing with it converts no sign away.
func integerLiteral(v constant.Value) string {
	switch n, exact := constant.Int64Val(v); {
	case !exact:
		return v.ExactString() + "UL"
	case n == math.MinInt64:
		return "-9223372036854775807L - 1"
	case n < 0 || n > math.MaxInt32:
		return v.ExactString() + "L"
	}
	return v.ExactString()
}

// recordChecker checks the members of one named struct or union.
type recordChecker struct {
	*checker
	name   string
	typ    string // spells the type
	object string // an expression of it, up to where a member's name goes
	space  string // the qualifier of that expression
	seen   map[*node]bool
}

func (c *checker) recordCheck(n *node, name string) {
	r := recordChecker{checker: c, name: name, typ: n.spelling, object: "((" + n.spelling + " *)0)->", seen: map[*node]bool{}}
	if n.spelling == "" {
		r.typ, r.object = "__typeof__("+n.via+")", n.via+"."
		if n.viaSpace != Private {
			r.space = "__" + n.viaSpace.String() + " "
		}
	}
	c.assert(name, "sizeof(%s) == %d", c.use(r.typ), n.Size)
	r.members(n, "", 0)
}

// members checks those of n, which a path leads to, at an offset.
func (r *recordChecker) members(n *node, path string, offset int) {
	for i, f := range n.Fields {
		t, at := n.members[i], offset+f.Offset
		if f.Name == "" {
			r.members(t, path, at)
			continue
		}
		if r.renamed(f.Name) {
			continue
		}
		member := path + r.use(f.Name)
		terms := []string{"__builtin_offsetof(" + r.typ + ", " + member + ") == " + strconv.Itoa(at)}
		for ; ; t, member = t.elem.node, member+"[0]" {
			if terms = append(terms, "sizeof("+r.object+member+") == "+strconv.Itoa(t.Size)); t.Kind != Array {
				break
			}
		}
		// Subtracting pointers is an error unless they point to the same type.
		if t = t.base(); t.spelling != "" {
			terms = append(terms, "sizeof(&"+r.object+member+" - ("+r.space+r.use(t.spelling)+" *)0) > 0")
		}
		// Compilers warn of && between constants.
		r.assert(r.name+"."+path+f.Name, "((%s))", strings.Join(terms, ") & ("))
		if t.isRecord() && r.types[t] == nil && !r.seen[t] {
			r.seen[t] = true
			r.members(t, member+".", at)
		}
	}
}

// renamed reports a member whose name on the device cannot be told. PoCL renames
// the words of the library by macros, until the program defines them itself.
func (c *checker) renamed(member string) bool {
	sym := c.Set.Intern(member)
	n := c.unit.Names[sym]
	return c.lineNames[sym] || n != nil && n.User && reach.IsLibrary(member)
}

// constantCheck comes before any macro is undefined.
func (c *checker) constantCheck(v *Const) {
	sym := c.Set.Intern(v.Name)
	condition := ""
	if e := c.symbols[sym]; c.unit.Macro(sym) != nil {
		condition = "defined(" + v.Name + ")"
	} else if e != nil && c.unit.BranchAt(e.name) != nil {
		b, mark := c.unit.BranchAt(e.name), "clbindgen_const_"+v.Name
		c.marks.Branches[b] = append(c.marks.Branches[b], mark)
		condition = "defined(" + mark + ")"
	}
	if v.Type != nil && v.Type.Kind == Double {
		condition += " && defined(cl_khr_fp64)"
	}
	c.begin("constant "+v.Name, v.Pos)
	if condition != "" {
		c.line("#if %s", condition)
	}
	holds := "(" + v.Name + ") == "
	switch v.Value.Kind() {
	case constant.String:
		holds = "sizeof(" + v.Name + ") == " + strconv.Itoa(len(constant.StringVal(v.Value))+1)
	case constant.Int:
		holds += integerLiteral(v.Value)
	default:
		f, _ := constant.Float64Val(v.Value)
		if holds += strconv.FormatFloat(f, 'x', -1, 64); v.Type.Kind != Double {
			holds += "f"
		}
	}
	// An initializer may use floats, which the length of an array may not.
	c.serial++
	c.line("__constant int clbindgen_%d_%s = 1 / (%s);", c.serial, v.Name, holds)
	if condition != "" {
		c.line("#endif")
	}
}
