// Package tuning works with the macros of //clbindgen:tune, for the tool and the runtime.
//
// A program's options always define every tuned macro, since the generator adds the
// defaults to them. So the last -D of each gives the value that it is built with.
package tuning

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/clbindgen/clbindgen/internal/clopt"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// MaxGroup limits each size of a group. It is far above any device's limit, and keeps
// products within an int.
const MaxGroup = 1 << 20

// Macros holds the values of tuned macros.
type Macros map[string]int64

// Names returns the names of p's tuned macros.
func Names(p *spec.Program) []string {
	names := make([]string, len(p.Tunables))
	for i, t := range p.Tunables {
		names[i] = t.Name
	}
	return names
}

// SetsMacros reports whether the options define or undefine one of p's tuned macros.
func SetsMacros(p *spec.Program, options []string) bool {
	definitions := clopt.Definitions(options)
	return slices.ContainsFunc(p.Tunables, func(t spec.Tunable) bool {
		_, ok := definitions[t.Name]
		return ok
	})
}

// Defined returns the macros to which the options give a decimal int.
func Defined(options []string) Macros {
	macros := Macros{}
	for name, text := range clopt.Definitions(options) {
		if n, err := strconv.ParseInt(text, 10, 32); err == nil && text == strconv.FormatInt(n, 10) { // C would read 010 as 8.
			macros[name] = n
		}
	}
	return macros
}

// Read returns the values that a build with these options gives to p's tuned macros. They
// must meet its conditions, but need not be among those that it lists.
func Read(p *spec.Program, options []string) (Macros, error) {
	macros, defined := Macros{}, Defined(options)
	for _, t := range p.Tunables {
		n, ok := defined[t.Name]
		if !ok {
			return nil, fmt.Errorf("%s is tuned, so the options must give it a decimal int, as in %s", t.Name, Option(t.Name, t.Values[0]))
		}
		macros[t.Name] = n
	}
	if broken := Broken(p, macros); broken != nil {
		return nil, fmt.Errorf("%s breaks the condition %s", Format(p, macros), broken.Text)
	}
	return macros, nil
}

// Broken returns the first of p's conditions that does not hold, or nil.
func Broken(p *spec.Program, macros Macros) *spec.Formula {
	for i, condition := range p.Where {
		if holds, ok := Evaluate(condition, macros); !ok || holds == 0 {
			return &p.Where[i]
		}
	}
	return nil
}

// Group returns k's default group, with zeros for unused dimensions.
func Group(k *spec.Kernel, macros Macros) ([3]int, error) {
	group := k.Group
	for i, size := range k.TunedGroup[:min(len(k.TunedGroup), len(group))] {
		n, ok := Evaluate(size, macros)
		if !ok || n < 1 || n > MaxGroup {
			return group, fmt.Errorf("the group size %s is not from 1 to %d", size.Text, MaxGroup)
		}
		group[i] = int(n)
	}
	return group, nil
}

// Format returns words such as "TILE=16 WPT=2".
func Format(p *spec.Program, macros Macros) string {
	var text []byte
	for i, t := range p.Tunables {
		if i > 0 {
			text = append(text, ' ')
		}
		text = fmt.Appendf(text, "%s=%d", t.Name, macros[t.Name])
	}
	return string(text)
}

// Option returns the option that gives a macro a value.
func Option(name string, value int64) string { return "-D" + name + "=" + strconv.FormatInt(value, 10) }

// Options returns what a choice adds to p's options: the macros that differ from their defaults.
func Options(p *spec.Program, c *spec.Choice) (options []string) {
	defaults := clopt.Definitions(p.Options)
	for _, t := range p.Tunables {
		if n, ok := c.Macros[t.Name]; ok && strconv.FormatInt(n, 10) != defaults[t.Name] {
			options = append(options, Option(t.Name, n))
		}
	}
	return options
}

// Find returns p's choice for a device, or nil.
func Find(p *spec.Program, platform, device string) *spec.Choice {
	for i, c := range p.Choices {
		if c.Platform == platform && c.Device == device {
			return &p.Choices[i]
		}
	}
	return nil
}

// PicksGroup reports whether the runtime may round k's work size up, and picks its group.
func PicksGroup(k *spec.Kernel) bool { return (k.Guard != "" || k.RoundUp) && k.Group[0] == 0 }

// Check says why a choice does not suit p.
func Check(p *spec.Program, c *spec.Choice) error {
	for _, name := range slices.Sorted(maps.Keys(c.Macros)) {
		if !slices.Contains(Names(p), name) {
			return fmt.Errorf("%s is not a tuned macro", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Groups)) {
		if !slices.ContainsFunc(p.Kernels, func(k spec.Kernel) bool { return k.Name == name && PicksGroup(&k) }) {
			return fmt.Errorf("%s is not a kernel whose group the runtime picks", name)
		}
		if g := c.Groups[name]; min(g[0], g[1], g[2]) < 1 || max(g[0], g[1], g[2]) > MaxGroup {
			return fmt.Errorf("the group of %s has a size that is not from 1 to %d", name, MaxGroup)
		}
	}
	_, err := Read(p, slices.Concat(p.Options, Options(p, c)))
	return err
}
