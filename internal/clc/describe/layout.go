package describe

import (
	"strconv"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/format/binfile"
)

// layouts gives types the names that spec.Param.Type holds. Stored files have those, so
// they must never change.
type layouts map[*clc.Type]string

func (known layouts) of(t *clc.Type) string {
	switch t.Kind {
	case clc.Enum:
		return known.of(t.Elem)
	case clc.Array:
		return known.of(t.Elem) + "[" + strconv.Itoa(t.Len) + "]"
	case clc.Struct, clc.Union:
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
