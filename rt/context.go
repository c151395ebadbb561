package rt

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
)

// Context is a set of devices of one platform whose queues can share buffers,
// images and events. Programs that use one device need none: see [Device.Open].
type Context struct {
	ref    *lifetime.Ref[*contextState]
	shared bool // it belongs to its Device
}

type contextState struct {
	lifetime.Scope
	handle  cl.Context
	devices []*Device
	events  *event.Context
	builds  buildTable
	retired retiredMemory

	histories sharedHistories

	mu       sync.Mutex
	services map[*Device]*service
	queues   map[*queueState]struct{}
	pools    map[*poolState]struct{}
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
		if err := d.checkSupported(); err != nil {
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
	c := &contextState{
		handle: handle, devices: devices,
		services: map[*Device]*service{}, queues: map[*queueState]struct{}{}, pools: map[*poolState]struct{}{},
	}
	c.events = event.NewContext(&c.Scope, &devices[0].quirks)
	c.Init("context", nil, c.free)
	contexts.Lock()
	defer contexts.Unlock()
	contexts.live[c] = struct{}{}
	return &Context{ref: lifetime.NewRef(c)}
}

func (c *contextState) free() error {
	contexts.Lock()
	delete(contexts.live, c)
	contexts.Unlock()
	err := c.builds.drop(nil)
	for _, s := range c.services {
		err = errors.Join(err, s.free())
	}
	return errors.Join(err, c.handle.Release(), c.TakePostponed())
}

func (c *Context) acquire() (*contextState, error) {
	if c == nil {
		c = new(Context)
	}
	return c.ref.Acquire("context")
}

// Devices returns the context's devices.
func (c *Context) Devices() []*Device {
	if c == nil || c.ref == nil {
		return nil
	}
	return slices.Clone(c.ref.State.devices)
}

// Close frees the context, and the programs built in it, once its queues and
// buffers are closed too; until then they keep working. It does nothing to the
// context behind [Device.Open], which lasts as long as the process.
func (c *Context) Close() error {
	if c == nil || c.shared {
		return nil
	}
	return c.ref.Close()
}

func (c *contextState) addQueue(q *queueState) {
	c.AddLock(&q.launchLock)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queues[q] = struct{}{}
}

func (c *contextState) removeQueue(q *queueState) {
	c.RemoveLock(&q.launchLock)
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.queues, q)
}

// liveQueues returns the queues that have not been destroyed.
func (c *contextState) liveQueues() []*queueState {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.queues))
}

// livePools returns the pools that have not been destroyed.
func (c *contextState) livePools() []*poolState {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.pools))
}
