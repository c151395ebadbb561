package hazard

import (
	"fmt"

	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// raceError refuses the command of a, which has no order with an earlier access.
func raceError(earlier, a *access) error {
	where := "another queue"
	if earlier.by.queue == a.by.queue {
		where = "the same out-of-order queue"
	}
	return errs.Race("%s %s, which %s %s on %s, and nothing orders the two; "+
		"Record an event for the earlier command and pass it to After, or wait for it",
		a.subject(), a.predicate(earlier), earlier.subject(), earlier.verb(), where)
}

// mappedError refuses the command of a, which touches memory that the host has mapped.
func mappedError(mapping, a *access) error {
	return errs.Race("%s %s, which %s has mapped; let Map's function return first",
		a.subject(), a.predicate(mapping), mapping.subject())
}

// subject names a's command, as in "kernel blur (parameter out) at /app/main.go:12".
func (a *access) subject() string {
	name := a.by.name
	if a.by.kind == command.Launch {
		name = fmt.Sprintf("kernel %s (parameter %s)", name, a.param.Name)
	}
	return name + " at " + a.by.stack.callSite()
}

func (a *access) verb() string {
	verb := "read"
	if a.writes {
		verb = "write"
	}
	if a.by.kind == command.Launch {
		return "may " + verb
	}
	return verb + "s"
}

func (a *access) predicate(other *access) string { return a.verb() + " " + a.shared(other) }

// shared describes what two conflicting accesses both touch. Bytes count from the start
// of the whole buffer, also for a sub-buffer.
func (a *access) shared(b *access) string {
	first, _ := firstInBoth(a.region, b.region)
	if size := a.memory.Pixels; isImage(a.memory) {
		return fmt.Sprintf("pixels from (%d, %d, %d) of an image", first%size[0], first/size[0]%size[1], first/(size[0]*size[1]))
	}
	memory := a.memory.Kind
	if a.memory.Handle != 0 {
		memory = "a " + memory
	}
	if !a.region.isRange() || !b.region.isRange() {
		return fmt.Sprintf("rows from byte %d of %s", first, memory)
	}
	return fmt.Sprintf("bytes %d to %d of %s", first, min(a.region.end(), b.region.end())-1, memory)
}
