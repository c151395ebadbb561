package clc

import (
	"go/constant"
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/variation"
)

// typeUse records under what condition the layout of a struct, union or enum is
// checked.
type typeUse struct {
	// always is set if a kernel that every device has takes the type.
	always bool
	marker string      // otherwise, the macro that is defined when the checks apply
	parts  []*typeNode // the named types that it contains
}

// requestChecks asks for the layout of n to be checked. If conditional is set, the
// text being written is inside an #if, and n is checked only on devices that take
// it.
func (c *checkWriter) requestChecks(n *typeNode, conditional bool) {
	use := c.registerType(n)
	if !conditional {
		use.always = true
	} else if !use.always {
		c.line("#define %s", use.marker)
	}
}

// registerType returns the typeUse of n. A new type is added to c.order after the
// named types that it contains.
func (c *checkWriter) registerType(n *typeNode) *typeUse {
	use := c.types[n]
	if use != nil {
		return use
	}
	use = &typeUse{}
	seen := map[*typeNode]bool{}
	var visit func(*typeNode)
	visit = func(record *typeNode) {
		for _, m := range record.members {
			m = m.innermostElem().unaligned()
			if m.tagKind == Void || seen[m] {
				continue
			}
			seen[m] = true
			if m.isRecord() && m.spelling == "" && m.sampleExpr == "" {
				visit(m)
			} else {
				c.registerType(m)
				use.parts = append(use.parts, m)
			}
		}
	}
	visit(n)
	c.order = append(c.order, n)
	use.marker = "clbindgen_type_" + strconv.Itoa(len(c.order))
	c.types[n] = use
	return use
}

// layoutChecks writes the checks of every requested type. Each comes before the
// types that it contains, so that it can define their markers.
func (c *checkWriter) layoutChecks() {
	for _, n := range slices.Backward(c.order) {
		if n.Kind == Incomplete {
			continue
		}
		use, name := c.types[n], n.Name
		if name == "" {
			name = n.Tag
		}
		c.beginSection(strings.TrimSpace(n.Kind.String()+" "+name), n.Pos)
		if !use.always {
			c.line("#ifdef %s", use.marker)
		}
		for _, part := range use.parts {
			c.requestChecks(part, !use.always)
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

func (c *checkWriter) enumCheck(n *typeNode, name string) {
	if n.spelling != "" {
		c.assert(name, "%s", c.sizeCondition(n))
	}
	for _, e := range n.Enumerators {
		v := constant.MakeInt64(e.Value)
		if n.Elem.Kind == ULong {
			v = constant.MakeUint64(uint64(e.Value))
		}
		c.assert(e.Name, "%s == %s", c.protectWords(e.Name), integerLiteral(v))
	}
}

// recordCheckWriter checks the members of one named struct or union.
type recordCheckWriter struct {
	*checkWriter
	name   string
	typ    string // spells the type
	object string // an object of the type, followed by "->" or "."
	space  string // the address space of that object, with a trailing space
	seen   map[*typeNode]bool
}

func (c *checkWriter) recordCheck(n *typeNode, name string) {
	r := recordCheckWriter{checkWriter: c, name: name, typ: n.spelling, object: "((" + n.spelling + " *)0)->", seen: map[*typeNode]bool{}}
	if n.spelling == "" {
		r.typ, r.object = "__typeof__("+n.sampleExpr+")", n.sampleExpr+"."
		if n.sampleSpace != Private {
			r.space = "__" + n.sampleSpace.String() + " "
		}
	}
	c.assert(name, "sizeof(%s) == %d", c.protectWords(r.typ), n.Size)
	r.members(n, "", 0)
}

// members checks the members of n, which lies at an offset in the outermost struct.
// path is the member accesses that lead to n, such as "a.b.".
func (r *recordCheckWriter) members(n *typeNode, path string, offset int) {
	for i, f := range n.Fields {
		t, at := n.members[i], offset+f.Offset
		if f.Name == "" {
			r.members(t, path, at)
			continue
		}
		if r.mayBeRenamed(f.Name) {
			continue
		}
		member := path + r.protectWords(f.Name)
		terms := []string{"__builtin_offsetof(" + r.typ + ", " + member + ") == " + strconv.Itoa(at)}
		for {
			terms = append(terms, "sizeof("+r.object+member+") == "+strconv.Itoa(t.Size))
			if t.Kind != Array {
				break
			}
			t, member = t.elem.typeNode, member+"[0]"
		}
		// Subtracting pointers is an error unless they point to the same type.
		t = t.unaligned()
		if t.spelling != "" {
			terms = append(terms, "sizeof(&"+r.object+member+" - ("+r.space+r.protectWords(t.spelling)+" *)0) > 0")
		}
		// The terms are joined with &, because compilers warn about && between constants.
		r.assert(r.name+"."+path+f.Name, "((%s))", strings.Join(terms, ") & ("))
		if t.isRecord() && r.types[t] == nil && !r.seen[t] {
			r.seen[t] = true
			r.members(t, member+".", at)
		}
	}
}

// mayBeRenamed reports whether a member may have another name on the device. That
// is so if its name is made from __LINE__, or if it is both a library function and
// a macro of the program: PoCL renames library functions with macros of its own.
func (c *checkWriter) mayBeRenamed(member string) bool {
	if c.membersNamedByLine[c.Set.Intern(member)] {
		return true
	}
	return c.isUserMacro(member) && variation.IsLibraryFunction(member)
}
