package gen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/gen"
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// What the bindings look like, and that they run, is tested through the command,
// in cmd/clbindgen.

func parse(t testing.TB, source string) gen.Program {
	t.Helper()
	name := filepath.Join(t.TempDir(), "k.cl")
	require.NoError(t, os.WriteFile(name, []byte(source), 0o666))
	model, err := clc.Parse(clc.Config{}, name)
	require.NoError(t, err)
	return gen.Program{Name: "k", Model: model, Sources: []string{name}, Output: "k_cl.go"}
}

func TestDescribe(t *testing.T) {
	p := parse(t, "//clbindgen:global n, 2\nkernel void k(constant float3 *x, local int *tmp, write_only image2d_t out, short n) {}")
	specs, err := gen.Describe(gen.Config{}, p)
	require.NoError(t, err)
	require.Equal(t, []spec.Kernel{{Name: "k", Dims: 2, Params: []spec.Param{
		{Name: "x", Kind: spec.Constant, Size: 16, Type: "float3", Access: spec.ReadOnly},
		{Name: "tmp", Kind: spec.Local, Size: 4, Type: "int"},
		{Name: "out", Kind: spec.Image2D, Access: spec.WriteOnly},
		{Name: "n", Kind: spec.Value, Size: 2, Type: "short"},
	}}}, specs[0].Kernels)
	require.Contains(t, specs[0].Source, "kernel void k(")
}

func TestBadConfig(t *testing.T) {
	good := parse(t, "kernel void k(int n) {}")
	for want, change := range map[string]func(*gen.Config, *gen.Program){
		"needs a Name and a Model":   func(_ *gen.Config, p *gen.Program) { p.Model = nil },
		"cannot end a Go name":       func(_ *gen.Config, p *gen.Program) { p.Variant = "a-b" },
		"would not read a file":      func(_ *gen.Config, p *gen.Program) { p.Output = "../k.go" },
		"cannot embed ../k.clbin":    func(_ *gen.Config, p *gen.Program) { p.Binaries = []string{"../k.clbin"} },
		"two or more named variants": func(c *gen.Config, _ *gen.Program) { c.Generic = true },
		"-omit j matches no kernel":  func(c *gen.Config, _ *gen.Program) { c.Omit = []string{"j"} },
		"-trimprefix j: no kernel":   func(c *gen.Config, _ *gen.Program) { c.TrimPrefix = "j" },
		"is not a package name":      func(c *gen.Config, _ *gen.Program) { c.Package = "func" },
		"is not a Go identifier":     func(c *gen.Config, _ *gen.Program) { c.Names = map[string]string{"k": "K() {}"} },
	} {
		cfg, p := gen.Config{Dir: t.TempDir(), Package: "app"}, good
		change(&cfg, &p)
		_, err := gen.Generate(cfg, p)
		require.ErrorContains(t, err, want)
	}
}

func repeat(n int, text string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(text, "@", fmt.Sprint(i)))
	}
	return b.String()
}

// growing holds sources that grow with n, each in another direction.
var growing = map[string]func(n int) string{
	"kernels": func(n int) string {
		return repeat(n, `#define TILE@ 8
typedef struct { char tag; float3 pos; } body@;
// Moves the bodies.
//clbindgen:const TILE@
//clbindgen:global len(b) / TILE@ * TILE@
//clbindgen:group TILE@
//clbindgen:args
kernel void move@(global body@ *b, float dt, int steps) {}
`)
	},
	"members":     func(n int) string { return "typedef union {" + repeat(n, " int m@;") + " } u; kernel void k(u x) {}" },
	"enumerators": func(n int) string { return "enum e {" + repeat(n, " E@,") + " }; kernel void k(enum e x) {}" },
	"parameters":  func(n int) string { return "kernel void k(" + repeat(n/2, "int p@, float q@, ") + "int last) {}" },
	"conditions":  func(n int) string { return repeat(n, "//clbindgen:require x != @\n") + "kernel void k(int x) {}" },
	"colliding parameters": func(n int) string {
		// Underscores do not show in Go, so all these names give the same one.
		var params []string
		for i := range n {
			bits := fmt.Sprintf("%014b", i)
			params = append(params, "int a"+strings.NewReplacer("0", "_B", "1", "B").Replace(bits))
		}
		return "//clbindgen:args\nkernel void k(" + strings.Join(params, ", ") + ") {}"
	},
	"comment": func(n int) string { return repeat(n, "// `line` @ of\n//  - many\n") + "kernel void k(int x) {}" },
}

func generate(t testing.TB, dir string, p gen.Program) {
	t.Helper()
	_, err := gen.Generate(gen.Config{Dir: dir, Package: "app"}, p)
	require.NoError(t, err)
}

func TestMemoryGrowsLinearly(t *testing.T) {
	for name, source := range growing {
		allocated := func(n int) float64 {
			p, dir := parse(t, source(n)), t.TempDir()
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			generate(t, dir, p)
			runtime.ReadMemStats(&after)
			return float64(after.TotalAlloc - before.TotalAlloc)
		}
		require.Less(t, allocated(1000)/allocated(100), 15.0, name)
	}
}

// Every operation in these is checked at the launch, and a check repeats its operands.
func TestCodeGrowsLinearlyWithADirective(t *testing.T) {
	for name, condition := range map[string]func(n int) string{
		"products":     func(n int) string { return repeat(n, "n*") + "n > 0" },
		"divisors":     func(n int) string { return repeat(n, "n/(") + "n" + repeat(n, ")") + " > 0" },
		"shifts":       func(n int) string { return repeat(n, "n<<(") + "n" + repeat(n, ")") + " > 0" },
		"truncations":  func(n int) string { return repeat(n, "int(f*") + "n" + repeat(n, ")") + " > 0" },
		"alternatives": func(n int) string { return repeat(n/2, "n/(n-@)>0||") + "n > 0" },
	} {
		size := func(n int) float64 {
			p := parse(t, "//clbindgen:require "+condition(n)+"\nkernel void k(long n, float f) {}")
			return float64(len(generatedText(t, t.TempDir(), p)))
		}
		// Equal steps in length add about the same amount of code.
		require.Less(t, (size(140)-size(100))/(size(100)-size(60)), 1.1, name)
	}
}

func TestLimitOnAllDirectives(t *testing.T) {
	// 128 conditions of 256 operations each reach the limit.
	atLimit := repeat(128, "//clbindgen:require "+strings.Repeat("n|", 255)+"n != @\n")
	generate(t, t.TempDir(), parse(t, atLimit+"kernel void k(int n) {}"))

	for source, line := range map[string]int{
		atLimit + "kernel void k(int n) {}\n//clbindgen:global n + 1\nkernel void j(int n) {}": 130,
		// The directives above a macro apply to each kernel that it makes.
		"#define TWO kernel void j(int n) {} kernel void k(int n) {}\n" + atLimit + "TWO": 2,
	} {
		_, err := gen.Describe(gen.Config{}, parse(t, source))
		require.Regexp(t, fmt.Sprintf(`^\S*k\.cl:%d:1: the program's directives have more than the limit of 32768 operations$`, line), err)
	}
}

func BenchmarkGenerate(b *testing.B) {
	for name, source := range growing {
		for _, n := range []int{1000, 10000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				p, dir := parse(b, source(n)), b.TempDir()
				b.ReportAllocs()
				for b.Loop() {
					generate(b, dir, p)
				}
			})
		}
	}
}
