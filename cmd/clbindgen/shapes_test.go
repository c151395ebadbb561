package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc/analysis"
	"github.com/clbindgen/clbindgen/internal/clc/clctest"
)

// guardWriter writes the statements of a kernel whose guards have a random shape: shifted ids, tests
// for equality, alternatives and branches. Many such kernels have no work size. Where one has,
// it is below 48 in each dimension.
type guardWriter struct {
	*rand.Rand
	// ids names the variable that holds the id in each dimension.
	ids []string
}

// shift returns what to write after an id. It subtracts at most 15.
func (w guardWriter) shift() string {
	n := randomBound(w.Rand, w.IntN(2))
	return pick(w.Rand, "", "", " + 2", " - 3", " + s", " + u", " + (u % 9 + 1)",
		" + max((int)"+n+", -15)", " + max((long)"+n+", -15l)", " - ("+n+" & 15)")
}

// limit returns a bound of at most 20.
func (w guardWriter) limit() string {
	n := randomBound(w.Rand, w.IntN(2))
	return pick(w.Rand, "0", "5", "i % 20", "min((int)"+n+", 20)", "min((uint)"+n+", 20u)", "min((long)"+n+", 20l)")
}

// test returns a condition that most often bounds an id.
func (w guardWriter) test(id string) string {
	bound := func() string { return id + pick(w.Rand, " < ", " < ", " <= ", " == ") + w.limit() }
	other := pick(w.Rand, "c & 1", "i > 20", id+" > 2", id+" != "+w.limit(), id+" % 2")
	return pick(w.Rand, bound(), bound(), bound(), bound(), "!"+id,
		"("+bound()+" || "+bound()+")", other+" && "+bound(), "("+bound()+" || "+pick(w.Rand, bound(), other)+")")
}

// guard returns a condition with a test of each id.
func (w guardWriter) guard() string {
	var tests []string
	for _, id := range w.ids {
		tests = append(tests, w.test(id))
	}
	return strings.Join(tests, " && ")
}

// work returns a statement that shows in the work-item's own element.
func (w guardWriter) work() string {
	index := "get_global_id(0)"
	if len(w.ids) > 1 {
		index += " + 48 * get_global_id(1)"
	}
	return fmt.Sprintf("hits[%s] += %d;", index, 1+w.IntN(1000))
}

// statements returns code whose branches nest up to some depth.
func (w guardWriter) statements(depth int) string {
	guard := w.guard()
	if depth == 0 {
		return pick(w.Rand, "if ("+guard+") "+w.work(), "if ("+guard+") { "+w.work()+" return; }", "if (!("+guard+")) return; "+w.work())
	}
	a, b := w.statements(depth-1), w.statements(w.IntN(depth))
	choice := pick(w.Rand, "s & 1", w.ids[0]+" > 3", guard)
	return pick(w.Rand,
		a+" "+b,
		fmt.Sprintf("if (%s) { %s } else { %s }", choice, a, b),
		fmt.Sprintf("if (%s) %s else { %s }", guard, w.work(), pick(w.Rand, a, a, w.work())),
		fmt.Sprintf("if (%s) { %s } %s", choice, a, pick(w.Rand, b, b, w.work())),
		fmt.Sprintf("if (%s) { if (!(%s)) return; } else if (!(%s)) return; %s", choice, w.guard(), w.guard(), w.work()),
		fmt.Sprintf("if (%s) %s; %s", choice, pick(w.Rand, "i = 19", "c = 0", w.ids[0]+" -= 2"), a),
	)
}

// body returns the code between a kernel's braces.
func (w guardWriter) body() (body string) {
	for dim, id := range w.ids {
		body += fmt.Sprintf("%s %s = get_global_id(%d)%s; ", pick(w.Rand, "int", "int", "short", "uint", "long", "size_t"), id, dim, w.shift())
	}
	return body + w.statements(w.IntN(3))
}

// hasWorkSize reports whether the prover finds a size for the first kernel in some source.
func hasWorkSize(t *testing.T, source string) bool {
	program := clctest.MustParse(t, source)
	_, err := analysis.New(program).Guard(program.Kernels[0])
	return err == nil
}

// randomShapes returns n kernels that a [guardWriter] writes and that have a work size, and the
// Go that lists their bindings.
func randomShapes(t *testing.T, seed uint64, n int) (source, test []byte) {
	r := rand.New(rand.NewPCG(seed, 3))
	var cl, goText bytes.Buffer
	goText.WriteString("package device\n\nvar randomShapes = []randomShape{\n")
	for tried, kept := 0, 0; kept < n; tried++ {
		require.Less(t, tried, 100*n, "hardly any kernel has a work size")
		w := guardWriter{r, []string{"x", "y"}[:pick(r, 1, 1, 2)]}
		body := w.body()
		kernel := fmt.Sprintf("kernel void shape%d(global int *hits, char c, ushort s, int i, uint u, long l, ulong ul) {\n%s\n}\n", kept, body)
		if hasWorkSize(t, kernel) {
			cl.WriteString(kernel)
			fmt.Fprintf(&goText, "\t{Shape%d, %d, %q},\n", kept, len(w.ids), body)
			kept++
		}
	}
	goText.WriteString("}\n")
	return cl.Bytes(), goText.Bytes()
}
