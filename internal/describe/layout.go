package describe

import (
	"strconv"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/parser"
)

// layouts gives types the names that spec.Param.Type holds. Stored files have those, so
// they must never change.
type layouts map[*parser.Type]string

func (known layouts) of(t *parser.Type) string {
	switch t.Kind {
	case parser.Enum:
		return known.of(t.Elem)
	case parser.Array:
		return known.of(t.Elem) + "[" + strconv.Itoa(t.Len) + "]"
	case parser.Struct, parser.Union:
		if known[t] == "" {
			parts := []string{strconv.Itoa(t.Size)}
			for _, f := range t.Fields {
				parts = append(parts, f.Name, strconv.Itoa(f.Offset), known.of(f.Type))
			}
			known[t] = t.Kind.String() + " " + binfile.Hash(parts)[:16]
		}
		return known[t]
	}
	return t.String()
}
