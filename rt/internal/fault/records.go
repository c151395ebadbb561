package fault

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/event"
)

const (
	// batchSize is how many launches on an in-order queue share a status buffer, and so one read.
	batchSize = 64
	// maxFindings limits what is kept for the next wait.
	maxFindings = 16
	// maxSpareBuffers limits the status buffers that are kept for reuse.
	maxSpareBuffers = 16
)

type status [batchSize]reading.Record

func (s *status) bytes() []byte { return unsafe.Slice((*byte)(unsafe.Pointer(s)), unsafe.Sizeof(*s)) }

// records hands each instrumented launch of a queue a record in a status buffer, and reads
// it once the launch has ended. Reading earlier would race with the device, and reading on
// the user's queue would wait for later commands.
type records struct {
	inOrder bool

	mu      sync.Mutex
	reader  cl.Queue // 0 until the first launch
	open    *batch   // the one that takes more launches, or nil
	sealed  []*batch // oldest first
	spare   []cl.Mem // all zeros
	scratch *status
	found   []finding
}

// launch is what it takes to explain a launch's record.
type launch struct {
	checks *command.Checks
	dims   int
}

// finding is an error, and the check that gave it.
type finding struct {
	checks *command.Checks
	site   int32
	err    error
}

// batch is the launches that share a status buffer.
type batch struct {
	buffer   cl.Mem
	launches []launch
	last     *event.Event // when it has ended, all have
}

// launch queues c, whose launcher is that of an instrumented kernel.
func (r *records) launch(c *command.Command, next command.SubmitFunc) (*event.Event, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.open == nil {
		if err := r.openBatch(c.Kernel); err != nil {
			return nil, err
		}
	}
	b := r.open
	c.Kernel.Launcher.SetWord(c.Kernel.Checks.RecordsIndex, 8, uint64(b.buffer))
	c.Kernel.Launcher.SetWord(c.Kernel.Checks.RecordsIndex+1, 4, uint64(len(b.launches)))
	withEvent := *c
	withEvent.WantsEvent = true
	done, err := next(&withEvent)
	if done == nil {
		return nil, err
	}
	if b.last != nil {
		b.last.Release()
	}
	b.last, b.launches = done, append(b.launches, launch{c.Kernel.Checks, c.Kernel.Launcher.Work.Dims})
	if !r.inOrder || c.WantsEvent || len(b.launches) == batchSize {
		r.sealLocked()
	}
	if !c.WantsEvent {
		return nil, err
	}
	return done.Retain(), err
}

func (r *records) openBatch(k *command.Kernel) (err error) {
	device := k.Loaded.Device()
	if r.reader == 0 {
		if r.reader, err = device.Context.CreateQueue(device.Handle, 0); err != nil {
			return err
		}
		r.scratch = new(status)
	}
	for len(r.sealed) > 0 && r.collectIfEnded(r.sealed[0]) { // A program need never wait.
		r.sealed = r.sealed[1:]
	}
	b := &batch{}
	if n := len(r.spare); n > 0 {
		b.buffer, r.spare = r.spare[n-1], r.spare[:n-1]
	} else {
		*r.scratch = status{}
		if b.buffer, err = device.Context.CreateBuffer(cl.MemReadWrite|cl.MemCopyHostPtr, len(r.scratch.bytes()), unsafe.Pointer(r.scratch)); err != nil {
			return err
		}
	}
	r.open = b
	return nil
}

// seal lets the launches so far be read when they end, whatever is queued after them.
func (r *records) seal() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sealLocked()
}

func (r *records) sealLocked() {
	if r.open != nil && r.open.last != nil {
		r.sealed, r.open = append(r.sealed, r.open), nil
	}
}

// take returns what the launches that have ended found, and forgets it.
func (r *records) take() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.collectEnded()
	var all []error
	for _, f := range r.found {
		all = append(all, f.err)
	}
	r.found = nil
	return errors.Join(all...)
}

func (r *records) collectEnded() {
	isBehind := false
	r.sealed = slices.DeleteFunc(r.sealed, func(b *batch) bool {
		ended := !isBehind && r.collectIfEnded(b)
		isBehind = r.inOrder && !ended
		return ended
	})
}

func (r *records) collectIfEnded(b *batch) bool {
	ended, err := b.last.Poll()
	if ended {
		r.collect(b, err == nil)
	} else if err != nil {
		r.addFailure(err)
	}
	return ended
}

// collect reads and frees a batch. The failure of a command is for the queue to report.
func (r *records) collect(b *batch, hasSucceeded bool) {
	defer b.last.Release()
	isClean := hasSucceeded
	if err := r.reader.ReadBuffer(b.buffer, true, 0, r.scratch.bytes(), cl.Sync{}); err != nil {
		r.addFailure(err)
		*r.scratch, isClean = status{}, false
	}
	for i, l := range b.launches {
		if record := &r.scratch[i]; record.Site != 0 {
			r.add(finding{l.checks, record.Site, l.checks.Explain(record, l.dims)})
			isClean = false
		}
	}
	if isClean && len(r.spare) < maxSpareBuffers {
		r.spare = append(r.spare, b.buffer)
	} else {
		b.last.Context().Scope.Postpone(b.buffer.Release())
	}
}

func (r *records) addFailure(err error) {
	r.add(finding{err: fmt.Errorf("read the results of checked mode: %w", err)})
}

// add keeps one finding for each place in the source, so that a loop of launches gives one.
func (r *records) add(f finding) {
	isRepeat := slices.ContainsFunc(r.found, func(old finding) bool { return old.checks == f.checks && old.site == f.site })
	if !isRepeat && len(r.found) < maxFindings {
		r.found = append(r.found, f)
	}
}

// mayWaitForUser reports whether close could have to wait for a user event.
func (r *records) mayWaitForUser() bool {
	r.seal()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.collectEnded()
	return len(r.sealed) > 0 && r.sealed[0].last.Context().HasUserEvents()
}

// close waits for all launches, frees everything, and returns what no wait has.
func (r *records) close() error {
	r.mu.Lock()
	pending := r.sealed
	r.sealed = nil
	r.mu.Unlock()
	for _, b := range pending {
		failure := b.last.Block()
		r.mu.Lock()
		r.collect(b, failure == nil)
		r.mu.Unlock()
	}
	err := r.take()

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.open != nil {
		r.spare = append(r.spare, r.open.buffer)
	}
	for _, buffer := range r.spare {
		err = errors.Join(err, buffer.Release())
	}
	if r.reader != 0 {
		err = errors.Join(err, r.reader.Release())
	}
	return err
}
