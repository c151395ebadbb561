package safety_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func TestStoredPointersKeepToTheirObjects(t *testing.T) { testAccesses(t, "stored.cl") }

// One launch stores the address of a, and the next writes through it, with no pointer of its own to a.
func TestPointersFromAnotherLaunch(t *testing.T) {
	q := openStrict(t)
	for name, body := range map[string]string{
		"number":        "view v = {(global int *)kept[0]};",
		"struct":        "view v = *(global view *)kept;",
		"union":         "union { ulong n; global int *p; } v = {kept[0]};",
		"unnamed union": "struct { union { ulong n; global int *p; }; } v; v.n = kept[0];",
		"cast":          "ulong n = kept[0]; view v = *(view *)&n;",
		"bytes":         "view v; for (int i = 0; i < 8; i++) ((uchar *)&v)[i] = ((global uchar *)kept)[i];",
	} {
		t.Run(name, func(t *testing.T) {
			program := load(t, "typedef struct { global int *p; } view;\n"+
				"kernel void store(global int *a, global ulong *kept) { kept[0] = (ulong)a; }\n"+
				"kernel void use(global int *a, global ulong *kept) { "+body+" v.p[0] = 7; }")
			a, kept := upload(t, q, []int32{0}), upload(t, q, []uint64{0})
			for _, kernel := range []string{"store", "use"} {
				require.NoError(t, program.Kernel(kernel).Launch(q.Over(1), rt.BufferArg(a), rt.BufferArg(kept)))
			}
			require.Equal(t, []int32{7}, download(t, q, a))
		})
	}
}
