package command_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/rawcl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
	"github.com/clbindgen/clbindgen/rt/internal/quirk"
	"github.com/clbindgen/clbindgen/rt/spec"
)

func TestCommandsNameThemselves(t *testing.T) {
	launch := command.Command{Kind: command.Launch, Kernel: &command.Kernel{Spec: &spec.Kernel{Name: "blur"}}}
	require.Equal(t, "blur", launch.Name())
	require.Equal(t, "copy buffer", (&command.Command{Kind: command.CopyBuffer}).Name())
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
	done, err = q.Run(t.Context(), &command.Command{Kind: command.ReadBuffer, Src: command.At(buffer, 1), Dst: command.Place{Host: got}, WantsEvent: true}, nil)
	require.NoError(t, err)
	require.NoError(t, done.ReleaseChecked())
	require.Equal(t, []byte{2, 1, 2}, got)
}
