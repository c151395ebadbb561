package command_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/rawcl"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
	"github.com/clbindgen/clbindgen/rt/internal/quirk"
	"github.com/clbindgen/clbindgen/rt/spec"
)

type handle cl.Mem

func (h handle) Extent() command.Extent { return command.Extent{Handle: cl.Mem(h)} }

func TestCommandsDescribeThemselves(t *testing.T) {
	type uses = map[cl.Mem]spec.Access
	kernel := &command.Kernel{Memory: []command.Memory{handle(1), nil, handle(2), handle(3), handle(4)}, Spec: &spec.Kernel{Name: "blur", Params: []spec.Param{
		{Kind: spec.Global}, {Kind: spec.Value}, {Kind: spec.Constant},
		{Kind: spec.Global, Access: spec.ReadOnly}, {Kind: spec.Image2D, Access: spec.WriteOnly},
	}}}
	for _, c := range []struct {
		command command.Command
		name    string
		uses    uses
	}{
		{command.Command{Kind: command.Marker}, "marker", uses{}},
		{command.Command{Kind: command.Launch, Kernel: kernel}, "blur", uses{1: spec.ReadWrite, 2: spec.ReadOnly, 3: spec.ReadOnly, 4: spec.WriteOnly}},
		{command.Command{Kind: command.CopyBuffer, Src: command.At(1, 0), Dst: command.At(2, 0)}, "copy buffer", uses{1: spec.ReadOnly, 2: spec.WriteOnly}},
		{command.Command{Kind: command.WriteBuffer, Dst: command.At(2, 0)}, "write buffer", uses{2: spec.WriteOnly}},
		{command.Command{Kind: command.Unmap, Dst: command.At(2, 0), MapFlags: cl.MapRead}, "unmap buffer", uses{2: spec.ReadOnly}},
		{command.Command{Kind: command.Unmap, Dst: command.At(2, 0), MapFlags: cl.MapWrite}, "unmap buffer", uses{2: spec.WriteOnly}},
	} {
		require.Equal(t, c.name, c.command.Name())
		require.Equal(t, c.uses, maps.Collect(c.command.Memory()), c.name)
	}
}

func TestSubmitAndRun(t *testing.T) {
	device, scope := rawcl.Open(t), new(lifetime.Scope)
	quirks := quirk.Of(quirk.Driver{Platform: device.Platform})
	var q command.Queue
	q.Attach(device.Queue(t), 0, event.NewContext(scope, &quirks))
	buffer := device.Buffer(t, 4)

	var watcher event.WatchList
	done, err := q.Submit(&command.Command{
		Kind: command.FillBuffer, Dst: command.At(buffer, 0), Size: [3]int{4}, Pattern: []byte{1, 2}, Watchers: []*event.WatchList{&watcher},
	})
	require.NoError(t, err)
	require.Nil(t, done, "only the watcher wanted the event")
	fill := watcher.Pending()
	require.Len(t, fill, 1)

	done, err = q.Submit(&command.Command{Kind: command.Marker, Waits: fill, WantsEvent: true})
	require.NoError(t, err)
	require.NoError(t, done.Block())
	event.ReleaseAll(append(fill, done))
	require.NoError(t, watcher.Clear())

	got := make([]byte, 3)
	done, err = q.Run(&command.Command{Kind: command.ReadBuffer, Src: command.At(buffer, 1), Dst: command.Place{Host: got}, WantsEvent: true})
	require.NoError(t, err)
	require.NoError(t, done.ReleaseChecked())
	require.Equal(t, []byte{2, 1, 2}, got)
}
