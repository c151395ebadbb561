package tune

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/clbindgen/clbindgen/internal/tuning"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/spec"
	"github.com/clbindgen/clbindgen/rt/tune/internal/search"
)

// maxCombinations limits those of the macros' values, before any condition is applied.
const maxCombinations = 1 << 20

// space is the candidates. Its first axis is the combinations of macros that meet the
// conditions, and each further one the groups for a kernel. The first setting on each is
// the default.
type space struct {
	program *spec.Program
	values  [][]int64 // for each macro, in ascending order
	// combinations numbers them in mixed radix, with a digit for each macro.
	combinations []int
	kernels      []groupAxis
}

type groupAxis struct {
	kernel string
	groups [][3]int
}

func newSpace(p *spec.Program) (*space, error) {
	defaults, err := tuning.Read(p, p.Options)
	if err != nil {
		return nil, errs.BadArgument("%v", err)
	}
	s := &space{program: p}
	count, first := 1, 0
	for _, t := range p.Tunables {
		values := slices.Compact(slices.Sorted(slices.Values(append(slices.Clone(t.Values), defaults[t.Name]))))
		first += count * slices.Index(values, defaults[t.Name])
		s.values, count = append(s.values, values), count*len(values)
		if count > maxCombinations {
			return nil, errs.BadArgument("the macros of %s have more than the limit of %d combinations", p.Name, maxCombinations)
		}
	}
	s.combinations = []int{first}
	for n := range count {
		if n != first && tuning.Broken(p, s.macros(n)) == nil {
			s.combinations = append(s.combinations, n)
		}
	}
	return s, nil
}

func (s *space) macros(combination int) tuning.Macros {
	macros := make(tuning.Macros, len(s.values))
	for i, values := range s.values {
		macros[s.program.Tunables[i].Name] = values[combination%len(values)]
		combination /= len(values)
	}
	return macros
}

// addGroups adds an axis for each kernel among the launches whose group the runtime picks.
func (s *space) addGroups(launches []rt.Span, device *rt.DeviceInfo) {
	for _, k := range s.program.Kernels {
		i := slices.IndexFunc(launches, func(l rt.Span) bool { return l.Program == s.program.Name && l.Name == k.Name })
		if i >= 0 && tuning.PicksGroup(&k) && launches[i].Group[0] > 0 {
			s.kernels = append(s.kernels, groupAxis{k.Name, groupsFor(launches[i], device)})
		}
	}
}

// groupsFor returns the group that a launch had, and then others whose sides are powers of two.
func groupsFor(launch rt.Span, device *rt.DeviceInfo) [][3]int {
	const fewestItems = 16 // Fewer would leave part of any device's vector unit idle.
	sides := func(dimension int) (sides []int) {
		for n := 1; n <= min(launch.Size[dimension], device.MaxGroupSizes[dimension]); n *= 2 {
			sides = append(sides, n)
		}
		return sides
	}
	groups := [][3]int{launch.Group}
	for _, z := range sides(2) {
		for _, y := range sides(1) {
			for _, x := range sides(0) {
				if group := [3]int{x, y, z}; group != launch.Group && fewestItems <= x*y*z && x*y*z <= device.MaxGroupSize {
					groups = append(groups, group)
				}
			}
		}
	}
	return groups
}

// axes returns s as the search sees it: a value by its rank, and a group by its logarithms.
func (s *space) axes() search.Space {
	axes := make(search.Space, 1+len(s.kernels))
	for _, combination := range s.combinations {
		ranks := make([]float64, len(s.values))
		for i, values := range s.values {
			ranks[i] = float64(combination%len(values)) / float64(max(len(values)-1, 1))
			combination /= len(values)
		}
		axes[0].Coordinates = append(axes[0].Coordinates, ranks)
	}
	scale := func(n int) float64 { return float64(bits.Len(uint(n))) / 6 }
	for i, k := range s.kernels {
		for _, g := range k.groups {
			axes[1+i].Coordinates = append(axes[1+i].Coordinates, []float64{scale(g[0]), scale(g[1]), scale(g[2])})
		}
	}
	return axes
}

// trial returns the candidate at a point. Axes that the point lacks have their defaults.
func (s *space) trial(p search.Point) Trial {
	t := Trial{Macros: s.macros(s.combinations[p[0]]), Groups: map[string][3]int{}}
	for i, setting := range p[1:] {
		if setting > 0 {
			t.Groups[s.kernels[i].kernel] = s.kernels[i].groups[setting]
		}
	}
	return t
}

// holds reports whether a point from a file is one of s.
func (s *space) holds(p search.Point) bool {
	if len(p) == 0 || len(p) > 1+len(s.kernels) || uint(p[0]) >= uint(len(s.combinations)) {
		return false
	}
	for i, setting := range p[1:] {
		if uint(setting) >= uint(len(s.kernels[i].groups)) {
			return false
		}
	}
	return true
}

// padded returns p with the default on each axis that it lacks.
func (s *space) padded(p search.Point) search.Point {
	return slices.Concat(p, make(search.Point, 1+len(s.kernels)-len(p)))
}

func sameChoice(a, b Trial) bool {
	return maps.Equal(a.Macros, b.Macros) && maps.Equal(a.Groups, b.Groups)
}
