package load

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// MaxValueSets is how many sets of values one kernel is built for. A build is slow, and is kept
// for as long as its program is.
const MaxValueSets = 16

// ValueSet is the arguments for a kernel's specialized parameters. Equal ones are the same *ValueSet.
type ValueSet struct {
	values []reading.Value
	name   string // such as "radius=3, dims=2"
}

// list returns the values in s, which may be nil.
func (s *ValueSet) list() []reading.Value {
	if s == nil {
		return nil
	}
	return s.values
}

// ValueSets holds those that one kernel gets builds for: the first that its launches bring.
type ValueSets struct {
	mu sync.Mutex // is held to add one
	// Launches read the list without a lock, so it is replaced and never changed.
	all atomic.Pointer[[]*ValueSet]
}

// ValueSets returns those of a kernel, or nil if it is not to be specialized.
func (p *Program) ValueSets(kernel string) *ValueSets {
	if p.hasOneBuild() || !p.canRead() || p.device.Quirks.WorseWhenToldMore {
		return nil
	}
	return &p.buildsOf(kernel).valueSets
}

// Find returns the set with some values for a kernel's params, which it adds if it is new. It
// returns nil if there is no room for that. It allocates only to add one.
func (s *ValueSets) Find(values []reading.Value, params []spec.Param) *ValueSet {
	if found, all := s.lookUp(values); found != nil || len(all) == MaxValueSets {
		return found
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	found, all := s.lookUp(values)
	if found == nil && len(all) < MaxValueSets {
		found = &ValueSet{slices.Clone(values), formatValues(values, params)}
		longer := append(slices.Clip(all), found)
		s.all.Store(&longer)
	}
	return found
}

func (s *ValueSets) lookUp(values []reading.Value) (found *ValueSet, all []*ValueSet) {
	if list := s.all.Load(); list != nil {
		all = *list
	}
	for _, set := range all {
		if slices.Equal(set.values, values) {
			return set, all
		}
	}
	return nil, all
}

func formatValues(values []reading.Value, params []spec.Param) string {
	parts := make([]string, len(values))
	for i, v := range values {
		param := &params[v.Param]
		if unused := 64 - 8*param.Size; strings.HasPrefix(param.Type, "u") {
			parts[i] = fmt.Sprintf("%s=%d", param.Name, v.Bits)
		} else {
			parts[i] = fmt.Sprintf("%s=%d", param.Name, int64(v.Bits)<<unused>>unused)
		}
	}
	return strings.Join(parts, ", ")
}
