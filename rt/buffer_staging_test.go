//go:build linux

package rt_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/fakecl"
	"github.com/clbindgen/clbindgen/rt"
)

func TestStagingPinsOnlyWhatItUses(t *testing.T) {
	lib := fakecl.Load(t, 0)
	if lib == nil {
		return
	}
	const chunk = 256
	rt.StageAlways(t, chunk)
	q := openApart(t)
	for _, c := range []struct{ pieces, blocks int }{{1, 1}, {5, 5}, {12, 12}, {13, 13}, {24, 24}, {100, 24}} {
		data := noise(c.pieces * chunk)
		require.Equal(t, data, download(t, q, upload(t, q, data)))
		require.Equal(t, c.blocks, lib.Live()["clEnqueueMapBuffer"], "for %d pieces", c.pieces)
	}
}

func TestSmallReadsShareOnePinnedBlock(t *testing.T) {
	lib := fakecl.Load(t, 0)
	if lib == nil {
		return
	}
	rt.StageAlways(t, 1<<20)
	q, data := openApart(t), noise(5000)
	b := upload(t, q, data)
	want := lib.Live()["clEnqueueMapBuffer"]
	if !onPlatform(q, "Portable") { // There every transfer takes the long way, which has blocks already.
		want++
	}
	for _, offset := range []int{0, 4999, 77} {
		got := make([]byte, len(data)-offset)
		require.NoError(t, b.ReadAt(q, got, offset))
		require.Equal(t, data[offset:], got)
		require.Equal(t, want, lib.Live()["clEnqueueMapBuffer"])
	}
}

// A piece cannot end before the command that is ahead of it on the queue. So if that is still
// running when a transfer has failed, the transfer has left a piece behind.
func TestFailedStagingLeavesNoPieceQueued(t *testing.T) {
	lib := fakecl.Load(t, 0)
	if lib == nil {
		return
	}
	const chunk = 256
	rt.StageOnOneGoroutine(t, chunk)
	q, data := openApart(t), noise(3*chunk)
	b := upload(t, q, data)
	for _, transfer := range []func(rt.Target, []byte) error{b.Write, b.Read} {
		hasFailed := false
		lib.Sweep(t, func(r *fakecl.Run) {
			var ahead rt.Event
			r.Later(&ahead)
			large := fakecl.Value(rt.NewBuffer[byte](q, 4<<20, rt.Uninitialized()))(r)
			r.Do(large.Fill(q.Record(&ahead), 1))
			err := transfer(q, data)
			if err == nil {
				return
			}
			queuedNothing := !hasFailed && strings.Contains(err.Error(), "clEnqueue")
			if hasFailed = true; !queuedNothing {
				ended, pollErr := ahead.Done()
				require.NoError(t, pollErr)
				require.True(t, ended, "after %v", err)
			}
			r.Do(err)
		})
		require.True(t, hasFailed)
	}
	require.Equal(t, data, download(t, q, b))
}
