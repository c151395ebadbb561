package device

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// external is a name that one unit of a linked program defines or uses.
type external struct {
	clc.External
	place reading.Place
}

// CheckLink implements [reading.Inspector].
func (Inspector) CheckLink(units []reading.Input) error {
	var all []external
	definitions := map[string]external{}
	for _, in := range units {
		s, err := parse(in)
		var gap *reading.Gap
		switch {
		case errors.As(err, &gap) && strings.HasPrefix(gap.Reason, cpp.CannotInclude):
			file, _, _ := strings.Cut(gap.Reason, ": ")
			return &reading.Gap{Place: gap.Place, Reason: file + ": it is not among the headers that NewObject was given"}
		case gap != nil:
			continue
		case err != nil:
			return err
		}
		for _, e := range s.parser.Externals() {
			placed := external{e, s.placeIn(s.parser.Set, s.parser.TokenAt(e.Index).Pos)}
			if all = append(all, placed); e.IsDefined {
				definitions[e.Name] = placed
			}
		}
	}
	known := agreements{}
	for _, e := range all {
		if definition, ok := definitions[e.Name]; ok && !known.ofExternals(&e.External, &definition.External) {
			return &reading.Gap{Place: e.place, Reason: conflict(&e, &definition)}
		}
	}
	return nil
}

func conflict(e, definition *external) string {
	text := fmt.Sprintf("%s is declared as %s, but defined at %s as %s", e.Name, e, definition.place, definition)
	if e.String() == definition.String() {
		text += ", where a struct or union has other members"
	}
	return text
}

// String returns a declaration such as "float scale(global float*, int)".
func (e *external) String() string {
	if !e.IsFunction {
		return e.Type.String() + " " + e.Name
	}
	params := make([]string, len(e.Params))
	for i, t := range e.Params {
		params[i] = t.String()
	}
	return fmt.Sprintf("%s %s(%s)", e.Type, e.Name, strings.Join(params, ", "))
}

// agreements holds whether pairs of types from two units are the same. A pair counts as the
// same while it is being compared, since a struct may point to itself.
type agreements map[[2]*syntax.Type]bool

func (known agreements) ofExternals(a, b *clc.External) bool {
	return a.IsFunction == b.IsFunction && known.of(a.Type, b.Type) && slices.EqualFunc(a.Params, b.Params, known.of)
}

func (known agreements) of(a, b *syntax.Type) bool {
	pair := [2]*syntax.Type{a, b}
	if _, ok := known[pair]; !ok {
		known[pair] = true
		known[pair] = known.compare(a, b)
	}
	return known[pair]
}

// compare is false only for types that surely differ. The names of members do not count.
func (known agreements) compare(a, b *syntax.Type) bool {
	switch {
	case a.Kind == syntax.Unknown || b.Kind == syntax.Unknown:
		return true
	case a.Kind != b.Kind:
		return false
	case a.Kind == syntax.Pointer:
		return a.Space == b.Space && (a.Elem.Kind == syntax.Void || b.Elem.Kind == syntax.Void || known.of(a.Elem, b.Elem))
	case a.Kind == syntax.Array: // A declaration may leave out the length.
		return (a.Len == b.Len || a.Len == 0 || b.Len == 0) && known.of(a.Elem, b.Elem)
	case a.IsRecord(): // One unit may never define it.
		sameField := func(f, g syntax.Field) bool { return f.Offset == g.Offset && known.of(f.Type, g.Type) }
		return a.Fields == nil || b.Fields == nil || a.Size == b.Size && slices.EqualFunc(a.Fields, b.Fields, sameField)
	}
	return a.String() == b.String()
}
