package rt

import (
	"context"

	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/internal/order"
)

// This file gives each submission its place among the commands that use the same memory.

// intent is what a command may do to memory.
type intent bool

const (
	toRead  intent = false
	toWrite intent = true
)

// onDevice returns what a transfer does to the device's memory.
func (d direction) onDevice() intent { return intent(d == toDevice) }

// onHost returns what a transfer does to its other end.
func (d direction) onHost() intent { return intent(d == toHost) }

// addUse is called before s takes its turn.
func (s *submission) addUse(span *order.Span, does intent) {
	s.uses = append(s.uses, order.Use{Span: *span, Writes: does == toWrite})
}

// takeTurn adds the commands that s must follow to its waits, unless it has done so. hasEvent says
// that its last command will have an event. A launch gets a blockedLaunch instead of waiting.
func (s *submission) takeTurn(kind order.Kind, hasEvent bool) (err error) {
	if s.turn == nil {
		if s.turn, err = s.queue.Line.Take(kind, s.uses); err != nil {
			return err
		}
	}
	if s.turn.IsBlocked() {
		if kind == order.Launching {
			return &blockedLaunch{s}
		}
		if err := s.awaitTurn(); err != nil {
			return err
		}
	}
	s.waits, err = s.turn.Start(s.waits, hasEvent)
	return err
}

// awaitTurn waits for the calls of other goroutines that are about to use the same memory.
func (s *submission) awaitTurn() error { return s.turn.Wait(s.ctx, command.IsInsideLend()) }

// noteQueued is called for each command that s has queued. done may be nil.
func (s *submission) noteQueued(done *event.Event) { s.hasQueued, s.last = true, done }

// endTurn lets later commands follow those of s. It is called while their memory is still in use.
func (s *submission) endTurn() {
	if s.turn == nil {
		return
	}
	if s.isCancelled && s.turn.Reopen() {
		s.record = nil
		if _, err := s.submit(&command.Command{Kind: command.Marker, WantsEvent: true}); err != nil {
			_ = s.queue.Drain(context.Background()) // Later commands have nothing to follow, so these must end.
		}
	}
	if s.hasQueued {
		s.turn.Queued(s.last)
	}
	s.turn.Release()
	s.turn, s.hasQueued = nil, false
}
