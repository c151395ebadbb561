package worksize

import (
	"fmt"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// Body is what is known about the code that a kernel runs on one device.
type Body struct {
	// Facts is nil if the code has not been read.
	Facts *reading.Kernel
	// IsForeign is set if the binding was generated from other source, as under Using.
	IsForeign bool
	// IgnoresGroup is set if the kernel is known not to synchronise, and to make the same
	// accesses in groups of any size.
	IgnoresGroup bool
	// Walks has the accesses to buffers. It is needed only with IgnoresGroup.
	Walks []bounds.Walk
}

// chooseGuard sets p.guard to the binding's guard, as the device has it. If the device does
// not, the binding's size may be wrong there, and p.noSize says why.
func (p *Planner) chooseGuard() {
	k, facts := p.kernel, p.body.Facts
	bound := reading.FromSummary(k.Guard)
	switch {
	case k.Guard == "":
	case facts == nil:
		if !p.body.IsForeign {
			p.guard, p.guard.Strided = bound, k.Strided
		}
	case facts.Guard(bound.Size) != nil:
		// A directive gives the size itself, where a loop would leave it to the runtime.
		if found := facts.Guard(bound.Size); !found.Strided || !k.SizeFromDirective {
			p.guard = *found
		}
	case !k.SizeFromDirective && !p.body.IsForeign:
		p.noSize = errs.BadArgument("no work size on %s with these options: %s; give the size with Over", p.limits.Device, whyNoSize(facts))
	}
}

func whyNoSize(facts *reading.Kernel) string {
	if len(facts.Guards) > 0 {
		return fmt.Sprintf("%s: the guard gives another size than when the binding was generated", facts.Guards[0].Place)
	}
	return fmt.Sprintf("the binding's guard is not proved there: %v", facts.NoGuard)
}

// needsEveryID reports whether a kernel surely leaves undone the work of each id that passes a
// guard, but that a launch leaves out.
func needsEveryID(facts *reading.Kernel, g *reading.Guard) bool {
	return !g.Strided && !g.Loose && (g.Idle || facts.IgnoresSize)
}
