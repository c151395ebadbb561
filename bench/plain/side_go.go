package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/clbindgen/clbindgen/rt"
)

// A goSide launches a kernel through the runtime.
type goSide struct {
	queue   *rt.Queue
	binding *binding
	kernel  *rt.Kernel
	args    []rt.Arg
	buffers map[int]goBuffer // by parameter
	owned   []io.Closer
}

// A goBuffer is the buffer that the kernel gets, and another that keeps its first contents.
type goBuffer struct{ live, initial *rt.Buffer[byte] }

// load prepares the side, with those parameters specialized. It needs closing even after an error.
func (s *goSide) load(specialized []string, args []argument) error {
	program, err := s.binding.program(specialized)
	if err != nil {
		return err
	}
	s.kernel, s.buffers, s.owned = program.Kernel(s.binding.kernel.Name), map[int]goBuffer{}, []io.Closer{program}
	s.args = make([]rt.Arg, len(args))
	for i, a := range args {
		switch {
		case a.isLocal():
			s.args[i] = rt.LocalArg(rt.Local[byte](a.localSize))
		case a.isBuffer():
			s.args[i], err = s.bufferArg(i, a.data)
		default:
			s.args[i], err = valueArg(a.data)
		}
		if err != nil {
			return fmt.Errorf("parameter %s: %w", a.param.Name, err)
		}
	}
	return nil
}

func (s *goSide) bufferArg(param int, data []byte) (rt.Arg, error) {
	var pair [2]*rt.Buffer[byte]
	for i := range pair {
		b, err := rt.Upload(s.queue, data)
		if err != nil {
			return rt.Arg{}, err
		}
		pair[i], s.owned = b, append(s.owned, b)
	}
	s.buffers[param] = goBuffer{live: pair[0], initial: pair[1]}
	return rt.BufferArg(pair[0]), nil
}

// valueArg passes the bytes of a number or vector. rt.ValueArg takes the size from a type.
func valueArg(data []byte) (rt.Arg, error) {
	switch len(data) {
	case 1:
		return rt.ValueArg((*[1]byte)(data)), nil
	case 2:
		return rt.ValueArg((*[2]byte)(data)), nil
	case 4:
		return rt.ValueArg((*[4]byte)(data)), nil
	case 8:
		return rt.ValueArg((*[8]byte)(data)), nil
	case 16:
		return rt.ValueArg((*[16]byte)(data)), nil
	case 32:
		return rt.ValueArg((*[32]byte)(data)), nil
	}
	return rt.Arg{}, fmt.Errorf("a value can have 32 bytes at most, but this has %d", len(data))
}

func (s *goSide) close() (err error) {
	for _, c := range s.owned {
		err = errors.Join(err, c.Close())
	}
	return err
}

func (s *goSide) run(count int) (times []time.Duration, err error) {
	if err := s.restore(); err != nil {
		return nil, err
	}
	events := make([]rt.Event, count)
	defer func() {
		for i := range events {
			err = errors.Join(err, events[i].Close())
		}
	}()
	if err := s.launchTogether(events); err != nil {
		return nil, err
	}
	if err := s.queue.Finish(context.Background()); err != nil {
		return nil, err
	}
	for i := range events {
		profile, err := events[i].Profile()
		if err != nil {
			return nil, err
		}
		times = append(times, profile.Run)
	}
	return times, nil
}

// launchTogether launches once for each event. None starts before all are queued.
func (s *goSide) launchTogether(events []rt.Event) error {
	gate, err := rt.NewUserEvent(s.queue)
	if err != nil {
		return err
	}
	on := s.queue.After(&gate.Event)
	for i := 0; i < len(events) && err == nil; i++ {
		err = s.binding.launch(s.kernel, on.Record(&events[i]), s.args)
		on = s.queue.After()
	}
	return errors.Join(err, gate.Complete(), gate.Close())
}

func (s *goSide) restore() error {
	for _, b := range s.buffers {
		if err := rt.Copy(s.queue, b.live, b.initial); err != nil {
			return err
		}
	}
	return s.queue.Finish(context.Background())
}

func (s *goSide) read(param int) ([]byte, error) { return rt.Download(s.queue, s.buffers[param].live) }

// observe launches once, and returns what ran. It uses a queue of its own, since observing the
// timed one would slow that down.
func (s *goSide) observe() (launch rt.Span, err error) {
	q, err := s.queue.Context().Open(s.queue.Device(), rt.Observe(func(span rt.Span) {
		if span.Kind == rt.SpanLaunch {
			launch = span
		}
	}))
	if err != nil {
		return launch, err
	}
	err = s.binding.launch(s.kernel, q.After(), s.args)
	err = errors.Join(err, q.Finish(context.Background()), q.Close())
	return launch, err
}
