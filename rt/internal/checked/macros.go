package checked

import (
	"errors"
	"fmt"

	"github.com/clbindgen/clbindgen/internal/clc/rewrite/instrumented"
)

// askDevice implements instrumented.Input.AskDevice.
func (p *program) askDevice(wantsText map[string]bool) (map[string]string, error) {
	answer, err := instrumented.RunProbe(p.runProbe).AskDevice(wantsText)
	if err != nil {
		return nil, fmt.Errorf("the device cannot be asked for its macros: %s", p.because(err))
	}
	return answer, nil
}

func (p *program) runProbe(source, kernel string, output []byte) (err error) {
	probe, err := p.plain.Derive(source)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, probe.Release()) }()
	return p.plain.Device().RunOnce(probe.Handle, kernel, nil, output)
}
