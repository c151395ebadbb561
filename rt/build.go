package rt

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/clbindgen/clbindgen/rt/cl"
)

// build is a program built, or being built, for one device. Each device has a
// program object of its own: PoCL crashes when one is shared.
type build struct {
	*outcome
	handle cl.Program
}

type buildKey struct {
	program *programState
	device  *Device
	options string
}

// buildTable holds a context's builds.
type buildTable struct {
	mu     sync.Mutex
	builds map[buildKey]*build
}

// built returns p built for q's device. The caller is using p and q. The build
// runs in a goroutine of its own, so it goes on if ctx ends the wait.
func (p *programState) built(ctx context.Context, q *queueState) (*build, error) {
	options := p.options(q.device)
	c, key := q.owner, buildKey{p, q.device, fmt.Sprintf("%q", options)}
	t := &c.builds
	t.mu.Lock()
	b := t.builds[key]
	if b == nil {
		b = &build{outcome: newOutcome()}
		if t.builds == nil {
			t.builds = map[buildKey]*build{}
		}
		t.builds[key] = b
		p.hold()
		c.hold()
		go func() {
			err := b.run(p, c, key.device, options)
			// A compiler's verdict stands; anything else may pass next time.
			if verdict := new(BuildError); err != nil && !errors.As(err, &verdict) {
				t.forget(key)
			}
			c.release()
			p.release()
			b.settle(err)
		}()
	}
	t.mu.Unlock()
	if err := b.wait(ctx); err != nil {
		return nil, err
	}
	return b, nil
}

func (t *buildTable) forget(key buildKey) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.builds, key)
}

// drop frees the builds of a program, or of all if p is nil.
func (t *buildTable) drop(p *programState) (err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for key, b := range t.builds {
		if p == nil || key.program == p {
			delete(t.builds, key)
			if b.handle != 0 {
				err = errors.Join(err, b.handle.Release())
			}
		}
	}
	return err
}

// BuildError is a program that a device's compiler refused.
type BuildError struct {
	Program string
	Device  *Device
	Log     string
}

func (e *BuildError) Error() string {
	return fmt.Sprintf("build %s for %s: %s", e.Program, e.Device, e.Log)
}

func (b *build) run(p *programState, c *contextState, d *Device, options []string) error {
	var preamble strings.Builder
	var flags []string
	for _, o := range options {
		if define, ok := strings.CutPrefix(o, "-D"); ok {
			name, value, found := strings.Cut(define, "=")
			if !found {
				value = "1"
			}
			bare, _, _ := strings.Cut(name, "(")
			fmt.Fprintf(&preamble, "#undef %s\n#define %s %s\n", bare, name, value)
		} else if name, ok := strings.CutPrefix(o, "-U"); ok {
			fmt.Fprintf(&preamble, "#undef %s\n", name)
		} else {
			flags = append(flags, o)
		}
	}
	handle, err := c.handle.CreateProgramWithSource(preamble.String() + p.spec.Source)
	if err != nil {
		return err
	}
	if err := handle.Build(d.id, strings.Join(flags, " ")); err != nil {
		if errors.Is(err, cl.BuildProgramFailure) {
			log, _ := cl.String(handle.On(d.id), cl.ProgramBuildLog)
			err = &BuildError{Program: p.spec.Name, Device: d, Log: log}
		}
		return errors.Join(err, handle.Release())
	}
	b.handle = handle
	return nil
}
