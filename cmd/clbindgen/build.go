package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/clbindgen/clbindgen/gen"
	"github.com/clbindgen/clbindgen/rt"
)

// tryBuilds builds each program on the device that rt.Open picks, exactly as
// its bindings would, so that a fault in a kernel's body shows when generating.
func (o *options) tryBuilds(c console, programs []gen.Program) (err error) {
	specs, err := o.specs(programs)
	if err != nil {
		return err
	}
	q, err := rt.Open()
	if err != nil {
		return fmt.Errorf("-build: %w", err)
	}
	faults := make([]error, len(specs))
	for i, s := range specs {
		p := rt.Embed(s)
		stop := c.progress("building %s for %s (%d of %d)", s.Name, q.Device(), i+1, len(specs))
		err := p.Build(context.Background(), q)
		stop()
		faults[i] = errors.Join(err, p.Close())
	}
	return errors.Join(append(faults, q.Close())...)
}
