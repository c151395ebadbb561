package rt_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"io"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/imaging"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/fault"
	"github.com/clbindgen/clbindgen/rt/source"
)

const gatherSource = `
kernel void gather(global int *out, global const int *x, global const int *index) {
    out[get_global_id(0)] = x[index[get_global_id(0)]];
}
kernel void to_pixel(write_only image2d_t out, global const int *in) { write_imagei(out, (int2)0, (int4)in[0]); }
kernel void from_pixel(global int *out, read_only image2d_t in) { out[0] = read_imagei(in, (int2)0).x; }`

const gatherFault = "kernel gather: test.cl:3: work-item 1 tried to read x[3], but x has 3 elements; if the value is harmless, add //clbindgen:overread x"

func parseProgram(text string) (*rt.Program, error) {
	return source.Load(fstest.MapFS{"test.cl": {Data: []byte(text)}}, source.Config{}, "test.cl")
}

var gatherProgram = sync.OnceValues(func() (*rt.Program, error) { return parseProgram(gatherSource) })

// gatherer launches gather on x = {10, 11, 12}, for two work-items. The indexes good give
// {12, 10}. The indexes bad give {11, 0}, and a fault.
type gatherer struct {
	program           *rt.Program
	kernel            *rt.Kernel
	out, x, good, bad *rt.Buffer[int32]
}

func newGatherer(t testing.TB, q *rt.Queue) *gatherer {
	program, err := gatherProgram()
	require.NoError(t, err)
	return &gatherer{
		program: program, kernel: program.Kernel("gather"),
		out: upload(t, q, []int32{-1, -1}), x: upload(t, q, []int32{10, 11, 12}),
		good: upload(t, q, []int32{2, 0}), bad: upload(t, q, []int32{1, 3}),
	}
}

func (g *gatherer) launch(q rt.Launch, index *rt.Buffer[int32]) error {
	return g.kernel.Launch(q, rt.BufferArg(g.out), rt.BufferArg(g.x), rt.BufferArg(index))
}

// kept returns a value that was made without error, and closes it with the test.
func kept[C io.Closer](c C, err error) func(testing.TB) C {
	return func(t testing.TB) C {
		t.Helper()
		require.NoError(t, err)
		closeLater(t, c)
		return c
	}
}

func keptEvent(t testing.TB) *rt.Event { return kept(new(rt.Event), nil)(t) }

func requireFault(t testing.TB, err error) {
	t.Helper()
	var access *rt.AccessError
	require.ErrorAs(t, err, &access)
	require.EqualError(t, access, gatherFault)
}

// eachKindOfQueue runs f on each kind of queue that reads its records in another way.
func eachKindOfQueue(t *testing.T, f func(*testing.T, *rt.Queue)) {
	q := openApart(t, rt.Profiling())
	t.Run("in order", func(t *testing.T) { f(t, q) })
	if q.Device().Info().Queues.OutOfOrder {
		t.Run("out of order", func(t *testing.T) { f(t, sibling(t, q, rt.Profiling(), rt.OutOfOrder())) })
	}
	t.Run("imported", func(t *testing.T) {
		handle, err := q.Export()
		require.NoError(t, err)
		defer func() { require.NoError(t, handle.Release()) }()
		f(t, kept(rt.ImportQueue(q.Context(), handle))(t))
	})
}

func TestTheEventReportsAFaultEachTime(t *testing.T) {
	eachKindOfQueue(t, func(t *testing.T, q *rt.Queue) {
		g, done, later := newGatherer(t, q), keptEvent(t), keptEvent(t)
		other := zeroed[int32](t, q, 2)
		require.NoError(t, g.launch(q.Over(2).Record(done), g.bad))
		require.NoError(t, other.Fill(q.After(done).Record(later), 7))
		require.NoError(t, later.Wait(t.Context()), "a command that waits for the launch still runs")
		require.Equal(t, []int32{7, 7}, download(t, q.After(done), other))

		ended, err := done.Done()
		require.True(t, ended)
		var access *rt.AccessError
		require.ErrorAs(t, err, &access)
		require.EqualExportedValues(t, &rt.AccessError{
			Kernel: "gather", Param: "x", File: "test.cl", Line: 3, WorkItem: [3]int{1}, Index: 3, Length: 3,
		}, access)
		requireFault(t, done.Wait(t.Context()))
		_, err = done.Profile()
		requireFault(t, err)
		require.NoError(t, q.Finish(t.Context()), "the event has reported it")

		got, err := rt.Download(q, g.out)
		requireFault(t, err)
		require.Equal(t, []int32{11, 0}, got)
		require.Equal(t, got, download(t, q, g.out))

		for range 600 {
			require.NoError(t, g.launch(q.Over(2).After(later).Record(later), g.good))
		}
		require.NoError(t, later.Wait(t.Context()))
		requireFault(t, done.Wait(t.Context()))
	})
}

// transfersOut holds each way to bring the two elements of a buffer to the host.
var transfersOut = map[string]func(*testing.T, *rt.Queue, *rt.Buffer[int32]) ([]int32, error){
	"Download": func(_ *testing.T, q *rt.Queue, b *rt.Buffer[int32]) ([]int32, error) { return rt.Download(q, b) },
	"staged": func(t *testing.T, q *rt.Queue, b *rt.Buffer[int32]) ([]int32, error) {
		rt.StageAlways(t, 64)
		return rt.Download(q, b)
	},
	"staged in pieces": func(t *testing.T, q *rt.Queue, b *rt.Buffer[int32]) ([]int32, error) {
		rt.StageAlways(t, 4)
		return rt.Download(q, b)
	},
	"Map": func(_ *testing.T, q *rt.Queue, b *rt.Buffer[int32]) (got []int32, err error) {
		err = b.Map(q, rt.MapRead, func(s []int32) error {
			got = append(got, s...)
			return nil
		})
		return got, err
	},
	"Access": func(t *testing.T, q *rt.Queue, b *rt.Buffer[int32]) (got []int32, err error) {
		pinned := kept(rt.NewPinned[int32](q, 2))(t)
		require.NoError(t, b.ReadAsync(q, 0, pinned, 0, 2))
		err = pinned.Access(t.Context(), func(s []int32) error {
			got = append(got, s...)
			return nil
		})
		return got, err
	},
	"the event of ReadAsync": func(t *testing.T, q *rt.Queue, b *rt.Buffer[int32]) (got []int32, err error) {
		pinned, done := kept(rt.NewPinned[int32](q, 2))(t), keptEvent(t)
		require.NoError(t, b.ReadAsync(q.Record(done), 0, pinned, 0, 2))
		return []int32{11, 0}, done.Wait(t.Context())
	},
	"Stream": func(t *testing.T, q *rt.Queue, b *rt.Buffer[int32]) ([]int32, error) {
		stream, data := b.Stream(q), make([]byte, 8)
		_, err := io.ReadFull(stream, data)
		if err != nil {
			_, again := io.ReadFull(stream, data)
			require.NoError(t, again)
		}
		return []int32{int32(data[0]), int32(data[4])}, err
	},
	"an image over it": func(t *testing.T, q *rt.Queue, b *rt.Buffer[int32]) ([]int32, error) {
		return rt.DownloadImage[int32](q, kept(rt.NewImage1DBuffer(q, rInt, b))(t))
	},
	"WithBuffers": func(_ *testing.T, q *rt.Queue, b *rt.Buffer[int32]) ([]int32, error) {
		data := make([]byte, 8)
		err := rt.WithBuffers(q, func(q cl.Queue, b []cl.Mem) error { return q.ReadBuffer(b[0], true, 0, data, cl.Sync{}) }, b)
		return []int32{int32(data[0]), int32(data[4])}, err
	},
	"Export": func(t *testing.T, q *rt.Queue, b *rt.Buffer[int32]) ([]int32, error) {
		done := keptEvent(t)
		require.NoError(t, errors.Join(rt.Marker(q.Record(done)), done.Wait(t.Context())))
		handle, err := b.Export()
		if err == nil {
			require.NoError(t, handle.Release())
		}
		return []int32{11, 0}, err
	},
}

func TestEachTransferOutReportsAFaultOnce(t *testing.T) {
	for name, transfer := range transfersOut {
		t.Run(name, func(t *testing.T) {
			q := openApart(t)
			g := newGatherer(t, q)
			unrelated := upload(t, q, []int32{11, 0})
			require.NoError(t, g.launch(q.Over(2), g.bad))
			_, err := transfer(t, q, unrelated)
			require.NoError(t, err)
			got, err := transfer(t, q, g.out)
			requireFault(t, err)
			require.Equal(t, []int32{11, 0}, got)
			_, err = transfer(t, q, g.out)
			require.NoError(t, err)
			require.NoError(t, q.Finish(t.Context()))
		})
	}
}

func TestAFaultFollowsTheData(t *testing.T) {
	q := open(t)
	g := newGatherer(t, q)
	newImage := func() *rt.Image2D { return kept(rt.NewImage2D(q, rInt, 2, 2))(t) }
	row := rt.Box{Width: 2, Height: 1}
	for name, compute := range map[string]func(to *rt.Buffer[int32]) error{
		"launch": func(to *rt.Buffer[int32]) error { return add(q, to, g.out, 2) },
		"copy":   func(to *rt.Buffer[int32]) error { return rt.Copy(q, to, g.out) },
		"rectangle": func(to *rt.Buffer[int32]) error {
			return rt.CopyRect(q, to, rt.Grid{Width: 2}, g.out, rt.Grid{Width: 1}, [3]int{1, 2, 1})
		},
		"image copies": func(to *rt.Buffer[int32]) error {
			a, b := newImage(), kept(rt.NewImage1DArray(q, rInt, 2, 2))(t)
			return errors.Join(rt.CopyBufferToImage(q, a, row, g.out, 0), rt.CopyImage(q, b, a), rt.CopyImageToBuffer(q, to, 2, b, row))
		},
		"image kernels": func(to *rt.Buffer[int32]) error {
			a := newImage()
			return errors.Join(
				g.program.Kernel("to_pixel").Launch(q.Over(1), rt.ImageArg(a), rt.BufferArg(g.out)),
				g.program.Kernel("from_pixel").Launch(q.Over(1), rt.BufferArg(to), rt.ImageArg(a)))
		},
		"pinned memory": func(to *rt.Buffer[int32]) error {
			pinned := kept(rt.NewPinned[int32](q, 2))(t)
			return errors.Join(g.out.ReadAsync(q, 0, pinned, 0, 2), to.WriteAsync(q, 0, pinned, 0, 2))
		},
	} {
		to := zeroed[int32](t, q, 4)
		require.NoError(t, g.launch(q.Over(2), g.bad))
		require.NoError(t, compute(to), name)
		require.NoError(t, g.out.Fill(q, 0))
		got, err := rt.Download(q, to)
		require.ErrorContains(t, err, gatherFault, name)
		require.Contains(t, got, int32(11), name)
		download(t, q, g.out)
		download(t, q, g.x)
		require.NoError(t, q.Finish(t.Context()), name)
	}
}

func TestOnlySpoiltPixelsReportAFault(t *testing.T) {
	q := open(t)
	g, picture := newGatherer(t, q), kept(rt.NewImage2D(q, rt.RGBA8, 2, 2))(t)
	require.NoError(t, g.launch(q.Over(2), g.bad))
	require.NoError(t, rt.CopyBufferToImage(q, picture, rt.Box{Y: 1, Width: 2, Height: 1}, kept(rt.View[byte](g.out, 0, 8))(t), 0))
	require.NoError(t, rt.ReadImageAt(q, picture, rt.Box{Width: 2, Height: 1}, make([]byte, 8), 0))
	got, err := imaging.Download(q, picture)
	requireFault(t, err)
	require.EqualValues(t, 11, got.(*image.NRGBA).NRGBAAt(0, 1).R)
}

func TestRunningAgainGivesNoStaleFault(t *testing.T) {
	q := open(t)
	g := newGatherer(t, q)
	require.NoError(t, g.launch(q.Over(2), g.bad))
	requireFault(t, q.Finish(t.Context()))
	require.NoError(t, g.launch(q.Over(2), g.good))
	require.Equal(t, []int32{12, 10}, download(t, q, g.out))

	// The second launch could have left a part of the first's results.
	require.NoError(t, errors.Join(g.launch(q.Over(2), g.bad), g.launch(q.Over(2), g.good)))
	_, err := rt.Download(q, g.out)
	requireFault(t, err)

	require.NoError(t, g.launch(q.Over(2), g.bad))
	require.NoError(t, g.out.Map(q, rt.MapOverwrite, func(s []int32) error {
		clear(s)
		return nil
	}))
	download(t, q, g.out)
	requireFault(t, q.Finish(t.Context()))
}

func TestOneFaultAmongManyLaunches(t *testing.T) {
	q := open(t)
	g := newGatherer(t, q)
	for _, badAt := range []int{0, 63, 64, 255, 256, 599, -1} {
		for i := range 600 {
			index := g.good
			if i == badAt {
				index = g.bad
			}
			require.NoError(t, g.launch(q.Over(2), index))
		}
		if err := q.Finish(t.Context()); badAt < 0 {
			require.NoError(t, err)
		} else {
			require.EqualError(t, err, "finish: "+gatherFault)
		}
	}
}

func TestARepeatedFaultIsReportedOnce(t *testing.T) {
	eachKindOfQueue(t, func(t *testing.T, q *rt.Queue) {
		g, done := newGatherer(t, q), keptEvent(t)
		for range 600 {
			require.NoError(t, g.out.Fill(q.After(done).Record(done), 0))
			require.NoError(t, g.launch(q.Over(2).After(done).Record(done), g.bad))
		}
		_, err := rt.Download(q.After(done), g.out)
		require.EqualError(t, err, "read buffer: "+gatherFault)
		require.NoError(t, q.Finish(t.Context()))
	})
}

func TestAWaitIsNotHeldUpByLaterLaunches(t *testing.T) {
	q := openApart(t)
	g, other := newGatherer(t, q), sibling(t, q)
	first, second := newGatherer(t, q), newGatherer(t, q)
	later, launched, marked := kept(rt.NewUserEvent(q))(t), keptEvent(t), keptEvent(t)
	require.NoError(t, first.launch(q.Over(2).Record(launched), g.bad))
	require.NoError(t, second.launch(q.Over(2), g.bad))
	require.NoError(t, rt.Marker(q.Record(marked)))
	require.NoError(t, g.launch(q.Over(2).After(&later.Event), g.bad))
	for range 5000 { // more than may be unread on a queue that is not held up
		require.NoError(t, g.launch(q.Over(2), g.good))
	}
	requireFault(t, launched.Wait(t.Context()))
	_, err := rt.Download(other.After(marked), second.out)
	requireFault(t, err)

	require.NoError(t, later.Complete())
	require.EqualError(t, q.Finish(t.Context()), "finish: "+gatherFault)
}

func TestACancelledFinishKeepsTheFault(t *testing.T) {
	q := open(t)
	g := newGatherer(t, q)
	require.NoError(t, g.launch(q.Over(2), g.bad))
	download(t, q, g.x)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, q.Finish(ctx), context.Canceled)
	requireFault(t, q.Finish(t.Context()))
}

func TestAFailedCommandDoesNotHideAnEarlierFault(t *testing.T) {
	eachKindOfQueue(t, func(t *testing.T, q *rt.Queue) {
		if onPlatform(q, "rusticl") {
			t.Skip("there Finish gives only the command's failure, and a later call the fault")
		}
		g, dropped := newGatherer(t, q), newGatherer(t, q)
		start, done := kept(rt.NewUserEvent(q))(t), keptEvent(t)
		require.NoError(t, g.launch(q.Over(2), g.bad))
		require.NoError(t, dropped.launch(q.Over(2).After(&start.Event).Record(done), g.good))
		ends(t, later(2, func() { assert.NoError(t, start.Fail(io.ErrNoProgress)) })) // PoCL can crash if the first launch ends just then.
		require.ErrorIs(t, done.Wait(t.Context()), cl.ExecStatusErrorForEventsInWaitList)
		err := q.Finish(t.Context())
		require.ErrorIs(t, err, cl.ExecStatusErrorForEventsInWaitList)
		requireFault(t, err)
		if onPlatform(q, "Intel") && strings.HasSuffix(t.Name(), "out_of_order") {
			return // That queue takes no more commands.
		}
		require.NoError(t, g.launch(q.Over(2), g.good))
		require.NoError(t, q.Finish(t.Context()))
		require.Equal(t, []int32{12, 10}, download(t, q, g.out))
	})
}

func TestCloseReportsWhatNoOtherCallHas(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	other := openApart(t)
	var lost error
	for _, cfg := range []fault.Config{{}, {Lost: func(err error) { lost = err }}} {
		log.Reset()
		q := sibling(t, other, rt.QueueOption(command.FaultOption(cfg)))
		g, done := newGatherer(t, q), keptEvent(t)
		require.NoError(t, g.launch(q.Over(2).Record(done), g.bad))
		err := q.Close()
		requireFault(t, errors.Join(err, lost))
		require.Equal(t, cfg.Lost == nil, err != nil)
		require.Equal(t, cfg.Lost == nil, bytes.Contains(log.Bytes(), []byte(gatherFault)))

		requireFault(t, done.Wait(t.Context()))
		_, err = rt.Download(other, g.out)
		requireFault(t, err)
	}
}

func TestCloseDoesNotWaitForAUserEvent(t *testing.T) {
	other := openApart(t)
	if onPlatform(other, "Oclgrind") {
		t.Skip("closing any queue there runs the commands that wait for a user event")
	}
	lost := make(chan error, 1)
	q := sibling(t, other, rt.QueueOption(command.FaultOption(fault.Config{Lost: func(err error) { lost <- err }})))
	g, start := newGatherer(t, q), kept(rt.NewUserEvent(q))(t)
	require.NoError(t, g.launch(q.Over(2).After(&start.Event), g.bad))
	require.NoError(t, q.Close())
	require.NoError(t, start.Complete())
	requireFault(t, <-lost)
}

func TestAFaultCrossesDevices(t *testing.T) {
	if !withTwoDevices(t) {
		return
	}
	devices, err := rt.Devices()
	require.NoError(t, err)
	c := kept(rt.NewContext(devices[:2]...))(t)
	first, second := kept(c.Open(devices[0]))(t), kept(c.Open(devices[1]))(t)
	g, sum, done := newGatherer(t, first), zeroed[int32](t, second, 2), keptEvent(t)
	require.NoError(t, g.launch(first.Over(2).Record(done), g.bad))
	require.NoError(t, add(second.After(done), sum, g.out, 2))
	got, err := rt.Download(second, sum)
	requireFault(t, err)
	require.Equal(t, []int32{11, 0}, got)
	require.NoError(t, first.Finish(t.Context()))
}

func TestGoroutinesGetOnlyTheirOwnFaults(t *testing.T) {
	shared := open(t)
	var group sync.WaitGroup
	faults := make([]int, 6)
	failures := make([]error, len(faults))
	for i := range faults {
		q := shared
		if i >= 3 {
			q = open(t)
		}
		g := newGatherer(t, q)
		index := []*rt.Buffer[int32]{g.good, g.bad}[i%2]
		group.Go(func() {
			for range 100 {
				err := errors.Join(g.launch(q.Over(2), g.good), g.launch(q.Over(2), index))
				if err == nil {
					_, err = rt.Download(q, g.out)
				}
				if errors.Is(err, rt.ErrOutOfBounds) {
					faults[i]++
				} else {
					failures[i] = errors.Join(failures[i], err)
				}
			}
		})
	}
	group.Wait()
	require.NoError(t, errors.Join(failures...))
	require.Equal(t, []int{0, 100, 0, 100, 0, 100}, faults)
}
