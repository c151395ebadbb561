package rt

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// Context is a set of devices of one platform whose queues can share buffers,
// images and events. Programs that use one device need none: see [Device.Open].
type Context struct {
	ref    *ref[*contextState]
	shared bool // it belongs to its Device
}

type contextState struct {
	resource
	handle  cl.Context
	devices []*Device

	// gated is set once the context has user events, through which a command
	// can fail after it was queued.
	gated   atomic.Bool
	fragile fragileEvents

	postponed atomic.Pointer[error]

	mu       sync.Mutex
	services map[*Device]*service
	queues   map[*queueState]struct{}
	departed int // queues that have been destroyed
	builds   buildTable
}

// contexts holds those not yet destroyed.
var contexts = struct {
	sync.Mutex
	live map[*contextState]struct{}
}{live: map[*contextState]struct{}{}}

func liveContexts() []*contextState {
	contexts.Lock()
	defer contexts.Unlock()
	return slices.Collect(maps.Keys(contexts.live))
}

// NewContext returns a context that holds the devices, which must be of one platform.
func NewContext(devices ...*Device) (_ *Context, err error) {
	defer errs.Annotate(&err, "create context")
	if len(devices) == 0 {
		return nil, errs.BadArgument("no device given")
	}
	ids := make([]cl.Device, len(devices))
	for i, d := range devices {
		if err := d.valid(); err != nil {
			return nil, err
		}
		if d.platform != devices[0].platform {
			return nil, errs.BadArgument("%s and %s are of different platforms; give each its own context", devices[0], d)
		}
		if slices.Contains(ids, d.id) {
			return nil, errs.BadArgument("%s is given twice", d)
		}
		ids[i] = d.id
	}
	handle, err := devices[0].platform.CreateContext(ids)
	if err != nil {
		return nil, err
	}
	return wrapContext(handle, slices.Clone(devices)), nil
}

// wrapContext takes over one reference to handle.
func wrapContext(handle cl.Context, devices []*Device) *Context {
	c := &contextState{handle: handle, devices: devices, services: map[*Device]*service{}, queues: map[*queueState]struct{}{}}
	c.fragile.on = devices[0].quirks.FreesFailedEvents
	c.init("context", nil, c.free)
	contexts.Lock()
	defer contexts.Unlock()
	contexts.live[c] = struct{}{}
	return &Context{ref: newRef(c)}
}

func (c *contextState) free() error {
	contexts.Lock()
	delete(contexts.live, c)
	contexts.Unlock()
	err := c.builds.drop(nil)
	for _, s := range c.services {
		err = errors.Join(err, s.free())
	}
	return errors.Join(err, c.handle.Release(), c.takePostponed())
}

func (c *Context) acquire() (*contextState, error) {
	if c == nil {
		c = new(Context)
	}
	return c.ref.acquire("context")
}

// Devices returns the context's devices.
func (c *Context) Devices() []*Device {
	if c == nil || c.ref == nil {
		return nil
	}
	return slices.Clone(c.ref.state.devices)
}

// Close frees the context, and the programs built in it, once its queues and
// buffers are closed too; until then they keep working. It does nothing to the
// context behind [Device.Open], which lasts as long as the process.
func (c *Context) Close() error {
	if c == nil || c.shared {
		return nil
	}
	return c.ref.close()
}

func (c *contextState) liveQueues() []*queueState {
	queues, _ := c.census()
	return queues
}

func (c *contextState) departures() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.departed
}

func (c *contextState) census() (queues []*queueState, departed int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.queues)), c.departed
}

// service is the runtime's own queue on a device. Work such as clearing a new
// buffer goes there, so that it never waits behind the user's commands.
type service struct {
	queue   cl.Queue
	staging staging
}

func (c *contextState) service(d *Device) (*service, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.services[d] == nil {
		queue, err := c.handle.CreateQueue(d.id, 0)
		if err != nil {
			return nil, err
		}
		c.services[d] = &service{queue: queue}
	}
	return c.services[d], nil
}

func (s *service) free() error {
	return errors.Join(s.staging.free(), s.queue.Release())
}
