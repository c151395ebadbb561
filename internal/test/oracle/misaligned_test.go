//go:build oclgrind

package oracle

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc/device"
	"github.com/clbindgen/clbindgen/rt"
)

// Oclgrind complains of a misaligned access, and then makes it. So the plain kernel shows which
// launches have one, and what they should leave.
func TestMisalignedKernelsAgreeWithOclgrind(t *testing.T) {
	s, m := newSimulator(t), newCheckedRunner(t)
	var total struct{ launches, misaligned, mended, reported int }
	for seed := *firstSeed; seed < *firstSeed+*kernelCount/3; seed++ {
		r := rand.New(rand.NewPCG(uint64(seed), 2))
		k := NewMisalignedKernel(r)
		c, err := s.newCase(k.Source)
		require.NoError(t, err, "seed %d:\n%s", seed, k.Source)
		launches := c.launches(r, k)
		described := describeProgram(k.Source, launches[0], false)
		described.Reader = device.Read
		program := rt.Embed(described)
		for _, l := range launches {
			if l.Dims = 3; l.Local[0] == 0 {
				l.Local = l.RandomGroup(r)
			}
			plain := c.run(c.kernel, l, contents(1))
			isMisaligned := strings.Contains(plain.complaint, "aligned")
			memory, err := m.run(program.Kernel("k"), l)
			faults, complaint := parseLog(m.log.read())
			require.Empty(t, complaint, "seed %d:\n%s", seed, k.Source)
			require.Empty(t, faults, "seed %d:\n%s", seed, k.Source)
			require.Empty(t, m.warnings.String(), "seed %d", seed)

			total.launches++
			countIf(&total.misaligned, isMisaligned)
			switch {
			case err != nil:
				require.True(t, errors.Is(err, rt.ErrOutOfBounds) || errors.Is(err, rt.ErrArgument), "seed %d: %v", seed, err)
				if strings.Contains(err.Error(), "not aligned") {
					require.True(t, isMisaligned || len(plain.faults) > 0, "seed %d: %v", seed, err)
					total.reported++
				}
			case len(plain.faults) == 0:
				require.True(t, slices.EqualFunc(memory[:], plain.memory[:], bytes.Equal), "seed %d:\n%s", seed, k.Source)
				countIf(&total.mended, isMisaligned)
			}
		}
		c.release()
		require.NoError(t, program.Close())
	}
	t.Logf("%+v", total)
	if *kernelCount >= 100 {
		assert.Greater(t, total.mended, total.launches/100)
	}
}
