package rt_test

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/slow"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
)

var errNoInput = errors.New("no input")

// ends requires that the functions, run at once, all return.
func ends(t *testing.T, functions ...func()) {
	t.Helper()
	var group sync.WaitGroup
	for _, f := range functions {
		group.Go(f)
	}
	done := make(chan struct{})
	go func() { group.Wait(); close(done) }()
	select {
	case <-done:
	case <-time.After(2 * time.Minute):
		panic(t.Name() + " hangs") // Its clean-ups would hang too.
	}
}

// later gives the calls beside it time to block. Nothing fails if they need more.
func later(turn int, f func()) func() {
	return func() {
		time.Sleep(time.Duration(turn) * 10 * time.Millisecond)
		f()
	}
}

// A driver may block a call until a user event ends, so ending one waits for no call.
func TestUserEventEndsWhileCallsAreBlocked(t *testing.T) {
	for name, end := range map[string]func(*rt.UserEvent) error{
		"complete": (*rt.UserEvent).Complete, "close": (*rt.UserEvent).Close,
		"fail": func(u *rt.UserEvent) error { return u.Fail(errNoInput) },
	} {
		t.Run(name, func(t *testing.T) {
			q := openApart(t)
			b := zeroed[int32](t, q, 1)
			require.NoError(t, put(q.Over(1), b, 1))
			require.NoError(t, q.Finish(t.Context()))
			user := userEvent(t, q)
			require.NoError(t, put(q.Over(1).After(&user.Event), b, 2))
			ends(t,
				func() { _ = q.Finish(context.Background()) },
				later(1, func() { _ = put(q.Over(1).After(&user.Event), b, 3) }),
				later(2, func() { assert.NoError(t, end(user)) }))
		})
	}
}

// commandsOn returns one command of each sort, on memory of their own.
func commandsOn(t *testing.T, q *rt.Queue) map[string]func(rt.Command) error {
	a, b, odd := zeroed[int32](t, q, 64), zeroed[int32](t, q, 64), zeroed[[3]int32](t, q, 1<<14)
	host, p := pinned[int32](t, q, 64), pool(t, q, 1<<20)
	t.Cleanup(func() { _ = host.Close() }) // It reports a transfer that failed.
	image, err := rt.NewImage2D(q, rt.RGBAFloat, 2, 2)
	require.NoError(t, err)
	closeLater(t, image)
	require.NoError(t, put(q.Over(1), a, 0))
	require.NoError(t, q.Finish(t.Context()))
	onBrief := func(options ...rt.MemOption) func(rt.Command) error {
		return func(c rt.Command) error {
			brief, err := rt.NewBuffer[int32](q, 4, options...)
			return errors.Join(err, put(c.Over(1), brief, 1), brief.Close())
		}
	}
	var svm []rt.MemOption
	if q.Device().Info().SVM.CoarseBuffer {
		svm = append(svm, rt.SVM())
	}
	return map[string]func(rt.Command) error{
		"launch":     func(c rt.Command) error { return put(c.Over(1), a, 1) },
		"fill":       func(c rt.Command) error { return a.Fill(c, 1) },
		"fill steps": func(c rt.Command) error { return odd.Fill(c, [3]int32{1, 2, 3}) },
		"copy":       func(c rt.Command) error { return rt.Copy(c, a, b) },
		"marker":     func(c rt.Command) error { return rt.Marker(c) },
		"barrier":    func(c rt.Command) error { return rt.Barrier(c) },
		"async":      func(c rt.Command) error { return a.ReadAsync(c, 0, host, 0, 64) },
		"fill image": func(c rt.Command) error { return image.Fill(c, rt.Color{}) },
		"read":       func(c rt.Command) error { return a.Read(c, make([]int32, 64)) },
		"write":      func(c rt.Command) error { return a.Write(c, make([]int32, 64)) },
		"read image": func(c rt.Command) error { return rt.ReadImage(c, image, make([]float32, 16)) },
		"map": func(c rt.Command) error {
			return a.Map(c, rt.MapReadWrite, func(s []int32) error { s[0]++; return nil })
		},
		"closed buffer":    onBrief(),
		"closed pooled":    onBrief(rt.Pooled(p)),
		"closed zero-copy": onBrief(rt.ZeroCopy()),
		"closed SVM":       onBrief(svm...),
		"closed sub-buffer": func(c rt.Command) error {
			whole, err := rt.NewBuffer[int32](q, 4)
			part, subErr := whole.Sub(0, 2)
			return errors.Join(err, subErr, put(c.Over(1), part, 1), whole.Close(), part.Close())
		},
		"closed image": func(c rt.Command) error {
			brief, err := rt.NewImage2D(q, rt.RGBAFloat, 2, 2)
			return errors.Join(err, rt.CopyImage(c, image, brief), brief.Close())
		},
		"closed pinned": func(c rt.Command) error {
			brief, err := rt.NewPinned[int32](q, 4)
			return errors.Join(err, a.ReadAsync(c, 0, brief, 0, 4), brief.Close())
		},
		"closed program": func(c rt.Command) error {
			brief, value := source.Embed(basicSpec(nil)), int32(1)
			return errors.Join(brief.Kernel("put").Launch(c.Over(1), rt.BufferArg(a), rt.ValueArg(&value)), brief.Close())
		},
	}
}

func TestEveryCommandBehindAUserEvent(t *testing.T) {
	slow.Test(t)
	for name := range commandsOn(t, open(t)) {
		t.Run(name, func(t *testing.T) {
			q := openApart(t)
			command := commandsOn(t, q)[name]
			for round, fails := range []bool{false, false, true, true, true, true} {
				user := userEvent(t, q)
				end := user.Complete
				if fails {
					end = func() error { return user.Fail(errNoInput) }
				}
				target := q.After()
				if round%2 == 0 {
					target = q.After(&user.Event)
				}
				require.NoError(t, rt.Marker(q.After(&user.Event)))
				var queued error
				ends(t,
					func() { queued = errors.Join(command(target), command(target), command(target)) },
					later(1, func() { assert.NoError(t, end()) }))
				ends(t, func() {
					err := errors.Join(queued, q.Finish(t.Context()))
					assert.Equal(t, fails, err != nil, "round %d: %v", round, err)
				})
			}
		})
	}
}

// The launches start while further programs are being built and closed.
func TestProgramsClosedBehindAUserEvent(t *testing.T) {
	q := openApart(t)
	b := zeroed[int32](t, q, 1)
	for round := range int32(10) {
		user := userEvent(t, q)
		ends(t, func() {
			for range 5 {
				brief := source.Embed(answerSpec("kernel void answer(global int *out, int n) { out[0] = n; }"))
				assert.NoError(t, brief.Kernel("answer").Launch(q.Over(1).After(&user.Event), rt.BufferArg(b), rt.ValueArg(&round)))
				assert.NoError(t, brief.Close())
			}
		}, func() {
			time.Sleep(time.Duration(round) * time.Millisecond)
			assert.NoError(t, user.Complete())
		})
		require.Equal(t, []int32{round}, download(t, q, b))
	}
}

func TestUserEventFailsWhileCommandsAreQueued(t *testing.T) {
	q := openApart(t)
	b := zeroed[int32](t, q, 1)
	for range 300 {
		user := userEvent(t, q)
		require.NoError(t, put(q.Over(1).After(&user.Event), b, 1))
		ends(t, func() {
			for range 20 {
				assert.NoError(t, put(q.Over(1), b, 2))
			}
		}, func() {
			runtime.Gosched()
			assert.NoError(t, user.Fail(errNoInput))
		})
		ends(t, func() { assert.Error(t, q.Finish(t.Context())) })
	}
}

// A command that fails may still have a predecessor that has not ended.
func TestCommandBehindTwoUserEvents(t *testing.T) {
	q := openApart(t)
	b := zeroed[int32](t, q, 1)
	for range 20 {
		first, second := userEvent(t, q), userEvent(t, q)
		require.NoError(t, put(q.Over(1).After(&first.Event), b, 1))
		require.NoError(t, put(q.Over(1).After(&second.Event), b, 2))
		require.NoError(t, add(q, b, b, 1))
		require.NoError(t, second.Fail(errNoInput))
		require.NoError(t, first.Complete())
		ends(t, func() { assert.Error(t, q.Finish(t.Context())) })
	}
}

func TestManyWaitsTakeFewThreads(t *testing.T) {
	slow.Test(t)
	if !inChild(t) {
		return
	}
	debug.SetMaxThreads(700 + 2*runtime.NumCPU())
	q := openApart(t)
	b, user := zeroed[int32](t, q, 1), userEvent(t, q)
	var done rt.Event
	require.NoError(t, put(q.Over(1).After(&user.Event).Record(&done), b, 5))
	waits := slices.Repeat([]func(){
		func() { assert.NoError(t, done.Wait(context.Background())) },
		func() { assert.NoError(t, q.Finish(context.Background())) },
		func() {
			got, err := rt.Download(q, b)
			assert.NoError(t, err)
			assert.Equal(t, []int32{5}, got)
		},
	}, 800)
	ends(t, append(waits, later(100, func() { assert.NoError(t, user.Complete()) }))...)
}

func TestLongChainBehindAFailedUserEvent(t *testing.T) {
	q := openApart(t)
	if !onPlatform(q, "Portable") {
		return // Other drivers may block once so much is queued.
	}
	user := userEvent(t, q)
	require.NoError(t, rt.Marker(q.After(&user.Event)))
	b := zeroed[int32](t, q, 1)
	for range 100_000 {
		require.NoError(t, b.Fill(q, 1))
	}
	require.NoError(t, user.Fail(errNoInput))
	require.ErrorContains(t, q.Finish(t.Context()), "command failed")
}

// The driver adds commands of its own to move a buffer between devices.
func TestUserEventFailsAcrossDevices(t *testing.T) {
	if !onPlatform(open(t), "Portable") {
		return
	}
	if !inChild(t, "POCL_DEVICES=pthread pthread") {
		return
	}
	devices, err := rt.Devices()
	require.NoError(t, err)
	devices = slices.DeleteFunc(devices, func(d *rt.Device) bool { return !strings.Contains(d.String(), "Portable") })
	require.Len(t, devices, 2)
	c, err := rt.NewContext(devices...)
	require.NoError(t, err)
	closeLater(t, c)
	for range 20 {
		var user *rt.UserEvent
		var b *rt.Buffer[int32]
		var last rt.Event
		var queues []*rt.Queue
		for _, d := range devices {
			q, err := c.Open(d)
			require.NoError(t, err)
			closeLater(t, q)
			if queues = append(queues, q); user == nil {
				user, b = userEvent(t, q), upload(t, q, count(0, 4))
			}
			require.NoError(t, put(q.Over(4).After(&user.Event, &last).Record(&last), b, 1))
			require.NoError(t, put(q.Over(4), zeroed[int32](t, q, 4), 2))
		}
		require.NoError(t, user.Fail(errNoInput))
		for _, q := range queues {
			ends(t, func() { assert.Error(t, q.Finish(t.Context())) })
		}
		require.NoError(t, last.Close())
	}
}
