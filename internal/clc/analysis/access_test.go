package analysis

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/clctest"
)

var accessWords = strings.NewReplacer(
	"KERNEL", "kernel void k(global int *a, global const int *b, int n, int m)",
	" ID", " int i = get_global_id(0);",
)

// TestAccesses runs the cases in testdata/access, whose README.txt gives their form.
func TestAccesses(t *testing.T) {
	files, err := filepath.Glob("testdata/access/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		require.NoError(t, err)
		for _, f := range archive.Files {
			t.Run(filepath.Base(file)+"/"+f.Name, func(t *testing.T) { runAccessCase(t, accessWords.Replace(string(f.Data))) })
		}
	}
}

func runAccessCase(t *testing.T, source string) {
	p := analyze(t, source)
	k := p.Kernels[len(p.Kernels)-1]
	require.Nil(t, k.Err)
	accesses, checks := p.Accesses(k), 0
	shared := checkerFor(t, k, accesses)
	for line := range strings.Lines(source) {
		line, ok := strings.CutPrefix(strings.TrimSpace(line), "//> ")
		if !ok {
			continue
		}
		checks++
		given, want, _ := strings.Cut(line, ": ")
		if given == "unbounded" {
			assert.Equal(t, want, unboundedParams(k, accesses))
			continue
		}
		assert.Equal(t, want, checkerFor(t, k, accesses).verdict(t, given), given)
		assert.Equal(t, want, shared.verdict(t, given), "%s, after earlier launches", given)
	}
	require.NotZero(t, checks)
}

// launchChecker checks the launches of a kernel.
type launchChecker struct {
	bounds.Launch
	*bounds.Checker
	params []clc.Param
}

func checkerFor(t *testing.T, k *clc.Kernel, accesses Accesses) *launchChecker {
	require.NotNil(t, accesses.Kernel)
	decoded, err := bounds.Decode(accesses.Kernel.Encode())
	require.NoError(t, err)
	valueSizes := make([]int, len(k.Params))
	for i, param := range k.Params {
		if param.Type.Kind == clc.Sampler {
			valueSizes[i] = bounds.SamplerValueSize
		} else if !param.Pointer {
			valueSizes[i] = cmp.Or(param.Type.Size, bounds.ImageValueSize)
		}
	}
	c := &launchChecker{Launch: bounds.NewLaunch(valueSizes, 256), params: k.Params}
	c.Checker, err = bounds.NewChecker(decoded, &c.Launch)
	require.NoError(t, err)
	return c
}

func unboundedParams(k *clc.Kernel, accesses Accesses) string {
	var list []string
	for i, err := range accesses.Unbounded {
		if err != nil {
			list = append(list, fmt.Sprintf("%s at %d, %s", k.Params[i].Name, err.Pos.Line, err.Msg))
		}
	}
	if list == nil {
		return "none"
	}
	return strings.Join(list, "; ")
}

func (c *launchChecker) verdict(t *testing.T, launch string) string {
	dims := c.set(t, launch)
	doubts, w := c.Check()
	switch {
	case w != nil:
	case bounds.ObjectSet(nil).Contains(doubts):
		return "fits"
	default:
		return "undecided"
	}
	param, verb := c.params[w.Param], "reads"
	if w.Write {
		verb = "writes"
	}
	id := strings.ReplaceAll(strings.Trim(fmt.Sprint(w.WorkItem[:dims]), "[]"), " ", ",")
	switch w.Kind {
	case bounds.Coordinate:
		return fmt.Sprintf("%s %s %s at %c=%d", id, verb, param.Name, "xyz"[w.Dimension], w.At)
	case bounds.Format:
		return fmt.Sprintf("%s does not suit %s", w.Function, param.Name)
	}
	return fmt.Sprintf("%s %s %s[%v]", id, verb, param.Name, float64(w.At)/float64(max(param.Type.Size, 1)))
}

// set reads a launch such as "over=8,4 group=2,2 a=32 n=8", and returns its dimensions.
func (c *launchChecker) set(t *testing.T, text string) int {
	l := bounds.Range{Dims: 1, Global: [3]int{1, 1, 1}}
	for i, param := range c.params {
		c.setArg(i, make([]int, 16))
		if param.Pointer {
			c.SetWord(i, 1<<40)
		}
	}
	for field := range strings.FieldsSeq(text) {
		name, list, _ := strings.Cut(field, "=")
		var numbers []int
		for word := range strings.SplitSeq(list, ",") {
			n, err := strconv.ParseInt(word, 0, 64)
			require.NoError(t, err)
			numbers = append(numbers, int(n))
		}
		switch name {
		case "over":
			l.Dims = copy(l.Global[:], numbers)
		case "group":
			copy(l.Local[:], append(numbers, 1, 1))
		case "offset":
			copy(l.Offset[:], numbers)
		default:
			i := slices.IndexFunc(c.params, func(p clc.Param) bool { return p.Name == name })
			require.GreaterOrEqual(t, i, 0, name)
			c.setArg(i, numbers)
		}
	}
	c.SetRange(&l)
	return l.Dims
}

func (c *launchChecker) setArg(i int, numbers []int) {
	switch param := c.params[i]; {
	case param.Pointer:
		c.SetWord(i, uint64(numbers[0]*max(param.Type.Size, 1)))
	case param.Type.Kind == clc.Float:
		c.SetWord(i, uint64(math.Float32bits(float32(numbers[0]))))
	case len(numbers) == 1:
		c.SetWord(i, uint64(numbers[0]))
	default:
		var value []byte
		for _, n := range numbers {
			value = binary.LittleEndian.AppendUint32(value, uint32(n))
		}
		c.SetValue(i, value)
	}
}

func TestAccessesOfAnotherProgram(t *testing.T) {
	const source = "kernel void k(global int *a) { a[0] = 1; }"
	p, other := analyze(t, source), analyze(t, source)
	assert.NotNil(t, p.Accesses(p.Kernels[0]).Kernel)
	assert.Zero(t, p.Accesses(other.Kernels[0]))
}

// Each function calls the one before twice, so following them all would never end.
func TestAccessesOfTooLargeAKernel(t *testing.T) {
	source := "void f0(global int *a, int i) { a[i] = 1; }\n" +
		clctest.Repeat(30, "void f@(global int *a, int i) { f~(a, 2 * i); f~(a, 2 * i + 1); }\n") +
		"kernel void k(global int *a, int n) { f30(a, n); }"
	p := analyze(t, source)
	assert.ErrorContains(t, p.Accesses(p.Kernels[0]).Unbounded[0], "too large")
}
