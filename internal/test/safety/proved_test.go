package safety_test

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

// openNamingChecks returns a queue, and a function that gives rt.Span.Checked of its last launch.
func openNamingChecks(t *testing.T) (q *rt.Queue, checked func() string) {
	t.Helper()
	var last atomic.Pointer[string]
	q = open(t, rt.Observe(func(s rt.Span) {
		if s.Kind == rt.SpanLaunch {
			last.Store(&s.Checked)
		}
	}))
	return q, func() string { return *last.Load() }
}

func TestASpanNamesWhatWasChecked(t *testing.T) {
	q, checked := openNamingChecks(t)
	for body, want := range map[string]string{
		"a[1] = 7;":                             "",
		"a[a[0]] = 7;":                          "a",
		"int t[2] = {0, 7}; a[a[0]] = t[a[0]];": "a, t",
	} {
		_, err := launchOn(t, q, load(t, inKernel(body)).Kernel("k"), 1, 0)
		require.NoError(t, err, body)
		require.Equal(t, want, checked(), body)
	}
}

func needAssumptions(t *testing.T, q *rt.Queue) {
	t.Helper()
	if onPlatform(q, "Oclgrind") {
		t.Skip("Oclgrind cannot create a kernel that has an assumption")
	}
}

func TestAssumptionsThatHoldCostNoChecks(t *testing.T) {
	q, checked := openNamingChecks(t)
	needAssumptions(t, q)
	k := load(t, `kernel void k(global int *out, int n) {
    __builtin_assume(n % 4 == 0);
    local int tile[4];
    int l = get_local_id(0), sum = 0;
    for (int base = 0; base < n; base += 4) {
        tile[l] = base + l;
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += tile[3 - l];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[l] = sum;
}`).Kernel("k")
	out := upload(t, q, make([]int32, 8))
	launch := func(group int, n int32) error {
		return k.Launch(q.Over(group).Group(group), rt.BufferArg(out), rt.ValueArg(&n))
	}
	for n, want := range map[int32]string{8: "", 7: "out"} {
		require.NoError(t, launch(4, n))
		require.Equal(t, []int32{10, 8, 6, 4}, download(t, q, out)[:4])
		require.Equal(t, want, checked())
	}
	require.ErrorContains(t, launch(5, 8), "write tile[4]")
}

func TestAFalseAssumptionRemovesNoGuard(t *testing.T) {
	q := openStrict(t)
	needAssumptions(t, q)
	const helper = "void below(int i, int n) { __builtin_assume(i < n); }"
	for _, assumption := range []string{"__builtin_assume(i < n);", "if (i >= n) __builtin_unreachable();", "below(i, n);"} {
		k := load(t, helper+"kernel void k(global int *a, int n) { int i = get_global_id(0);"+assumption+"if (i < n) a[i] = 7; }").Kernel("k")
		a, n := upload(t, q, make([]int32, 4)), int32(2)
		require.NoError(t, k.Launch(q.Over(4), rt.BufferArg(a), rt.ValueArg(&n)), assumption)
		require.Equal(t, []int32{7, 7, 0, 0}, download(t, q, a), assumption)
	}
}

func TestAFalseAssumptionRemovesNoCheck(t *testing.T) {
	const start, read = "int t[2] = {0, 7}; uint i = a[0];", "a[1] = t[i];"
	testStrays(t, openStrict(t), map[string]strayCase{
		"assume":      {inKernel(start + "__builtin_assume(i < 2);" + read), "read t[9]"},
		"unreachable": {inKernel(start + "if (i >= 2) __builtin_unreachable();" + read), "read t[9]"},
		"in a helper": {"void small(uint i) { __builtin_assume(i < 2); }" + inKernel(start+"small(i);"+read), "read t[9]"},
		"in an index": {inKernel(start + "a[1] = t[(__builtin_assume(i < 2), i)];"), "read t[9]"},
		"of a read":   {inKernel("int t[2] = {0, 7}; __builtin_assume((uint)a[a[1]] < 2); a[1] = t[a[0]];"), "read t[9]"},
		"in a loop":   {inKernel(start + "for (uint j = 0; j < i; j++) { __builtin_assume(i < 2); a[1] = t[j + 1]; }"), "read t["},
	})
}

func TestArraysBesideACompilersOwnFunction(t *testing.T) {
	// The function's result has a type that the front end does not know. n is a[0].
	const start, n = "int s[2] = {0, 7}, t[2] = {0, 7};", "(a[0] + __builtin_popcount(0))"
	testStrays(t, open(t), map[string]strayCase{
		"index":         {inKernel(start + "a[1] = t[" + n + "];"), "read t[9]"},
		"by a variable": {inKernel(start + "int i = " + n + "; a[1] = t[i];"), "read t[9]"},
		"sum":           {inKernel(start + "a[1] = *(t + " + n + ");"), "read t[9]"},
		"sum reversed":  {inKernel(start + "a[1] = *(" + n + " + t);"), "read t[9]"},
		"address":       {inKernel(start + "int *p = &t[" + n + "]; a[1] = *p;"), "read t[9]"},
		"choice":        {inKernel(start + "a[1] = (" + n + " ? t : s)[a[0]];"), "read t[9]"},
		"argument":      {inKernel(start + "a[1] = 4 + __builtin_popcount(t[a[0]]);"), "read t[9]"},
	})
}
