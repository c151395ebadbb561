package rt_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/internal/load"
)

// With restrict, a compiler keeps *step in a register. In place, the sum doubles in each round.
const repeatedSum = `kernel void k(global int *RESTRICT sum, global const int *RESTRICT step, int rounds) {
    for (int i = 0; i < rounds; i++) *sum += *step;
}`

// sumRepeatedly launches repeatedSum on ones, and returns the sum.
func sumRepeatedly(t *testing.T, q *rt.Queue, p *rt.Program, inPlace bool, rounds int32) (int32, error) {
	sum, step := upload(t, q, []int32{1}), upload(t, q, []int32{1})
	if inPlace {
		step = sum
	}
	got := []int32{0}
	err := p.Kernel("k").Launch(q.Over(1), rt.BufferArg(sum), rt.BufferArg(step), rt.ValueArg(&rounds))
	if err == nil {
		err = sum.Read(q, got)
	}
	return got[0], err
}

func requireSums(t *testing.T, q *rt.Queue, p *rt.Program) {
	t.Helper()
	for inPlace, want := range map[bool]int32{false: 6, true: 32} {
		got, err := sumRepeatedly(t, q, p, inPlace, 5)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestBinariesRunInPlace(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	for _, usersOwn := range []string{"", "restrict"} {
		q, s := open(t), specOfText(t, strings.ReplaceAll(repeatedSum, "RESTRICT", usersOwn))
		file := binaryOf(t, q, embedProgram(t, s))
		requireSums(t, q, embedProgram(t, withBinaries(s, file)))
		requireSums(t, q, embedProgram(t, withBinaries(s, olderBinary(t, q, s))))
		requireSums(t, q, embedAsIs(t, withBinaries(withoutSource(s), file)))
		requireSums(t, q, loadBinaries(t, file))
	}
}

func TestLaunchInPlaceIsRefusedIfNoBuildAllowsIt(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	q := open(t)
	file := edited(t, binaryOf(t, q, loadText(t, repeatedSum, "-DRESTRICT=restrict")), func(f *binfile.File) {
		f.Reading.General, f.Reading.NoGeneral = nil, "the driver refuses it"
	})
	p := loadBinaries(t, file)
	_, err := sumRepeatedly(t, q, p, true, 5)
	require.ErrorContains(t, err, "its buffers overlap")
	got, err := sumRepeatedly(t, q, p, false, 5)
	require.NoError(t, err)
	require.EqualValues(t, 6, got)
}

const specializedSum = "#define RESTRICT restrict\n//clbindgen:specialize rounds\n" + repeatedSum

func TestRefusedVariantsGiveNoWrongSum(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	q, _ := open(t), logSteps(t, nil)
	refusingVariants := func(text string) *rt.Program {
		return embedAsIs(t, withEditedBuilds(specOfText(t, text), func(kernel string, build *reading.Text) {
			if kernel != "" {
				build.Source += "no such thing;"
			}
		}))
	}
	requireSums(t, q, refusingVariants(strings.ReplaceAll(specializedSum, "restrict", "")))
	_, err := sumRepeatedly(t, q, refusingVariants(specializedSum), true, 5)
	require.ErrorContains(t, err, "its buffers overlap")
}

func TestSpecializedKernelRunsWithoutSource(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	q, s := open(t), specOfText(t, specializedSum)
	requireSums(t, q, embedAsIs(t, withBinaries(withoutSource(s), binaryOf(t, q, embedProgram(t, s)))))
}

func TestSpecializedBuildsAreBoundedAndShared(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	var mu sync.Mutex
	written := 0
	p := embedAsIs(t, withEditedBuilds(specOfText(t, specializedSum), func(kernel string, _ *reading.Text) {
		mu.Lock()
		defer mu.Unlock()
		if kernel != "" {
			written++
		}
	}))
	var group sync.WaitGroup
	for range 3 {
		q := open(t)
		group.Go(func() {
			for rounds := range int32(3 * load.MaxValueSets) {
				got, err := sumRepeatedly(t, q, p, false, rounds)
				assert.NoError(t, err)
				assert.Equal(t, 1+rounds, got)
			}
		})
	}
	group.Wait()
	want := load.MaxValueSets
	if onPlatform(open(t), "Intel") { // It gets no constants.
		want = 0
	}
	require.Equal(t, want, written)
}
