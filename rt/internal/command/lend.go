package command

import (
	"runtime"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/rt/cl"
)

// Share says that another library may use the driver's queue from now on.
func (q *Queue) Share() { q.records.Share() }

// Lend lets another library use the driver's queue, for the length of f.
func (q *Queue) Lend(f func(cl.Queue) error) error {
	if q.isBroken() {
		return errBroken
	}
	q.records.Lend()
	if q.takesTurns && !IsInsideLend() {
		q.lentMu.RLock()
		defer q.lentMu.RUnlock()
	}
	return callBorrower(f, q.handle)
}

// callBorrower is the frame that IsInsideLend looks for.
//
//go:noinline
func callBorrower(f func(cl.Queue) error, q cl.Queue) error { return f(q) }

// IsInsideLend reports whether the caller was called by a function that has been lent a queue. It
// would wait for itself if it waited for such functions to return. Only the stack can tell, as Go
// gives a goroutine no identity, so this is for callers that are about to wait anyway.
func IsInsideLend() bool {
	callers := make([]uintptr, 64)
	count := runtime.Callers(0, callers)
	for ; count == len(callers); count = runtime.Callers(0, callers) {
		callers = make([]uintptr, 4*len(callers))
	}
	return slices.ContainsFunc(callers[:count], func(pc uintptr) bool {
		return strings.HasSuffix(runtime.FuncForPC(pc-1).Name(), "/command.callBorrower")
	})
}
