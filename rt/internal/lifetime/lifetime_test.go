package lifetime_test

import (
	"errors"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
)

// object counts how often it was destroyed, which fails with failure.
type object struct {
	lifetime.Resource
	destroyed atomic.Int32
	failure   error
}

func newObject(scope *lifetime.Scope) *object {
	o := new(object)
	o.Init("object", scope, func() error {
		o.destroyed.Add(1)
		return o.failure
	})
	return o
}

func newScope() (scope *lifetime.Scope, destroyed *atomic.Bool) {
	scope, destroyed = new(lifetime.Scope), new(atomic.Bool)
	scope.Init("context", nil, func() error {
		destroyed.Store(true)
		return nil
	})
	return scope, destroyed
}

func TestLastUserDestroys(t *testing.T) {
	scope, scopeDestroyed := newScope()
	o := newObject(scope)
	require.NoError(t, o.Acquire())
	require.NoError(t, errors.Join(scope.Close(), o.Close(), o.Close()))
	require.ErrorIs(t, o.Acquire(), errs.ErrClosed)
	require.Zero(t, o.destroyed.Load())
	require.False(t, scopeDestroyed.Load())

	o.Release()
	require.EqualValues(t, 1, o.destroyed.Load())
	require.True(t, scopeDestroyed.Load())
}

func TestFailureToDestroyIsReportedOnce(t *testing.T) {
	scope, _ := newScope()
	idle, inUse := newObject(scope), newObject(scope)
	idle.failure, inUse.failure = errors.New("first"), errors.New("second")
	require.EqualError(t, idle.Close(), "close object: first")
	require.NoError(t, scope.TakePostponed())

	require.NoError(t, errors.Join(inUse.Acquire(), inUse.Close()))
	inUse.Release()
	require.ErrorIs(t, scope.TakePostponed(), inUse.failure)
	require.NoError(t, scope.TakePostponed())
}

func TestCheckScope(t *testing.T) {
	own, _ := newScope()
	other, _ := newScope()
	require.NoError(t, newObject(own).CheckScope(own))
	require.NoError(t, newObject(nil).CheckScope(own))
	require.ErrorIs(t, newObject(other).CheckScope(own), errs.ErrArgument)
}

func TestBorrowedResourceOutlivesClose(t *testing.T) {
	scope, _ := newScope()
	var locks [4]lifetime.BorrowLock
	for i := range locks {
		scope.AddLock(&locks[i])
	}
	for range 500 {
		o := newObject(scope)
		var group sync.WaitGroup
		for i := range 2 * len(locks) {
			group.Go(func() {
				lock := &locks[i/2]
				lock.Lock()
				defer lock.Unlock()
				if o.Borrow(lock) {
					runtime.Gosched()
					assert.Zero(t, o.destroyed.Load())
				}
			})
			if i == len(locks) {
				group.Go(func() { assert.NoError(t, o.Close()) })
			}
		}
		group.Wait()
		require.EqualValues(t, 1, o.destroyed.Load())
	}
}

func TestOnlyABorrowerHoldsUpAClose(t *testing.T) {
	scope, _ := newScope()
	var borrower, other lifetime.BorrowLock
	scope.AddLock(&borrower)
	scope.AddLock(&other)
	o := newObject(scope)
	other.Lock()
	defer other.Unlock()
	borrower.Lock()
	require.True(t, o.Borrow(&borrower))
	require.NoError(t, o.Close())
	require.Zero(t, o.destroyed.Load())
	borrower.Unlock()
	require.EqualValues(t, 1, o.destroyed.Load())
}

func TestForgottenResourceIsClosed(t *testing.T) {
	o := newObject(nil)
	lifetime.NewRef(o)
	for o.destroyed.Load() == 0 {
		runtime.GC()
	}
	require.True(t, o.Closed())
}

func TestBudgetBoundsWhatIsForgotten(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for capacity, most := range map[int]int{0: 320 << 20, 200 << 20: 200 << 20} {
		const size = 16 << 20
		budget := &lifetime.Budget{Capacity: capacity}
		kept := lifetime.NewChargedRef(newObject(nil), budget, size)
		var forgotten []*object
		for range 200 {
			budget.MakeRoom(size)
			forgotten = append(forgotten, newObject(nil))
			lifetime.NewChargedRef(forgotten[len(forgotten)-1], budget, size)
			forgotten = slices.DeleteFunc(forgotten, func(o *object) bool { return o.destroyed.Load() == 1 })
			require.LessOrEqual(t, (1+len(forgotten))*size, most)
		}
		require.False(t, kept.State.Closed())
		runtime.KeepAlive(kept)
	}
}

func TestClosingMemoryCausesNoCollection(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	var before, after debug.GCStats
	debug.ReadGCStats(&before)
	budget := &lifetime.Budget{Capacity: 8 << 30}
	for range 100 {
		budget.MakeRoom(1 << 30)
		require.NoError(t, lifetime.NewChargedRef(newObject(nil), budget, 1<<30).Close())
	}
	debug.ReadGCStats(&after)
	require.Equal(t, before.NumGC, after.NumGC)
}

func TestSeries(t *testing.T) {
	scope, scopeDestroyed := newScope()
	var series lifetime.Series
	var destroyed atomic.Int32
	series.Init("object", scope, func() error {
		destroyed.Add(1)
		return nil
	})
	require.NoError(t, scope.Close())
	next := func() *lifetime.Ref[*object] {
		o := new(object)
		o.InitNext(&series)
		return lifetime.NewChargedRef(o, nil, 0)
	}

	first := next()
	require.NoError(t, first.Close())
	second := next()
	require.NoError(t, first.Close())
	lifetime.CloseForgotten()
	require.ErrorIs(t, first.State.Acquire(), errs.ErrClosed)
	require.False(t, second.State.Closed())
	require.NoError(t, second.Close())

	next()
	lifetime.CloseForgotten()
	require.EqualValues(t, 3, destroyed.Load(), "closed references do not keep a later resource alive")
	runtime.KeepAlive(first)
	runtime.KeepAlive(second)

	require.False(t, scopeDestroyed.Load())
	require.NoError(t, series.End())
	require.True(t, scopeDestroyed.Load())
}
