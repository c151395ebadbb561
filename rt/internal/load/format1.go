package load

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/clbindgen/clbindgen/rt/spec"
)

// Bindings of format 1 do not set spec.Param.Misaligned. Their source ends in checks
// that say as much, in lines of a fixed form, which this file reads:
//
//	__kernel void k(__global int *, struct wire);
//	typedef char clbindgen_3_wire_count[((__builtin_offsetof(struct wire, count) == 1) & (sizeof(…) == 4) & (sizeof(&… - (int *)0) > 0)) ? 1 : -1];
//
// The line of an array has a size for each dimension, and last that of an element.

const checksHeading = "\n/* These fail to build if the device sees a declaration otherwise than the bindings do. */\n"

var memberCheck = sync.OnceValue(func() *regexp.Regexp {
	const (
		offset      = `__builtin_offsetof\(([^,]+), [^)]+\) == (\d+)\)`
		size        = ` & \(sizeof\([^=]+ == (\d+)\)`
		elementSize = `(?:` + size + `)*`
		elementType = ` & \(sizeof\(&.* - \((?:__global |__constant |__local )?(.+) \*\)0\)`
	)
	return regexp.MustCompile(offset + size + elementSize + elementType)
})

// member is a member of a struct or union, as a check describes it.
type member struct {
	offset, size int
	// elementType and elementSize describe the member itself unless it is an array.
	elementType string
	elementSize int
}

// layouts holds the members of each struct and union, by the type's spelling.
type layouts struct {
	members map[string][]member
	known   map[string]placement
}

// placement says how the numbers and vectors within a type lie.
type placement struct {
	largest    int // the size of the largest
	misaligned bool
}

// markMisaligned returns p's kernels, with Misaligned set where the checks show it.
func markMisaligned(p *spec.Program) []spec.Kernel {
	_, checks, _ := strings.Cut(p.Source, checksHeading)
	if p.OriginalDigest != "" || !strings.Contains(checks, "__builtin_offsetof") {
		return p.Kernels
	}
	signatures := readSignatures(checks)
	// Most programs pass no struct by value, and their members need not be read.
	types := sync.OnceValue(func() layouts { return readLayouts(checks) })
	kernels := cloneKernels(p.Kernels)
	for _, k := range kernels {
		spellings := signatures[k.Name]
		if len(spellings) != len(k.Params) {
			continue
		}
		for i, param := range k.Params {
			if param.Kind == spec.Value && strings.Contains(checks, "__builtin_offsetof("+spellings[i]+",") {
				k.Params[i].Misaligned = param.Misaligned || types().placementOf(spellings[i], param.Size).misaligned
			}
		}
	}
	return kernels
}

// readSignatures returns the spellings of each kernel's parameter types.
func readSignatures(checks string) map[string][]string {
	signatures := map[string][]string{}
	for line := range strings.Lines(checks) {
		if declaration, ok := strings.CutPrefix(line, "__kernel void "); ok {
			name, params, _ := strings.Cut(strings.TrimSuffix(declaration, ");\n"), "(")
			signatures[name] = strings.Split(params, ", ")
		}
	}
	return signatures
}

func readLayouts(checks string) layouts {
	l := layouts{members: map[string][]member{}, known: map[string]placement{}}
	for line := range strings.Lines(checks) {
		match := memberCheck().FindStringSubmatch(line)
		if match == nil {
			continue
		}
		m := member{elementType: match[5]}
		m.offset, _ = strconv.Atoi(match[2])
		m.size, _ = strconv.Atoi(match[3])
		m.elementSize = m.size
		if match[4] != "" {
			m.elementSize, _ = strconv.Atoi(match[4])
		}
		l.members[match[1]] = append(l.members[match[1]], m)
	}
	return l
}

// placementOf describes a type. One that has no members is a number or a vector.
func (l layouts) placementOf(spelling string, size int) placement {
	if l.members[spelling] == nil {
		return placement{largest: max(size, 1)}
	}
	if p, ok := l.known[spelling]; ok {
		return p
	}
	p := placement{largest: 1}
	l.known[spelling] = p // Text that is not ours could make a type contain itself.
	for _, m := range l.members[spelling] {
		inner := l.placementOf(m.elementType, m.elementSize)
		laterElements := m.size > m.elementSize && m.elementSize%inner.largest != 0
		p.largest = max(p.largest, inner.largest)
		p.misaligned = p.misaligned || inner.misaligned || m.offset%inner.largest != 0 || laterElements
	}
	l.known[spelling] = p
	return p
}
