package describe

import (
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/launchrule"
)

// maxParts limits the fields and elements that are looked at in one parameter.
const maxParts = 256

// Members returns launchrule.Rules.Members for a kernel. Of an array or a vector, only the first
// and the last element are listed. A union has none, since it may hold any of its members.
func Members(k *clc.Kernel) map[int][]launchrule.Member {
	members := map[int][]launchrule.Member{}
	for i, p := range k.Params {
		parts := 0
		var visit func(t *clc.Type, name string, offset int)
		visit = func(t *clc.Type, name string, offset int) {
			switch parts++; {
			case parts > maxParts || t.Size == 0 || t.Kind == clc.Union:
			case t.Kind == clc.Struct:
				for _, f := range t.Fields {
					visit(f.Type, strings.Trim(name+"."+f.Name, "."), offset+f.Offset)
				}
			case t.Kind == clc.Array || t.Kind == clc.Vector:
				for _, n := range slices.Compact([]int{0, t.Len - 1}) {
					visit(t.Elem, name+"["+strconv.Itoa(n)+"]", offset+n*t.Elem.Size)
				}
			default:
				members[i] = append(members[i], launchrule.Member{Name: name, Offset: offset, Type: layouts{}.of(t)})
			}
		}
		if p.Type.Kind == clc.Struct {
			visit(p.Type, "", 0)
		}
	}
	return members
}
