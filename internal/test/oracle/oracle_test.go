//go:build oclgrind

package oracle

import (
	"flag"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	kernelCount = flag.Int("kernels", 150, "how many kernels to try; the tests of the checks on the device get a third as many each")
	firstSeed   = flag.Int("seed", 0, "the seed of the first kernel; each of the others takes the next")
	missCount   = flag.Int("misses", 0, "log so many kernels that make a bad write whatever is in memory, and are not refused")
)

// maxSize is the size in bytes of the largest buffer.
const maxSize = 1 << 14

func TestVerdictsAgreeWithOclgrind(t *testing.T) {
	s := newSimulator(t)
	var total counts
	missesLeft := *missCount
	for seed := *firstSeed; seed < *firstSeed+*kernelCount; seed++ {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		k := NewKernel(r)
		c, err := s.newCase(k.Source)
		require.NoError(t, err, "seed %d:\n%s", seed, k.Source)
		launches := c.launches(r, k)
		results := c.judge(launches)
		c.release()

		for _, result := range results {
			total.add(result)
		}
		if slices.ContainsFunc(results, disagrees) {
			t.Errorf("seed %d: %s", seed, s.shrink(k.Source, launches, (*testCase).judge, disagrees))
		}
		isFixed := !strings.Contains(k.Source, "keys[") && !strings.Contains(k.Source, "#if")
		if missesLeft > 0 && isFixed && slices.ContainsFunc(results, missesWrite) {
			missesLeft--
			t.Logf("seed %d: missed: %s", seed, s.shrink(k.Source, launches, (*testCase).judge, missesWrite))
		}
	}
	t.Logf("%d kernels: %+v", *kernelCount, total)
	if *kernelCount >= 100 {
		// A check that never decided would agree with anything.
		assert.Greater(t, total.fits, (total.launches-total.invalid)/3)
		assert.Greater(t, total.breaks, total.invalid/2)
	}
}

func disagrees(r result) bool { return r.problem != "" }

func missesWrite(r result) bool { return !r.verdict.breaks() && r.badWrite != nil }

// counts counts launches.
type counts struct {
	launches, fits, breaks, undecided  int
	invalid, badWrite, badWriteRefused int
}

func countIf(n *int, happened bool) {
	if happened {
		*n++
	}
}

func (c *counts) add(r result) {
	c.launches++
	countIf(&c.fits, r.verdict.fits())
	countIf(&c.breaks, r.verdict.breaks())
	countIf(&c.undecided, !r.verdict.fits() && !r.verdict.breaks())
	countIf(&c.invalid, r.invalid)
	countIf(&c.badWrite, r.badWrite != nil)
	countIf(&c.badWriteRefused, r.badWrite != nil && r.verdict.breaks())
}

// launches returns launches that lie close to where the truth or the verdict changes,
// and close to each other, in random order.
func (c *testCase) launches(r *rand.Rand, k *Kernel) (all []Launch) {
	for range 2 {
		exact := k.NewLaunch(r)
		var used []int
		exact.Sizes, used = c.neededSizes(exact, k)
		all = append(all, exact, k.Neighbour(r, exact), k.Neighbour(r, exact))
		// With room to spare, the Checker may prove more than it was asked.
		roomy := exact
		for _, param := range used {
			roomy.Sizes[param] += k.ElemSize[param] * r.IntN(maxScalar)
		}
		for range 3 {
			roomy = k.Neighbour(r, roomy)
			all = append(all, roomy)
		}
		for _, param := range used {
			elem := k.ElemSize[param]
			resized := func(size int) Launch {
				l := exact
				if l.Sizes[param] = max(size, 0); param == Tmp { // local memory cannot be empty
					l.Sizes[param] = max(size, elem)
				}
				return l
			}
			short := resized(exact.Sizes[param] - elem)
			all = append(all, short, k.Neighbour(r, short), resized(r.IntN(2)*r.IntN(exact.Sizes[param]/elem+1)*elem))

			// edge returns the smallest size in bytes whose verdict passes a test.
			edge := func(test func(verdict) bool) int {
				return sort.Search(maxSize, func(n int) bool {
					return test(c.newChecker(exact)(resized(n)))
				})
			}
			firstFit := edge(verdict.fits)
			lastBreak := edge(func(v verdict) bool { return !v.breaks() }) - 1
			if firstFit < maxSize && firstFit != exact.Sizes[param] {
				all = append(all, resized(firstFit))
			}
			if lastBreak >= 0 && lastBreak != short.Sizes[param] {
				all = append(all, resized(lastBreak))
			}
		}
	}
	r.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all
}

// neededSizes returns the smallest sizes that hold all of l's accesses, but for those
// below 0 or past maxSize. It also lists the parameters that l uses, other than Sink.
func (c *testCase) neededSizes(l Launch, k *Kernel) (sizes [Pointers]int, used []int) {
	// In one byte nearly every access is invalid, and so is logged. Keys is measured
	// alone, because its values decide what else is accessed.
	for _, params := range [][]int{{A, B, Tmp, Src}, {Keys}} {
		l.Sizes = [Pointers]int{maxSize, maxSize, maxSize, maxSize, SrcSize, SinkSize}
		for _, param := range params {
			l.Sizes[param] = 1
		}
		out := c.run(c.kernel, l, contents(1))
		for _, param := range params {
			elem, end := k.ElemSize[param], 0
			for _, f := range out.faults {
				if offset, near := out.offset(f, param); near && offset+f.size <= maxSize {
					end = max(end, offset+f.size, 1)
				}
			}
			if end > 0 {
				used = append(used, param)
			}
			sizes[param] = (max(end, 1) + elem - 1) / elem * elem
		}
	}
	sizes[Sink] = SinkSize
	return sizes, used
}
