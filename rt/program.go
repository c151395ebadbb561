package rt

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/rt/spec"
)

// Program is a set of kernels. It is built on first use, once for each context
// and device, however many goroutines ask.
type Program struct {
	ref *ref[*programState]
}

type programState struct {
	resource
	spec spec.Program
	// epoch changes when kernel objects made earlier must not be used again.
	epoch atomic.Uint64

	mu      sync.Mutex
	kernels map[string]*kernelState
	extra   map[*Device][]string // from Specialize
}

// Embed returns the program that generated code describes. It calls no driver.
func Embed(s spec.Program) *Program {
	p := &programState{spec: s, kernels: map[string]*kernelState{}, extra: map[*Device][]string{}}
	for _, k := range s.Kernels {
		p.kernels[k.Name] = &kernelState{program: p, spec: k, declared: true}
	}
	p.init("program", nil, p.free)
	return &Program{newRef(p)}
}

func (p *Program) reference() *ref[*programState] {
	if p == nil {
		return nil
	}
	return p.ref
}

func (p *Program) acquire() (*programState, error) { return p.reference().acquire("program") }

// Kernel returns the kernel with that name in OpenCL C. It calls no driver, so
// a wrong name fails when the kernel is used.
func (p *Program) Kernel(name string) *Kernel {
	if p.reference() == nil {
		return nil
	}
	state := p.ref.state
	state.mu.Lock()
	defer state.mu.Unlock()
	if state.kernels[name] == nil {
		state.kernels[name] = &kernelState{program: state, spec: spec.Kernel{Name: name}}
	}
	return &Kernel{program: p, state: state.kernels[name]}
}

// Build builds the program now, for all the queues' devices at once, instead
// of at their first launches. Failures are joined, and each names its device.
func (p *Program) Build(ctx context.Context, queues ...*Queue) error {
	if err := checkContext(ctx); err != nil {
		return err
	}
	state, err := p.acquire()
	if err != nil {
		return err
	}
	defer state.release()
	faults := make([]error, len(queues))
	var group sync.WaitGroup
	for i, queue := range queues {
		group.Go(func() {
			q, err := queue.acquire()
			if err == nil {
				defer q.release()
				_, err = state.built(ctx, q)
			}
			faults[i] = err
		})
	}
	group.Wait()
	return errors.Join(faults...)
}

// Specialize adds compiler options, one to a string, for later launches on d.
// They replace those of an earlier call, and override those that the program
// was generated with. An option that changes a kernel's signature, a struct or
// an exported constant makes the build fail.
func (p *Program) Specialize(d *Device, options ...string) error {
	state, err := p.acquire()
	if err != nil {
		return err
	}
	defer state.release()
	if err := d.valid(); err != nil {
		return err
	}
	state.mu.Lock()
	defer state.mu.Unlock()
	state.extra[d] = slices.Clone(options)
	state.epoch.Add(1)
	return nil
}

// options returns all compiler options for d.
func (p *programState) options(d *Device) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Concat(p.spec.Options, p.extra[d])
}

// Close frees what was built for the program. Generated programs need no closing.
func (p *Program) Close() error {
	if r := p.reference(); r != nil {
		defer r.state.epoch.Add(1)
	}
	return p.reference().close()
}

func (p *programState) free() (err error) {
	for _, c := range liveContexts() {
		for _, q := range c.liveQueues() {
			err = errors.Join(err, q.dropInstances(p))
		}
		err = errors.Join(err, c.builds.drop(p))
	}
	return err
}
