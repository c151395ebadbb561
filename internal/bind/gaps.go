package bind

import (
	"errors"

	"github.com/clbindgen/clbindgen/internal/clc/device"
	"github.com/clbindgen/clbindgen/internal/programtext"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// findGaps sets the Gaps of p's kernels. It reads the program as the runtime will, but with the
// macros that the generator assumes.
func (p *Program) findGaps() error {
	text, err := programtext.New(&p.Spec, p.Spec.Options)
	if err != nil {
		return err
	}
	gaps, err := device.Gaps(text.ReaderInput())
	var unreadable *reading.Gap
	if err != nil && !errors.As(err, &unreadable) {
		return err
	}
	for i, k := range p.Kernels {
		described := &p.Spec.Kernels[i]
		if k.Gaps = gaps[k.Name]; unreadable != nil && !described.Unchecked {
			k.Gaps = []reading.Gap{*unreadable}
		}
		described.HasGaps = len(k.Gaps) > 0
	}
	return nil
}
