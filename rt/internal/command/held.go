package command

import "github.com/clbindgen/clbindgen/rt/internal/event"

// WaitsForUser reports whether one of q's commands is known to wait for a user event that
// is still pending, or has failed.
func (q *Queue) WaitsForUser() bool {
	commands := q.mayFail.Pending()
	defer event.ReleaseAll(commands)
	pending, err := event.PendingUserEvents(commands)
	return len(pending) > 0 || err != nil
}
