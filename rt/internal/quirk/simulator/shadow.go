package simulator

import (
	"cmp"
	"errors"
	"regexp"
	"slices"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// shadow keeps Oclgrind's shadow memory right, which says which bytes are initialised.
//
// Oclgrind 21.10 replaces a buffer's shadow at each write by the host, with one that is only
// as long as the write, or as a fill's pattern. The rest then counts as uninitialised for
// ever. A new buffer also inherits the shadow of a freed one.
//
// So a buffer that is allocated uninitialised gets a new shadow, which kernels keep right
// until the host first writes to it. Any other is marked as initialised before each launch.
type shadow struct {
	queue cl.Queue
	touch *cl.Launcher // of a kernel that takes a buffer and does nothing
	// tracked holds the allocations that started uninitialised, and that only kernels have
	// written to.
	tracked map[uint64]bool
}

// newShadow makes objects that last as long as the process, as q's context does.
func newShadow(q *rt.Queue) (*shadow, error) {
	context, err := q.Context().Export()
	if err != nil {
		return nil, err
	}
	queue, err := context.CreateQueue(q.Device().Handle(), 0)
	if err != nil {
		return nil, err
	}
	program, err := context.CreateProgramWithSource("kernel void touch(global char *p) {}")
	if err != nil {
		return nil, err
	}
	if err := program.Build(q.Device().Handle(), ""); err != nil {
		return nil, err
	}
	kernel, err := program.CreateKernel("touch")
	if err != nil {
		return nil, err
	}
	touch := cl.NewLauncher(kernel, 1)
	touch.Work = cl.NDRange{Dims: 1, Global: [3]int{1, 1, 1}}
	return &shadow{queue: queue, touch: touch, tracked: map[uint64]bool{}}, nil
}

// markUninitialized is for a whole buffer. An empty copy leaves it no shadow, and the next
// launch that takes it then makes one.
func (s *shadow) markUninitialized(buffer command.Extent) error {
	if err := s.queue.CopyBuffer(buffer.Handle, buffer.Handle, 0, 0, 0, cl.Sync{}); err != nil {
		return err
	}
	s.touch.SetWord(0, 8, uint64(buffer.Handle))
	if _, err := s.touch.Enqueue(s.queue, cl.Sync{}); err != nil {
		return err
	}
	s.tracked[buffer.Allocation] = true
	return s.queue.Finish()
}

// stopTracking makes all of the buffers that these lie in count as initialised.
func (s *shadow) stopTracking(memory ...command.Memory) {
	for _, m := range memory {
		if m != nil {
			delete(s.tracked, m.Extent().Allocation)
		}
	}
}

// prepare puts right the shadows of a launch's buffers.
func (s *shadow) prepare(buffers []command.Memory) error {
	for _, m := range buffers {
		if m == nil {
			continue
		}
		if extent := m.Extent(); extent.Handle != 0 && !s.tracked[extent.Allocation] {
			if err := s.markInitialized(extent.Handle); err != nil {
				return err
			}
		}
	}
	return nil
}

// markInitialized maps the whole buffer that part lies in for writing, which leaves its bytes
// as they are.
func (s *shadow) markInitialized(part cl.Mem) error {
	parent, err := cl.Value[cl.Mem](part, cl.MemAssociatedMemobject)
	if err != nil {
		return err
	}
	buffer := cmp.Or(parent, part)
	size, err := cl.Value[int](buffer, cl.MemSize)
	if err != nil {
		return err
	}
	mapped, err := s.queue.MapBuffer(buffer, true, cl.MapWrite, 0, size, cl.Sync{})
	if err != nil {
		return err
	}
	return errors.Join(s.queue.Unmap(buffer, mapped, cl.Sync{}), s.queue.Finish())
}

// confusing matches source that makes the detector take good values for uninitialised. It
// takes lane 11 of a swizzle for an undefined one, and misplaces the lanes of a shuffle. It
// gives a stride to both ends of a copy, and thinks that an exchange keeps the old value.
var confusing = regexp.MustCompile(`\b((u?(char|short|int|long)|half|float|double)(8|16)|shuffle|async_work_group_strided_copy|atomic_xchg)\b`)

// whyUnreliable returns the reason not to believe what Oclgrind says about uninitialised
// values in a kernel, or "".
func whyUnreliable(k *command.Kernel) string {
	// The detector reads past the end of an image's shadow.
	if slices.ContainsFunc(k.Spec.Params, func(p spec.Param) bool { return p.Kind >= spec.Image1D }) {
		return "it takes an image"
	}
	for _, text := range append([]string{k.Program.Source}, k.Options...) {
		if word := confusing.FindString(text); word != "" {
			return "its program uses " + word
		}
	}
	return ""
}
