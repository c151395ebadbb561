package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
)

// randomBound returns an integer expression in OpenCL C over the parameters of the
// kernels that randomGuards makes. It never divides by zero.
func randomBound(r *rand.Rand, depth int) string {
	if depth == 0 {
		return pick(r, "c", "s", "i", "u", "l", "ul", "i", "u", "1", "3", "7u", "-2", "100", "0x7fffffff", "0xffffffffu", "5l")
	}
	x, y := randomBound(r, depth-1), randomBound(r, r.IntN(depth))
	typ := pick(r, "char", "uchar", "short", "int", "uint", "long", "ulong", "size_t")
	return pick(r,
		fmt.Sprintf("(%s %s %s)", x, pick(r, "+", "-", "*"), y),
		fmt.Sprintf("(%s %s %s)", x, pick(r, "+", "-", "&", "|", "^"), y),
		fmt.Sprintf("(%s %s %s)", x, pick(r, "/", "%"), pick(r, "4", "-3", "3u", "(("+y+" & 7) + 1)")),
		fmt.Sprintf("(%s %s %s)", x, pick(r, "<<", ">>"), pick(r, "1", "4", "c")),
		fmt.Sprintf("(%s %s)", pick(r, "-", "~", "("+typ+")"), x),
		fmt.Sprintf("%s((%s)%s, (%[2]s)%[4]s)", pick(r, "min", "max"), typ, x, y),
	)
}

// randomGuards returns n kernels whose guards have a random bound, and the Go that
// lists their bindings. A second bound keeps every launch small.
func randomGuards(seed uint64, n int) (source, test []byte) {
	r := rand.New(rand.NewPCG(seed, 2))
	var cl, goText bytes.Buffer
	goText.WriteString("package device\n\nvar randomGuards = []randomGuard{\n")
	for k := range n {
		guard := fmt.Sprintf("%s %s %s", pick(r, "id", "id", "id + 2", "3 * id + 1"), pick(r, ">=", ">"), randomBound(r, 1+r.IntN(3)))
		fmt.Fprintf(&cl, "kernel void guard%d(global int *hits, char c, ushort s, int i, uint u, long l, ulong ul) {\n", k)
		fmt.Fprintf(&cl, "%s id = get_global_id(0);\nif (id >= 64 || %s) return;\nhits[id]++;\n}\n", pick(r, "int", "uint", "long", "size_t"), guard)
		fmt.Fprintf(&goText, "\t{Guard%d, %q},\n", k, guard)
	}
	goText.WriteString("}\n")
	return cl.Bytes(), goText.Bytes()
}
