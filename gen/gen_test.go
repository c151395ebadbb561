package gen_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/gen"
	"github.com/clbindgen/clbindgen/parser"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// What the bindings look like, and that they run, is tested through the command,
// in cmd/clbindgen.

// configFor returns the Config that binds source, as k.cl, into a new package main.
func configFor(t testing.TB, source string) gen.Config {
	t.Helper()
	name := filepath.Join(t.TempDir(), "k.cl")
	require.NoError(t, os.WriteFile(name, []byte(source), 0o666))
	return gen.Config{Files: []string{name}, Dir: filepath.Dir(name), Package: "main"}
}

// generate generates in memory.
func generate(cfg gen.Config) ([]gen.Change, error) {
	bindings, err := gen.Load(cfg)
	if err != nil {
		return nil, err
	}
	return bindings.Changes()
}

// generatedText returns all the generated files, joined.
func generatedText(t testing.TB, cfg gen.Config) []byte {
	t.Helper()
	changes, err := generate(cfg)
	require.NoError(t, err)
	var text []byte
	for _, c := range changes {
		text = append(text, c.After...)
	}
	return text
}

// write generates into cfg.Dir.
func write(t testing.TB, cfg gen.Config) *gen.Bindings {
	t.Helper()
	bindings, err := gen.Load(cfg)
	require.NoError(t, err)
	require.NoError(t, bindings.Write())
	return bindings
}

func TestPrograms(t *testing.T) {
	bindings, err := gen.Load(configFor(t, "//clbindgen:global n, 2\nkernel void k(constant float3 *x, local int *tmp, write_only image2d_t out, short n) {}"))
	require.NoError(t, err)
	specs := bindings.Programs()
	rules := specs[0].Kernels[0].Rules
	require.Len(t, rules.Size, 2)
	require.Equal(t, []spec.Kernel{{Name: "k", Dims: 2, SizeFromDirective: true, Rules: rules, Params: []spec.Param{
		{Name: "x", Kind: spec.Constant, Size: 16, Type: "float3", Access: spec.ReadOnly},
		{Name: "tmp", Kind: spec.Local, Size: 4, Type: "int"},
		{Name: "out", Kind: spec.Image2D, Access: spec.WriteOnly},
		{Name: "n", Kind: spec.Value, Size: 2, Type: "short"},
	}}}, specs[0].Kernels)
	require.Contains(t, specs[0].Source, "kernel void k(")
}

func TestChangesAreWhatWriteDoes(t *testing.T) {
	cfg := configFor(t, "typedef struct { int n; } pair;\nkernel void k(pair p) {}")
	write(t, cfg)
	var notes []string
	cfg.Output, cfg.Note = "all.go", func(text string) { notes = append(notes, text) }
	bindings, err := gen.Load(cfg)
	require.NoError(t, err)

	changes, err := bindings.Changes()
	require.NoError(t, err)
	require.Len(t, changes, 2)
	added, removed := changes[0], changes[1]
	outputs, err := cfg.Outputs()
	require.NoError(t, err)
	require.Equal(t, []string{added.Path}, outputs)
	require.NoFileExists(t, added.Path)
	require.FileExists(t, removed.Path)
	require.Nil(t, removed.After)

	require.NoError(t, bindings.Write())
	text, err := os.ReadFile(added.Path)
	require.NoError(t, err)
	require.Equal(t, added.After, text)
	require.NoFileExists(t, removed.Path)
	require.Equal(t, []string{"removed " + removed.Path + ", which is no longer generated"}, notes)

	// A checkout that converts line ends makes nothing stale.
	require.NoError(t, os.WriteFile(added.Path, bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")), 0o666))
	changes, err = bindings.Changes()
	require.NoError(t, err)
	require.Empty(t, changes)
}

func TestBadConfig(t *testing.T) {
	for want, change := range map[string]func(*gen.Config){
		"no .cl files given":          func(c *gen.Config) { c.Files = nil },
		"is a folder":                 func(c *gen.Config) { c.Files = []string{c.Dir} },
		"is letters and digits":       func(c *gen.Config) { c.Variants = []gen.Variant{{Name: "a-b"}} },
		"-variant : a variant's name": func(c *gen.Config) { c.Variants = []gen.Variant{{}} },
		"belongs in Dir":              func(c *gen.Config) { c.Output = "../k.go" },
		"must end in .go":             func(c *gen.Config) { c.Output = "_k.go" },
		"within the package's folder": func(c *gen.Config) { c.Binaries = filepath.Dir(c.Dir) },
		"-no-source needs -binaries":  func(c *gen.Config) { c.NoSource = true },
		"two or more variants":        func(c *gen.Config) { c.Generic = true },
		"syntax error in pattern":     func(c *gen.Config) { c.Args = []string{"["} },
		"-O3":                         func(c *gen.Config) { c.Compiler.Options = []string{"-O3"} },
	} {
		cfg := configFor(t, "kernel void k(int n) {}")
		change(&cfg)
		_, err := generate(cfg)
		require.ErrorContains(t, err, want)
		require.ErrorAs(t, err, new(*gen.ConfigError), want)
	}
}

func TestBadNames(t *testing.T) {
	for want, change := range map[string]func(*gen.Config){
		"-omit j matches no kernel": func(c *gen.Config) { c.Omit = []string{"j"} },
		"-trimprefix j: no kernel":  func(c *gen.Config) { c.TrimPrefix = "j" },
		"is not a package name":     func(c *gen.Config) { c.Package = "func" },
		"is not a Go identifier":    func(c *gen.Config) { c.Names = map[string]string{"k": "K() {}"} },
	} {
		cfg := configFor(t, "kernel void k(int n) {}")
		change(&cfg)
		_, err := generate(cfg)
		require.ErrorContains(t, err, want)
	}
}

func TestFaultHasItsPosition(t *testing.T) {
	cfg := configFor(t, "kernel void k(int n) {}")
	name := filepath.Join(cfg.Dir, "directives.txt")
	require.NoError(t, os.WriteFile(name, []byte("# A comment.\nj: skip\n"), 0o666))
	cfg.Directives = []string{name}
	_, err := gen.Load(cfg)
	var fault *parser.Error
	require.ErrorAs(t, err, &fault)
	require.Equal(t, parser.Pos{File: filepath.ToSlash(name), Line: 2, Col: 1}, fault.Pos)
}

func TestLinksNoDriver(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	require.NoError(t, err)
	const rt = "github.com/clbindgen/clbindgen/rt"
	imported := slices.DeleteFunc(strings.Fields(string(out)), func(path string) bool { return !strings.HasPrefix(path, rt) })
	require.Equal(t, []string{rt + "/spec"}, imported)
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

func TestMemoryGrowsLinearly(t *testing.T) {
	for name, source := range growing {
		allocated := func(n int) float64 {
			cfg := configFor(t, source(n))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			generatedText(t, cfg)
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
			cfg := configFor(t, "//clbindgen:require "+condition(n)+"\nkernel void k(long n, float f) {}")
			return float64(len(generatedText(t, cfg)))
		}
		// Equal steps in length add about the same amount of code.
		require.Less(t, (size(140)-size(100))/(size(100)-size(60)), 1.1, name)
	}
}

func TestLimitOnAllDirectives(t *testing.T) {
	// 128 conditions of 256 operations each reach the limit.
	atLimit := repeat(128, "//clbindgen:require "+strings.Repeat("n|", 255)+"n != @\n")
	generatedText(t, configFor(t, atLimit+"kernel void k(int n) {}"))

	for source, line := range map[string]int{
		atLimit + "kernel void k(int n) {}\n//clbindgen:global n + 1\nkernel void j(int n) {}": 130,
		// The directives above a macro apply to each kernel that it makes.
		"#define TWO kernel void j(int n) {} kernel void k(int n) {}\n" + atLimit + "TWO": 2,
	} {
		_, err := gen.Load(configFor(t, source))
		require.Regexp(t, fmt.Sprintf(`^\S*k\.cl:%d:1: the program's directives have more than the limit of 32768 operations$`, line), err)
	}
}

func BenchmarkGenerate(b *testing.B) {
	for name, source := range growing {
		for _, n := range []int{1000, 10000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				cfg := configFor(b, source(n))
				b.ReportAllocs()
				for b.Loop() {
					generatedText(b, cfg)
				}
			})
		}
	}
}

func TestBindingsMustComeFromLoad(t *testing.T) {
	var bindings gen.Bindings
	require.ErrorContains(t, bindings.Write(), "did not come from Load")
	_, err := bindings.Changes()
	require.ErrorContains(t, err, "did not come from Load")
	require.Empty(t, bindings.Programs())
}
