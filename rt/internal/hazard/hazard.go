// Package hazard finds commands that touch the same memory with no order between them.
package hazard

import "github.com/clbindgen/clbindgen/rt/internal/command"

// Attach adds the monitor to a new queue, unless it has one.
func Attach(*command.Queue) {}
