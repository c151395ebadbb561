package load

import (
	"log/slog"
	"slices"
)

// Unchecked says why accesses of a kernel can be neither proved nor checked on the device. It
// is empty for a kernel that is marked unchecked.
func (p *Program) Unchecked(kernel string) []string {
	if p.isMarkedUnchecked(kernel) {
		return nil
	}
	if why := p.analysis.whyUnchecked; why != "" {
		return []string{why}
	}
	facts := p.Facts(kernel)
	if facts == nil {
		return []string{"the front end did not find it in the source"}
	}
	var reasons []string
	for _, gap := range facts.Gaps {
		reasons = append(reasons, gap.Error())
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return append(reasons, p.failures[kernel]...)
}

// AllUnchecked lists what is not checked in the whole program, and why.
func (p *Program) AllUnchecked() (messages []string) {
	if why := p.analysis.whyUnchecked; why != "" {
		return []string{"program " + p.input.Spec.Name + ": " + why}
	}
	for _, k := range p.input.Spec.Kernels {
		if k.Conditional && p.Facts(k.Name) == nil {
			continue // The device's macros leave it out.
		}
		if k.Unchecked {
			messages = append(messages, "kernel "+k.Name+": it is marked unchecked")
		}
		for _, why := range p.Unchecked(k.Name) {
			messages = append(messages, "kernel "+k.Name+": "+why)
		}
	}
	return messages
}

func (p *Program) isMarkedUnchecked(kernel string) bool {
	for i := range p.input.Spec.Kernels {
		if k := &p.input.Spec.Kernels[i]; k.Name == kernel {
			return k.Unchecked
		}
	}
	return false
}

// noteFailure records why a kernel cannot have a build that it needs, and logs the first reason.
func (p *Program) noteFailure(kernel, why string) {
	p.mu.Lock()
	known := p.failures[kernel]
	if !slices.Contains(known, why) {
		p.failures[kernel] = append(known, why)
	}
	p.mu.Unlock()
	if len(known) == 0 {
		p.warn("kernel", kernel, why)
	}
}

// LogGaps logs the first place in a kernel that cannot be checked, if it has any. It does so once.
func (p *Program) LogGaps(kernel string) {
	facts := p.Facts(kernel)
	if facts == nil || len(facts.Gaps) == 0 {
		return
	}
	if _, isOld := p.loggedGaps.LoadOrStore(kernel, true); !isOld {
		slog.Warn("clbindgen: a kernel is not wholly checked", "kernel", kernel, "device", p.device.Name, "reason", facts.Gaps[0].Error())
	}
}

// warn logs that a program or a kernel runs without checks.
func (p *Program) warn(kind, name, why string) {
	slog.Warn("clbindgen: running without the device's checks", kind, name, "device", p.device.Name, "reason", why)
}
