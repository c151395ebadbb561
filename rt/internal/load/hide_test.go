package load

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// bitstream packs a text between bits that are all set, as a little-endian number.
func bitstream(text string, width, before, after int) []byte {
	n := big.NewInt(0)
	push := func(value int64, bits int) { n.Or(n.Lsh(n, uint(bits)), big.NewInt(value)) }
	push(1<<after-1, after)
	for _, c := range slices.Backward([]byte(text)) {
		push(int64(c), width)
	}
	push(1<<before-1, before)
	code := n.Bytes()
	slices.Reverse(code)
	return code
}

func TestHidePathChangesOnlyThePath(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		width, before, after := 7+random.IntN(2), random.IntN(20), 1+random.IntN(20)
		code := bitstream("/home/ada/t.cl /home/ada/u /home/adb/", width, before, after)
		hidePath(code, "/home/ada/")
		require.Equal(t, bitstream("/xxxxxxxxxt.cl /xxxxxxxxxu /home/adb/", width, before, after), code)
	}
}
