package rttest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/spec"
)

func TestEachReasonForAnUncheckedLaunchIsFoundOnce(t *testing.T) {
	var found []string
	m := &uncheckedMonitor{found: func(err error) { found = append(found, err.Error()) }}
	submitted := 0
	for _, reasons := range [][]string{nil, {"k.cl:3: it calls a linked function"}, {"k.cl:3: it calls a linked function"}} {
		c := &command.Command{Kind: command.Launch, Kernel: &command.Kernel{Spec: &spec.Kernel{Name: "blur"}, Unchecked: reasons}}
		_, err := m.Submit(c, func(*command.Command) (*event.Event, error) {
			submitted++
			return nil, nil
		})
		require.NoError(t, err)
	}
	require.Equal(t, 3, submitted)
	require.Equal(t, []string{
		"kernel blur is not wholly checked: k.cl:3: it calls a linked function; if that is meant, mark it //clbindgen:unchecked",
	}, found)
}
