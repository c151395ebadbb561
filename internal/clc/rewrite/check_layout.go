package rewrite

import (
	"go/constant"
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/variation"
)

// typeUse records under what condition the layout of a struct, union or enum is
// checked.
type typeUse struct {
	// always is set if a kernel that every device has takes the type.
	always bool
	marker string          // otherwise, the macro that is defined when the checks apply
	parts  []*clc.TypeNode // the named types that it contains
}

// requestChecks asks for the layout of n to be checked. If conditional is set, the
// text being written is inside an #if, and n is checked only on devices that take
// it.
func (c *checkWriter) requestChecks(n *clc.TypeNode, conditional bool) {
	use := c.registerType(n)
	if !conditional {
		use.always = true
	} else if !use.always {
		c.line("#define %s", use.marker)
	}
}

// exportCheck asks for the layout of a type that no kernel need take to be checked, on the
// devices that declare it.
func (c *checkWriter) exportCheck(n *clc.TypeNode, marker string) {
	c.features |= n.Uses
	branch := c.Unit.BranchAt(n.DeclaredAt())
	if branch == nil {
		c.requestChecks(n, false)
		return
	}
	c.markers.Branches[branch] = append(c.markers.Branches[branch], marker)
	c.beginSection(n.String(), n.Pos)
	c.line("#ifdef %s", marker)
	c.requestChecks(n, true)
	c.line("#endif")
}

// registerType returns the typeUse of n. A new type is added to c.order after the
// named types that it contains.
func (c *checkWriter) registerType(n *clc.TypeNode) *typeUse {
	use := c.types[n]
	if use != nil {
		return use
	}
	use = &typeUse{}
	seen := map[*clc.TypeNode]bool{}
	var visit func(*clc.TypeNode)
	visit = func(record *clc.TypeNode) {
		for _, m := range record.FieldTypes {
			m = m.InnermostElem().Unaligned()
			if m.TagKind == clc.Void || seen[m] {
				continue
			}
			seen[m] = true
			if m.IsRecord() && m.Spelling == "" && m.SampleExpr == "" {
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
		if n.Kind == clc.Incomplete {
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
		if n.Kind == clc.Enum {
			c.enumCheck(n, name)
		} else {
			c.recordCheck(n, name)
		}
		if !use.always {
			c.line("#endif")
		}
	}
}

func (c *checkWriter) enumCheck(n *clc.TypeNode, name string) {
	if n.Spelling != "" {
		c.assert(name, "%s", c.sizeCondition(n))
	}
	for _, e := range n.Enumerators {
		v := constant.MakeInt64(e.Value)
		if n.Elem.Kind == clc.ULong {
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
	seen   map[*clc.TypeNode]bool
}

func (c *checkWriter) recordCheck(n *clc.TypeNode, name string) {
	r := recordCheckWriter{checkWriter: c, name: name, typ: n.Spelling, object: "((" + n.Spelling + " *)0)->", seen: map[*clc.TypeNode]bool{}}
	if n.Spelling == "" {
		r.typ, r.object = "__typeof__("+n.SampleExpr+")", n.SampleExpr+"."
		if n.SampleSpace != clc.Private {
			r.space = "__" + n.SampleSpace.String() + " "
		}
	}
	c.assert(name, "sizeof(%s) == %d", c.protectWords(r.typ), n.Size)
	r.members(n, "", 0)
}

// members checks the members of n, which lies at an offset in the outermost struct.
// path is the member accesses that lead to n, such as "a.b.".
func (r *recordCheckWriter) members(n *clc.TypeNode, path string, offset int) {
	for i, f := range n.Fields {
		t, at := n.FieldTypes[i], offset+f.Offset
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
			if t.Kind != clc.Array {
				break
			}
			t, member = t.Base.TypeNode, member+"[0]"
		}
		// Subtracting pointers is an error unless they point to the same type.
		t = t.Unaligned()
		if t.Spelling != "" {
			terms = append(terms, "sizeof(&"+r.object+member+" - ("+r.space+r.protectWords(t.Spelling)+" *)0) > 0")
		}
		// The terms are joined with &, because compilers warn about && between constants.
		r.assert(r.name+"."+path+f.Name, "((%s))", strings.Join(terms, ") & ("))
		if t.IsRecord() && r.types[t] == nil && !r.seen[t] {
			r.seen[t] = true
			r.members(t, member+".", at)
		}
	}
}

// mayBeRenamed reports whether a member may have another name on the device. That
// is so if its name is made from __LINE__, or if it is both a library function and
// a macro of the program: PoCL renames library functions with macros of its own.
func (c *checkWriter) mayBeRenamed(member string) bool {
	if c.MembersNamedByLine[c.Set.Intern(member)] {
		return true
	}
	return isUserMacro(c.Parser, member) && variation.IsLibraryFunction(member)
}
