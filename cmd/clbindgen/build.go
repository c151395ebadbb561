package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/clbindgen/clbindgen/cmd/clbindgen/internal/progress"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// tryBuilds builds each program on the device that rt.Open picks, exactly as
// its bindings would, so that a fault in a kernel's body shows when generating.
func tryBuilds(c console, programs []spec.Program) error {
	q, err := rt.Open()
	if err != nil {
		return fmt.Errorf("-build: %w", err)
	}
	faults := make([]error, len(programs))
	for i, s := range programs {
		p := source.Embed(s)
		stop := progress.Start(c.stderr, "building %s for %s (%d of %d)", s.Name, q.Device(), i+1, len(programs))
		err := p.Build(context.Background(), q)
		stop()
		faults[i] = errors.Join(err, p.Close())
	}
	return errors.Join(append(faults, q.Close())...)
}
