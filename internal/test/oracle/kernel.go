package oracle

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Kernel is a program with one kernel, named k.
type Kernel struct {
	// Source has a statement on each line, and a tab for each level of nesting. It
	// stays free of undefined behaviour if statements or whole blocks are removed.
	Source string
	// ElemSize is the size in bytes of what each pointer parameter points to.
	ElemSize [Pointers]int

	dims    int
	scalars []scalarParam
}

// The indices of the pointer parameters, which come first.
const (
	A    = iota // read and written in every way
	B           // the same
	Tmp         // the same, in local memory
	Keys        // gives indices and conditions
	Src         // is read at indices in [0, SrcSize), and its values go nowhere but to Sink
	Sink        // is accessed only within SinkSize
	Pointers
)

// SrcSize and SinkSize are the sizes in bytes beyond which no kernel accesses Src and Sink.
const (
	SrcSize  = 16 * (maxSrcIndex + 4)
	SinkSize = 16 * maxWorkItems * maxFlows
)

// scalarParam is an integer parameter. A wide one takes any value of its type.
type scalarParam struct {
	typ  intType
	wide bool
}

const prelude = `typedef struct { int x; short y; char z[2]; float w[2]; } item;
typedef struct { uchar first; int count; struct { ushort step[2]; } inner; long last; } settings;
typedef struct { uint first, second; } pair;
uint second_of(uint x, uint y) { return y; }
uint keep_if(uint x, int keep) { if (!keep) return 0; return x; }
void clear(uint *x) { *x = 0; }
`

// vendorPrelude takes a Printf verb for a condition of the preprocessor.
const vendorPrelude = `%s
#define VENDOR_STEP 1
typedef int vendor_int;
int vendor_step(void) { return 4; }
#else
#define VENDOR_STEP 3
typedef char vendor_int;
int vendor_step(void) { return 1; }
#endif
`

// vendorTests come out differently on Oclgrind and in clbindgen's preprocessor.
var vendorTests = []string{"#ifdef __SPIR64__", "#ifndef __SPIR64__", "#ifdef cl_khr_depth_images", "#if !defined(cl_khr_depth_images)"}

// generator writes one program.
type generator struct {
	*rand.Rand
	scope
	body    *strings.Builder
	helpers strings.Builder

	dims                   int
	usesMemory, usesVendor bool
	usesArrays, misaligns  bool
	names, flows           int // how many have been made
	budget                 int // how many more statements may have others inside them
}

// scope is what the next statement can use. A block restores it at its end.
type scope struct {
	scalars   []value // the same for all work-items
	values    []value
	variables []value // those of values that may be assigned
	compared  []value // what conditions have tested
	pointers  []pointer
	labels    []string // of later statements

	indent, loops         int
	canBreak, canContinue bool
	inHelper              bool
	uniform               bool // expressions must be the same throughout a work-group
}

// NewKernel returns a random kernel.
func NewKernel(r *rand.Rand) *Kernel { return newKernel(&generator{Rand: r}) }

// NewMisalignedKernel is [NewKernelWithArrays] for a kernel whose pointers may not be aligned.
func NewMisalignedKernel(r *rand.Rand) *Kernel {
	return newKernel(&generator{Rand: r, usesArrays: true, misaligns: true})
}

func newKernel(g *generator) *Kernel {
	g.body = &strings.Builder{}
	g.dims, g.budget = pick(g, 1, 1, 1, 2, 2, 3), 1+g.IntN(5)
	g.usesMemory, g.usesVendor = g.chance(30), g.chance(6)
	k := &Kernel{dims: g.dims}
	g.open("kernel void k(%s) {", g.parameters(k))
	for _, space := range []string{"local", "private"} {
		if g.usesArrays && g.chance(35) {
			g.declareArray(space)
		}
	}
	if g.chance(8) {
		g.asyncCopy()
	}
	if g.chance(10) { // a parameter is a variable too
		g.line("if %s n = %d; else m /= 2;", g.condition(0), g.IntN(maxScalar))
	}
	for dim := range g.dims {
		id := value{fmt.Sprintf("get_global_id(%d)", dim), ulongType, interval{0, maxGlobal + maxOffset}}
		g.declare(pick(g, intTypes...), id)
	}
	for range g.IntN(3) {
		g.statement()
	}
	if g.chance(40) {
		g.flow()
	} else {
		g.access()
	}
	g.close("}")

	k.Source = prelude
	if g.usesArrays {
		k.Source += constantPrelude
	}
	if g.usesVendor {
		k.Source += fmt.Sprintf(vendorPrelude, pick(g, vendorTests...))
	}
	k.Source += g.helpers.String() + g.body.String()
	return k
}

// parameters chooses the kernel's parameters, puts them in scope, and returns their list.
func (g *generator) parameters(k *Kernel) string {
	var list []string
	for i, name := range []string{A: "a", B: "b", Tmp: "tmp"} {
		p := pointer{text: name, space: "global", elem: pick(g, elemTypes...), isParam: true}
		if i == Tmp {
			p.space, p.elem = "local", g.pointers[A].elem
		}
		g.pointers, k.ElemSize[i] = append(g.pointers, p), p.elem.size
		list = append(list, p.typeName()+name)
	}
	list = append(list, pick(g, "global const", "constant")+" uint *keys", "global const uint *src", "global uint *sink")
	k.ElemSize[Keys], k.ElemSize[Src], k.ElemSize[Sink] = 4, 4, 4

	for _, name := range []string{"n", "m", "w"} {
		p := scalarParam{typ: pick(g, intTypes...), wide: name == "w" && g.chance(50)}
		v := value{name, p.typ, smallRange(p.typ)}
		if p.wide {
			v.interval = p.typ.whole()
		}
		k.scalars, g.scalars = append(k.scalars, p), append(g.scalars, v, v, v)
		list = append(list, p.typ.name+" "+name)
	}
	for _, part := range pick(g, settingsFields, vectorLanes, nil) {
		g.scalars = append(g.scalars, value{part.text, part.typ, smallRange(part.typ)})
	}
	return strings.Join(append(list, "settings s", "int4 v"), ", ")
}

var (
	settingsFields = []value{{text: "s.first", typ: ucharType}, {text: "s.count", typ: integer}, {text: "s.inner.step[1]", typ: ushortType}, {text: "s.last", typ: longType}}
	vectorLanes    = []value{{text: "v.x", typ: integer}, {text: "v.s1", typ: integer}, {text: "v.hi.x", typ: integer}, {text: "v.wzyx.even.lo", typ: integer}}
)

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

// name returns a new identifier.
func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) line(format string, args ...any) {
	g.body.WriteString(strings.Repeat("\t", g.indent) + fmt.Sprintf(format, args...) + "\n")
}

// open writes a line that starts a block, and close one that ends it.
func (g *generator) open(format string, args ...any) {
	g.line(format, args...)
	g.indent++
}

func (g *generator) close(format string, args ...any) {
	g.indent--
	g.line(format, args...)
}
