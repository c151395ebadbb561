package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
)

// A shape is a random OpenCL C type.
type shape struct {
	// before and after surround a member's name.
	before, after string
	// views lists sets of numbers that share no bytes. Between them they hold
	// every number, so every member of every union has its turn.
	views [][]leaf
	// bound is at least the size in bytes.
	bound int
}

// A leaf is one number, with the way to it in C and in Go.
type leaf struct{ c, goPath, scalar string }

// maxShape keeps an argument within the 1024 bytes that every device takes.
const maxShape = 900

type shaper struct {
	*rand.Rand
	named   []shape
	members int
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// below returns views as seen from what holds them.
func below(views [][]leaf, c, goPath string) [][]leaf {
	out := make([][]leaf, len(views))
	for i, view := range views {
		for _, l := range view {
			out[i] = append(out[i], leaf{c + l.c, goPath + l.goPath, l.scalar})
		}
	}
	return out
}

// beside joins the views of two things that share no bytes.
func beside(a, b [][]leaf) [][]leaf {
	if len(a) == 0 {
		return b
	}
	out := make([][]leaf, max(len(a), len(b)))
	for i := range out {
		out[i] = slices.Concat(a[i%len(a)], b[i%len(b)])
	}
	return out
}

var scalarSizes = map[string]int{
	"char": 1, "uchar": 1, "short": 2, "ushort": 2, "int": 4, "uint": 4, "long": 8, "ulong": 8, "float": 4, "double": 8, "sign_t": 4,
}

func (s *shaper) number() shape {
	name := pick(s.Rand, "char", "uchar", "char", "short", "ushort", "int", "uint", "long", "ulong", "float", "double", "sign_t")
	one := shape{before: name, views: [][]leaf{{{scalar: name}}}, bound: scalarSizes[name]}
	lanes := pick(s.Rand, 1, 1, 1, 1, 1, 1, 2, 3, 3, 4, 8, 16)
	if lanes == 1 || name == "sign_t" {
		return one
	}
	vector := shape{before: name + strconv.Itoa(lanes), bound: one.bound * (lanes + lanes%2)}
	for i := range lanes {
		lane := strconv.Itoa(i)
		if lanes <= 4 {
			lane = "XYZW"[i : i+1]
		}
		vector.views = beside(vector.views, below(one.views, fmt.Sprintf(".s%x", i), "."+lane))
	}
	return vector
}

func (s *shaper) member(depth int) shape {
	var t shape
	switch n := s.IntN(8); {
	case n == 0 && depth < 2:
		t = s.record(depth + 1)
	case n == 1 && len(s.named) > 0:
		t = pick(s.Rand, s.named...)
	default:
		t = s.number()
	}
	for s.IntN(5) == 0 {
		n := 1 + s.IntN(3)
		array := shape{before: t.before, after: fmt.Sprintf("[%d]%s", n, t.after), bound: n * t.bound}
		for i := range n {
			array.views = beside(array.views, below(t.views, fmt.Sprintf("[%d]", i), "."+strconv.Itoa(i)))
		}
		t = array
	}
	return t
}

func (s *shaper) record(depth int) shape {
	kind := pick(s.Rand, "struct", "struct", "union")
	t := shape{before: kind + pick(s.Rand, "", "", "", " __attribute__((packed))", " __attribute__((aligned(32)))") + " {", bound: 32}
	for range 1 + s.IntN(6-2*depth) {
		m := s.member(depth)
		if s.members++; depth < 2 && s.IntN(8) == 0 {
			m = s.record(depth + 1)
			t.before += " " + m.before + ";"
		} else {
			n := strconv.Itoa(s.members)
			attribute := pick(s.Rand, "", "", "", "", "", "", "", "", " __attribute__((aligned(16)))", " __attribute__((packed))")
			t.before += " " + m.before + " f" + n + m.after + attribute + ";"
			m.views = below(m.views, ".f"+n, ".F"+n)
		}
		if t.bound += 2 * max(m.bound, 8); kind == "union" {
			t.views = append(t.views, m.views...)
		} else {
			t.views = beside(t.views, m.views)
		}
	}
	t.before += " }"
	return t
}

// randomLayouts returns n random types with a kernel each, and the Go test that runs them.
func randomLayouts(seed uint64, n int) (source, test []byte) {
	s := &shaper{Rand: rand.New(rand.NewPCG(seed, 0))}
	cl := bytes.NewBufferString("typedef enum { MINUS = -1, PLUS = 1 } sign_t;\n")
	goText := bytes.NewBufferString("package device\n\nimport \"testing\"\n")
	for len(s.named) < n {
		t, name := s.record(0), "R"+strconv.Itoa(len(s.named))
		if t.bound > maxShape || len(slices.Concat(t.views...)) > 100 {
			continue
		}
		definition := "typedef " + t.before + " " + name + ";\n"
		if s.IntN(5) == 0 {
			definition = fmt.Sprintf("#pragma pack(push, %d)\n%s#pragma pack(pop)\n", pick(s.Rand, 1, 2, 4), definition)
		}
		t.before = name
		s.named = append(s.named, t)
		cl.WriteString("\n" + definition)
		writeToucher(cl, t)
		fmt.Fprintf(goText, "\nfunc TestLayout%s(t *testing.T) {\n\tt.Log(%q)\n\tcheckLayout(t, Touch%[1]s,\n", name, definition)
		for _, view := range t.views {
			var paths []string
			for _, l := range view {
				paths = append(paths, l.goPath[1:])
			}
			fmt.Fprintf(goText, "\t\t%#v,\n", paths)
		}
		goText.WriteString("\t)\n}\n")
	}
	return cl.Bytes(), goText.Bytes()
}

// writeToucher writes the kernel that testdata/device/layout_test.go describes.
func writeToucher(w *bytes.Buffer, t shape) {
	fmt.Fprintf(w, "//clbindgen:global 1\nkernel void touch_%s(global %[1]s *records, %[1]s value, int view, global ulong *seen, global ulong *next) {\n", t.before)
	for v, view := range t.views {
		fmt.Fprintf(w, "  if (view == %d) {\n", v)
		for side, record := range []string{"records[1]", "value"} {
			for i, l := range view {
				read, write := "%s", "%s"
				switch l.scalar {
				case "float":
					read, write = "as_uint(%s)", "as_float((uint)%s)"
				case "double":
					read, write = "as_ulong(%s)", "as_double(%s)"
				}
				fmt.Fprintf(w, "    seen[%d] = "+read+"; %s = "+write+";\n", side*len(view)+i, record+l.c, record+l.c, fmt.Sprintf("next[%d]", i))
			}
		}
		w.WriteString("  }\n")
	}
	w.WriteString("  records[2] = value;\n}\n")
}
