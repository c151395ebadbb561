package rt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/clbindgen/clbindgen/internal/binfile"
	"github.com/clbindgen/clbindgen/internal/clopt"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// recipe is all that decides what a program is on one device.
type recipe struct {
	program *programState
	device  *Device
	extra   []string
	linked  []*programState
}

// recipe returns how p is now to be built for d. The caller must release what
// it links.
func (p *programState) recipe(d *Device) recipe {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, part := range p.linked {
		part.hold()
	}
	return recipe{p, d, p.extra[d], p.linked}
}

func (r recipe) options() []string { return slices.Concat(r.program.spec.Options, r.extra) }

// unproved reports whether the options may have undone a kernel's guard.
func (r recipe) unproved() bool { return !clopt.KeepsGuards(r.extra) }

type buildKey struct {
	program *programState
	device  *Device
	variant string
}

func (r recipe) key() buildKey {
	variant := fmt.Sprintf("%q", r.extra)
	for _, part := range r.linked {
		variant += fmt.Sprint(" ", part.id)
	}
	return buildKey{r.program, r.device, variant}
}

// build is a program built, or being built, for one device. Each device has a
// program object of its own: PoCL crashes when one is shared.
type build struct {
	*outcome
	recipe
	owner *contextState

	// The rest may be read once the outcome is settled.
	handle   cl.Program
	origin   Origin
	log      string
	binaries []BinaryStatus
	loaded   *binfile.File // if the handle was made from a device's binary

	asking sync.Mutex // while the driver is asked for the binary
}

// buildTable holds a context's builds.
type buildTable struct {
	mu     sync.Mutex
	builds map[buildKey]*build
}

// built returns p built for q's device. The caller is using p and q.
func (p *programState) built(ctx context.Context, q *queueState) (*build, error) {
	b := p.start(q.owner, q.device)
	return b, b.await(ctx)
}

// start returns the build of p for d, which it begins if need be. The caller is
// using p and c. The build has a goroutine of its own, so that it goes on when
// a wait is given up.
func (p *programState) start(c *contextState, d *Device) *build {
	r := p.recipe(d)
	b, isNew := c.builds.claim(r, c)
	if !isNew {
		releaseAll(r.linked)
		return b
	}
	p.hold()
	c.hold()
	go func() {
		err := b.load()
		if verdict := new(BuildError); err != nil && !errors.As(err, &verdict) {
			err = b.blame(err)
		}
		releaseAll(r.linked)
		c.release()
		p.release()
		b.settle(err)
	}()
	return b
}

// claim returns the build for r, and whether the caller must run it.
func (t *buildTable) claim(r recipe, c *contextState) (*build, bool) {
	key := r.key()
	t.mu.Lock()
	defer t.mu.Unlock()
	// A compiler's verdict stands; any other failure may pass next time.
	if b, verdict := t.builds[key], new(BuildError); b != nil && (b.status() != BuildFailed || errors.As(b.err, &verdict)) {
		return b, false
	}
	if t.builds == nil {
		t.builds = map[buildKey]*build{}
	}
	t.builds[key] = &build{outcome: newOutcome(), recipe: r, owner: c}
	return t.builds[key], true
}

// find returns the build for r, or nil.
func (t *buildTable) find(r recipe) *build {
	key := r.key()
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.builds[key]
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

func (b *build) status() BuildStatus {
	select {
	case <-b.done:
	default:
		return BuildRunning
	}
	if b.err != nil {
		return BuildFailed
	}
	return BuildDone
}

// await waits for the build. Any error names the program and the device.
func (b *build) await(ctx context.Context) error {
	if err := b.wait(ctx); b.status() == BuildRunning {
		return b.blame(err)
	}
	return b.err
}

func (b *build) blame(err error) error {
	return fmt.Errorf("build %s for %s: %w", b.program.spec.Name, b.device, err)
}

// BuildStatus says how far a program's build has come.
type BuildStatus string

// The stages of a build.
const (
	BuildNotStarted BuildStatus = "not started"
	BuildRunning    BuildStatus = "running"
	BuildDone       BuildStatus = "done"
	BuildFailed     BuildStatus = "failed"
)

// Origin says what a program was built from.
type Origin string

// The origins, in the order that they are tried.
const (
	OriginBinary Origin = "binary"
	OriginCache  Origin = "cache"
	OriginSPIRV  Origin = "SPIR-V"
	OriginSource Origin = "source"
)

// BuildInfo describes a program on one device.
type BuildInfo struct {
	Status BuildStatus
	// Options lists those that it was generated with, then those of Specialize.
	Options []string

	// The rest is set once the build is over.

	Origin Origin // empty if it failed
	Err    error  // nil unless it failed
	// Log is what the compiler wrote, with positions in the user's files.
	Log string
	// Binaries has an entry for each of the program's binary files, in order.
	Binaries []BinaryStatus
}

// BinaryStatus says what became of one of a program's binary files.
type BinaryStatus struct {
	// Target is the device and driver that it is for, or its version of SPIR-V.
	// It is empty if the file cannot be read.
	Target string
	Used   bool
	// Err says why it does not fit. It is nil for one that was used, or that
	// was not needed.
	Err error
}

// Info describes the program on q's device, under its present options. It
// neither starts a build nor waits for one.
func (p *Program) Info(q *Queue) (_ BuildInfo, err error) {
	defer errs.Annotate(&err, "describe program")
	program, queue, err := p.acquireOn(q)
	if err != nil {
		return BuildInfo{}, err
	}
	defer program.release()
	defer queue.release()
	r := program.recipe(queue.device)
	defer releaseAll(r.linked)
	info := BuildInfo{Status: BuildNotStarted, Options: r.options()}
	if b := queue.owner.builds.find(r); b != nil {
		if info.Status = b.status(); info.Status != BuildRunning {
			info.Origin, info.Err, info.Log, info.Binaries = b.origin, b.err, b.log, slices.Clone(b.binaries)
		}
	}
	return info, nil
}

// acquireOn acquires both the program and the queue, or neither.
func (p *Program) acquireOn(q *Queue) (*programState, *queueState, error) {
	program, err := p.acquire()
	if err != nil {
		return nil, nil, err
	}
	queue, err := q.acquire()
	if err != nil {
		program.release()
		return nil, nil, err
	}
	return program, queue, nil
}
