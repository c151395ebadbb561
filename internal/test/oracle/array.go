package oracle

import (
	"fmt"
	"math/rand/v2"
)

// constantPrelude holds numbers that are good indices into most arrays.
const constantPrelude = `constant uint steps[32] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8};
constant uint grid[8][8] = {{2, 7}, {1, 8, 2, 8}};
uint look_up(constant uint *table, long i) { return table[i]; }
`

// NewKernelWithArrays is NewKernel for the checks on the device. The kernel also declares private, local
// and constant arrays, which it may leave, and more of its indices come from memory.
func NewKernelWithArrays(r *rand.Rand) *Kernel {
	return newKernel(&generator{Rand: r, usesArrays: true})
}

// declareArray declares an array in an address space, and puts it in scope as a pointer.
func (g *generator) declareArray(space string) {
	p := pointer{text: g.name("array"), space: space, elem: pick(g, elemTypes...)}
	length, initializer := pick(g, 6, 16, 32, 64, 256), ""
	if space == "private" {
		initializer = " = {0}"
	}
	switch g.IntN(6) {
	case 0:
		g.line("%s %s %s[2][%d]%s;", space, p.elem.name, p.text, length/2, initializer)
		p.text += "[1]"
	case 1:
		g.line("%s struct { long head; %s tail[%d]; } %s%s;", space, p.elem.name, length, p.text, initializer)
		p.text += ".tail"
	default:
		g.line("%s %s %s[%d]%s;", space, p.elem.name, p.text, length, initializer)
	}
	g.pointers = append(g.pointers, p, p)
}

// lookUp returns a small number from constant memory, or from keys.
func (g *generator) lookUp() value {
	forms := []string{"steps[%s]", "grid[1][%s]", "(*(steps + 4 + %s))", "look_up(steps, %s)", "look_up(grid[2], %s)", "vload2(%s, steps).y"}
	if !g.inHelper {
		forms = append(forms, "keys[%s]", "keys[%s]", "keys[%s]", "vload3(%s, keys).z")
	}
	return value{"(" + fmt.Sprintf(pick(g, forms...), g.leaf()) + " & 7)", unsigned, interval{0, 7}}
}
