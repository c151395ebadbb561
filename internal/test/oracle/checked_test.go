//go:build oclgrind

package oracle

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc/device"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/spec"
)

func TestChecksAgreeWithOclgrind(t *testing.T) {
	s := newSimulator(t)
	m := newCheckedRunner(t)
	var total struct{ launches, invalid, fits, breaks int }
	seeds := []int{5049, 5209, 5257} // These write a lane of a vector that is not inside its buffer.
	for i := range *kernelCount / 3 {
		seeds = append(seeds, *firstSeed+i)
	}
	for _, seed := range seeds {
		r := rand.New(rand.NewPCG(uint64(seed), 1))
		k := NewKernelWithArrays(r)
		c, err := s.newCase(k.Source)
		require.NoError(t, err, "seed %d:\n%s", seed, k.Source)
		launches := c.launches(r, k)
		for i := range launches {
			l := &launches[i]
			if l.Dims = 3; l.Local[0] == 0 { // Both runs need the same group, and no launch may be refused.
				l.Local = l.RandomGroup(r)
			}
		}
		judge := func(c *testCase, launches []Launch) []result { return m.judge(c, k, launches, seed%4 == 3) }
		results := judge(c, launches)
		c.release()

		for _, result := range results {
			total.launches++
			countIf(&total.invalid, result.invalid)
			countIf(&total.fits, result.verdict.fits())
			countIf(&total.breaks, result.verdict.breaks())
		}
		if i := slices.IndexFunc(results, disagrees); i >= 0 {
			t.Errorf("seed %d: %s\nshrunk: %s", seed, results[i].problem, s.shrink(k.Source, launches, judge, disagrees))
		}
	}
	t.Logf("%d kernels: %+v", len(seeds), total)
	if *kernelCount >= 100 {
		assert.Greater(t, total.invalid, total.launches/5)
		assert.Less(t, total.invalid, total.launches*4/5)
	}
}

// checkedRunner launches kernels with all the device's checks, in a context of their own.
type checkedRunner struct {
	t        *testing.T
	queue    *rt.Queue
	log      *oclgrindLog
	warnings bytes.Buffer // about what is not checked
}

func newCheckedRunner(t *testing.T) *checkedRunner {
	t.Setenv("CLBINDGEN_CACHE", "off")
	m := &checkedRunner{t: t}
	m.log = logOfContext(t, func() {
		devices, err := rt.Devices()
		require.NoError(t, err)
		own, err := rt.NewContext(devices[0]) // The shared one of rt.Open would keep an earlier test's log.
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, own.Close()) })
		m.queue, err = own.Open(devices[0])
		require.NoError(t, err)
	})
	logger := slog.Default()
	slog.SetDefault(slog.New(slog.NewTextHandler(&m.warnings, nil)))
	t.Cleanup(func() {
		slog.SetDefault(logger)
		require.NoError(t, m.queue.Close())
	})
	return m
}

var pointerNames = [Pointers]string{"a", "b", "tmp", "keys", "src", "sink"}

// readWithoutProofs leaves every object to the device, so that no launch is refused before it runs.
func readWithoutProofs(in reading.Input) (reading.Source, error) {
	s, err := device.Read(in)
	if err != nil {
		return nil, err
	}
	k := s.Facts().Kernel("k")
	k.Accesses = ""
	for i := range k.Objects {
		k.Objects[i].Unprovable = i < Pointers || k.Objects[i].Size > 0
	}
	return s, nil
}

func describeProgram(source string, like Launch, isOptimized bool) spec.Program {
	k := spec.Kernel{Name: "k"}
	for _, name := range pointerNames {
		k.Params = append(k.Params, spec.Param{Name: name, Kind: spec.Global})
	}
	k.Params[Tmp].Kind = spec.Local
	if strings.Contains(source, "constant uint *keys") {
		k.Params[Keys].Kind = spec.Constant
	}
	for _, value := range like.Values {
		k.Params = append(k.Params, spec.Param{Kind: spec.Value, Size: len(value)})
	}
	p := spec.Program{
		Name: "k", Source: firstLine + source, Lines: []spec.Lines{{Start: 2, File: "k.cl", Line: 1}},
		Kernels: []spec.Kernel{k}, Options: []string{"-w"}, Reader: readWithoutProofs,
	}
	if !isOptimized {
		p.Options = append(p.Options, "-cl-opt-disable")
	}
	return p
}

// judge compares each launch that has checks with one of the plain kernel. An optimiser may
// change what comes of converting a float that is too large, so its results are not compared.
func (m *checkedRunner) judge(c *testCase, k *Kernel, launches []Launch, isOptimized bool) (results []result) {
	program := rt.Embed(describeProgram(c.source, launches[0], isOptimized))
	defer func() { require.NoError(m.t, program.Close()) }()
	verdictOn := c.newChecker(launches[0])
	for _, l := range launches {
		plain := c.run(c.kernel, l, contents(1))
		memory, err := m.run(program.Kernel("k"), l)
		faults, complaint := parseLog(m.log.read())
		r := result{invalid: len(plain.faults) > 0}
		r.verdict = verdictOn(l)

		var found *rt.AccessError
		switch {
		case plain.complaint != "":
			r.problem = "the kernel is at fault: " + plain.complaint
		case m.warnings.Len() > 0:
			r.problem = m.warnings.String()
		case err != nil && (!errors.As(err, &found) || errors.Is(err, rt.ErrArgument)):
			r.problem = "it does not run: " + err.Error()
		case complaint != "":
			r.problem = "with checks, Oclgrind complains: " + complaint
		case len(faults) > 0:
			r.problem = fmt.Sprintf("with checks, Oclgrind reports %v", faults[0])
		case found == nil && r.invalid:
			if !c.mayDiscard(plain.faults, l) {
				r.problem = fmt.Sprintf("the checks miss %v", plain.faults[0])
			}
		case found != nil && !plain.confirmsFinding(found, k) && !plain.confirmsVectorWrite(found, k, c.source):
			r.problem = fmt.Sprintf("none of Oclgrind's %d faults is %v", len(plain.faults), found)
		case found == nil && !isOptimized && !slices.EqualFunc(memory[:], plain.memory[:], bytes.Equal):
			r.problem = "the checks change the results"
		}
		m.warnings.Reset()
		results = append(results, r)
	}
	return results
}

// mayDiscard reports whether some faults are all reads, and what lies past the end of Src changes no result.
func (c *testCase) mayDiscard(faults []fault, l Launch) bool {
	return !slices.ContainsFunc(faults, func(f fault) bool { return f.write }) && !c.overrunMatters(l, 1)
}

// run returns what a launch leaves in its buffers, and the error of the launch or the wait.
func (m *checkedRunner) run(k *rt.Kernel, l Launch) (memory [Pointers][]byte, err error) {
	var args []rt.Arg
	var buffers [Pointers]*rt.Buffer[byte]
	for param, size := range l.Sizes {
		if param == Tmp {
			args = append(args, rt.LocalArg(rt.Local[byte](size)))
			continue
		}
		memory[param] = make([]byte, size)
		contents(1)(param, memory[param])
		buffers[param], err = rt.Upload(m.queue, memory[param])
		require.NoError(m.t, err)
		defer func() { require.NoError(m.t, buffers[param].Close()) }()
		args = append(args, rt.BufferArg(buffers[param]))
	}
	for _, value := range l.Values {
		args = append(args, valueArg(value))
	}
	work := m.queue.Over3D(l.Global[0], l.Global[1], l.Global[2]).Group(l.Local[0], l.Local[1:]...).Offset(l.Offset[0], l.Offset[1:]...)
	if err := errors.Join(k.Launch(work, args...), m.queue.Finish(m.t.Context())); err != nil {
		return memory, err
	}
	for param, buffer := range buffers {
		if buffer != nil {
			memory[param], err = rt.Download(m.queue, buffer)
			require.NoError(m.t, err)
		}
	}
	return memory, nil
}

func valueArg(value []byte) rt.Arg {
	switch len(value) {
	case 1:
		return rt.ValueArg((*[1]byte)(value))
	case 2:
		return rt.ValueArg((*[2]byte)(value))
	case 4:
		return rt.ValueArg((*[4]byte)(value))
	case 8:
		return rt.ValueArg((*[8]byte)(value))
	case 16:
		return rt.ValueArg((*[16]byte)(value))
	}
	return rt.ValueArg((*[24]byte)(value))
}

// confirmsFinding reports whether what the checks found is among the faults.
func (o outcome) confirmsFinding(e *rt.AccessError, k *Kernel) bool {
	return slices.ContainsFunc(o.faults, func(f fault) bool {
		if f.write != e.Write || f.line != e.Line || f.workItem != nil && *f.workItem != e.WorkItem {
			return false
		}
		param := slices.Index(pointerNames[:], e.Param)
		if isCopy := f.workItem == nil; param < 0 || e.Length == 0 || isCopy { // A copy may skip the element that is named.
			return true
		}
		offset, near := o.offset(f, param)
		elem := k.ElemSize[param]
		return near && offset < (e.Index+1)*elem && e.Index*elem < offset+f.size
	})
}

var laneAssignment = regexp.MustCompile(`\.[xzw] ([-+*|&^]?=|\+\+|--) `)

// confirmsVectorWrite is for the write of a lane, which the checks take for that of the whole
// vector, as a compiler may make it. Oclgrind sees only the lane: that is further on, or is
// inside a buffer that ends within the vector.
func (o outcome) confirmsVectorWrite(e *rt.AccessError, k *Kernel, source string) bool {
	const vectorSize = 16
	param := slices.Index(pointerNames[:], e.Param)
	if param < 0 || !e.Write || !laneAssignment.MatchString(strings.Split(source, "\n")[e.Line-1]) {
		return false
	}
	elem := k.ElemSize[param]
	if e.Index == e.Length && e.Length*elem%vectorSize != 0 {
		return true
	}
	for lane := *e; lane.Index*elem < e.Index*elem+vectorSize; lane.Index++ {
		if o.confirmsFinding(&lane, k) {
			return true
		}
	}
	return false
}
