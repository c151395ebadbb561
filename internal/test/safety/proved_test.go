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
