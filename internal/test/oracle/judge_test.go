//go:build oclgrind

package oracle

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/analysis"
	"github.com/clbindgen/clbindgen/rt/cl"
)

// oclgrindMacros makes the preprocessor take the branches of vendorTests that Oclgrind takes.
var oclgrindMacros = []string{"-D__SPIR64__", "-Ucl_khr_depth_images"}

// testCase is one kernel, as Oclgrind and the bounds check each have it.
type testCase struct {
	*simulator
	source   string
	kernel   cl.Kernel
	accesses *bounds.Kernel
}

// newCase returns an error if Oclgrind cannot build the source.
func (s *simulator) newCase(source string) (*testCase, error) {
	kernel, err := s.build(source)
	if err != nil {
		return nil, err
	}
	program, err := clc.ParseFS(fstest.MapFS{"k.cl": {Data: []byte(source)}}, clc.Config{Options: oclgrindMacros}, "k.cl")
	require.NoError(s.t, err, source)
	accesses, err := bounds.Decode(analysis.New(program).Accesses(program.Kernels[0]).Kernel.Encode())
	require.NoError(s.t, err, source)
	return &testCase{s, source, kernel, accesses}, nil
}

func (c *testCase) release() { require.NoError(c.t, c.kernel.Release()) }

// verdict is what a Checker finds about a launch.
type verdict struct {
	doubts  bounds.ObjectSet
	witness *bounds.Witness
}

func (v verdict) breaks() bool { return v.witness != nil }

func (v verdict) fits() bool { return !v.breaks() && bounds.ObjectSet(nil).Contains(v.doubts) }

// proves reports whether the launch is said to stay inside a parameter.
func (v verdict) proves(param int) bool { return !v.breaks() && !v.doubts.Has(param) }

// newChecker returns a function that checks launches with the parameters of like, all on
// one Checker.
func (c *testCase) newChecker(like Launch) func(Launch) verdict {
	valueSizes := make([]int, Pointers)
	for _, value := range like.Values {
		valueSizes = append(valueSizes, len(value))
	}
	const maxGroup = 1024
	numbers := bounds.NewLaunch(valueSizes, maxGroup)
	checker, err := bounds.NewChecker(c.accesses, &numbers)
	require.NoError(c.t, err)
	return func(l Launch) verdict {
		numbers.SetRange(&bounds.Range{Dims: l.Dims, Global: l.Global, Local: l.Local, Offset: l.Offset})
		for param, size := range l.Sizes {
			numbers.SetWord(param, uint64(size))
		}
		for i, value := range l.Values {
			numbers.SetValue(Pointers+i, value)
		}
		doubts, witness := checker.Check()
		return verdict{slices.Clone(doubts), witness}
	}
}

// contents returns a function that fills buffers in the same way each time. Seed 0
// gives zeros. Keys gets small numbers, so that most of them are good indices.
func contents(seed uint64) func(param int, buffer []byte) {
	return func(param int, buffer []byte) {
		r := rand.New(rand.NewPCG(seed, uint64(param)))
		for i := 0; seed != 0 && param != Sink && i < len(buffer); i++ {
			if param != Keys {
				buffer[i] = byte(r.Uint32())
			} else if i%4 == 0 {
				buffer[i] = byte(r.IntN(10))
			}
		}
	}
}

// result is what was found about one launch.
type result struct {
	verdict  verdict
	problem  string // how the verdict is wrong, if it is
	invalid  bool   // every run made an invalid access
	badWrite *fault // set if every run made an invalid write
}

// judge checks the launches in order on one Checker, which remembers what it has proved.
func (c *testCase) judge(launches []Launch) (results []result) {
	check := c.newChecker(launches[0])
	for _, l := range launches {
		results = append(results, c.compare(l, check(l)))
	}
	return results
}

// compare runs l twice, because a verdict must hold whatever is in memory, and whatever
// group the driver picks.
func (c *testCase) compare(l Launch, verdict verdict) result {
	witness := verdict.witness
	r := result{verdict: verdict, invalid: true}
	alwaysWrites, driverPicks := true, l.Local[0] == 0
	for seed := range uint64(2) {
		if driverPicks && seed > 0 {
			l.Local = l.RandomGroup(rand.New(rand.NewPCG(uint64(l.Sizes[A]), uint64(l.Sizes[B]))))
		}
		out := c.run(c.kernel, l, contents(seed))
		r.invalid = r.invalid && len(out.faults) > 0
		write := slices.IndexFunc(out.faults, func(f fault) bool { return f.write })
		if alwaysWrites = alwaysWrites && write >= 0; alwaysWrites && seed > 0 {
			r.badWrite = &out.faults[write]
		}
		switch {
		case out.complaint != "":
			r.problem = "the kernel is at fault: " + out.complaint
		case verdict.fits() && len(out.faults) > 0:
			r.problem = fmt.Sprintf("it fits, but in groups of %v Oclgrind reports %+v", l.Local, out.faults[0])
		case out.leavesProved(verdict):
			r.problem = fmt.Sprintf("only %b is in doubt, but in groups of %v Oclgrind reports %+v", verdict.doubts, l.Local, out.faults)
		case verdict.breaks() && !out.confirms(witness, driverPicks):
			r.problem = fmt.Sprintf("it breaks, but in groups of %v none of Oclgrind's %d faults is %+v", l.Local, len(out.faults), *witness)
		case verdict.breaks() && witness.Param == Src && !c.overrunMatters(l, seed):
			r.problem = fmt.Sprintf("it breaks, but in groups of %v no result depends on %+v", l.Local, *witness)
		}
	}
	return r
}

// leavesProved reports whether a fault lies next to a parameter that is said to be proved, and
// next to none in doubt.
func (o outcome) leavesProved(v verdict) bool {
	return slices.ContainsFunc(o.faults, func(f fault) bool {
		isNearProved := false
		for param := range Pointers {
			if _, near := o.offset(f, param); near && !v.proves(param) {
				return false
			} else if near {
				isNearProved = true
			}
		}
		return isNearProved
	})
}

// confirms reports whether the witness's access is among the faults. Which work-item
// makes it, and where, may depend on a group that the driver picks.
func (o outcome) confirms(w *bounds.Witness, driverPicks bool) bool {
	return slices.ContainsFunc(o.faults, func(f fault) bool {
		// One access may be a part of the other: a lane, a member, or an element of a copy.
		gap := int64(f.address - o.bases[w.Param] - uint64(w.At))
		overlaps := gap > -int64(f.size) && gap < int64(w.Size)
		return f.write == w.Write && f.space == spaceOf(w.Param) && f.line == w.Line &&
			(driverPicks || overlaps && (f.workItem == nil || *f.workItem == w.WorkItem))
	})
}

// overrunMatters reports whether Sink depends on what lies past the end of Src. keys is
// the seed of the other buffers' contents.
func (c *testCase) overrunMatters(l Launch, keys uint64) bool {
	end := min(l.Sizes[Src], SrcSize)
	l.Sizes[Src] = SrcSize
	sink := func(inside, outside uint64) []byte {
		return c.run(c.kernel, l, func(param int, buffer []byte) {
			if param != Src {
				contents(keys)(param, buffer)
				return
			}
			contents(inside)(Src, buffer[:end])
			contents(outside)(Src, buffer[end:])
		}).memory[Sink]
	}
	for outside := uint64(2); outside < 40; outside++ {
		if inside := outside % 2; !bytes.Equal(sink(inside, 0), sink(inside, outside)) {
			return true
		}
	}
	return false
}
