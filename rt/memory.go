package rt

import (
	"cmp"
	"errors"
	"math"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
	"github.com/clbindgen/clbindgen/rt/internal/order"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// memory is a buffer or an image.
type memory struct {
	// What a launch reads comes first. Each buffer from a pool allocates this struct, so what few
	// buffers need belongs in memoryDetails.
	handle cl.Mem // 0 for an empty buffer, which drivers cannot make
	access spec.Access
	shape  spec.Kind // Global for a buffer
	// plain means that it is read-write and needs no work-around, so that a launch has little to check.
	plain bool
	size  int // in bytes
	// A sub-buffer lies at offset in root, which is never itself a sub-buffer. Other
	// memory is its own root.
	root *memory
	// allocationBits is set for a root. Memory can overlap only if its roots have a bit in common.
	// Two allocations may share one, which costs a launch only a closer look.
	allocationBits uint64
	lifetime.Resource
	// span is where it lies, for the order of commands.
	span  *order.Span
	owner *contextState
	*memoryDetails
}

// noSpan is that of an empty buffer.
var noSpan = new(order.Span)

// anyAllocation is the allocationBits of imported memory, since other handles may lead to its bytes.
const anyAllocation = math.MaxUint64

// allocationBit returns the allocationBits of any other root, from its id.
func allocationBit(id uint64) uint64 { return 1 << (id % 64) }

// newMemory returns a root, which takes over one reference to handle. The caller is using owner.
func newMemory(owner *contextState, shape spec.Kind, handle cl.Mem, size int, access spec.Access) *memory {
	m := wrapMemory(owner, shape, handle, size, access)
	if size > 0 {
		m.span = order.NewHistory().Whole()
	}
	return m
}

// wrapMemory is newMemory for what is about to be placed in a root.
func wrapMemory(owner *contextState, shape spec.Kind, handle cl.Mem, size int, access spec.Access) *memory {
	m := &memory{owner: owner, handle: handle, size: size, access: access, shape: shape, plain: access == spec.ReadWrite}
	m.root, m.span, m.memoryDetails = m, noSpan, new(memoryDetails)
	kind := "image"
	if shape == spec.Global {
		kind = "buffer"
	}
	var scope *lifetime.Scope
	if owner != nil {
		scope = &owner.Scope
	}
	m.Init(kind, scope, func() error { return owner.freeAfterUses(m.inUse, m.free) })
	m.allocationBits = allocationBit(m.ID())
	return m
}

// storage returns the buffer that holds m's pixels, if there is one, and otherwise m.
func (m *memory) storage() *memory { return cmp.Or(m.pixels, m) }

// Extent implements [command.Memory].
func (m *memory) Extent() command.Extent {
	if m.size == 0 {
		return command.Extent{}
	}
	storage := m.storage()
	return command.Extent{
		Handle: m.handle, Allocation: storage.root.ID(), Kind: storage.Kind(),
		Offset: storage.offset, Size: storage.size, Pixels: storage.dimensions, Faults: &storage.root.faults,
	}
}

func (m *memory) free() (err error) {
	var uses []*event.Event
	if m.isOverHostMemory && m.size > 0 && m.owner.events.Quirks.ReportsDestructionEarly {
		uses, err = m.span.Pending()
	}
	if m.root == m && m.pixels == nil {
		m.closeHistory(m.owner, m.handle, m.span.History())
	}
	if m.shared != nil {
		err = m.root.subBufferList().release(m)
	} else if m.handle != 0 {
		err = errors.Join(err, m.owner.releaseBuffer(m.handle, m.size, &m.subBuffers, uses))
	}
	if copied := m.alignedCopy.Load(); copied != nil {
		err = errors.Join(err, copied.Close())
	}
	if m.pixels != nil {
		err = errors.Join(err, m.pixels.ReleaseChecked())
	}
	if m.root != m {
		err = errors.Join(err, m.root.ReleaseChecked())
	}
	return err
}

// watchUses returns a list for the commands that use a sampler, or an image over a
// buffer, if the driver would free it from under them. Otherwise it returns nil.
func (c *contextState) watchUses() *event.WatchList {
	if !c.events.Quirks.FreesObjectsInUse {
		return nil
	}
	return &event.WatchList{IgnoresFailures: true}
}

// freeAfterUses calls free once the commands in inUse, which may be nil, have ended.
func (c *contextState) freeAfterUses(inUse *event.WatchList, free func() error) error {
	if inUse == nil {
		return free()
	}
	return inUse.FreeWhenDone(&c.Scope, free)
}

// MemOption changes how a buffer or image is allocated.
type MemOption struct {
	bits optionBits
	pool *Pool
}

type optionBits uint8

const (
	readOnly optionBits = 1 << iota
	writeOnly
	zeroCopy
	sharedVirtual
	uninitialized
	pooled
	overwritten // the runtime writes all of it before the caller has it
)

// ReadOnly promises that kernels only read the memory. A launch refuses it for
// a parameter that is not const, constant or read_only.
func ReadOnly() MemOption { return MemOption{bits: readOnly} }

// WriteOnly promises that kernels only write the memory. A launch refuses it
// for a parameter that is const or constant, or an image not write_only, and
// if a work-item would surely read it, as += and atomics do.
func WriteOnly() MemOption { return MemOption{bits: writeOnly} }

// ZeroCopy puts a buffer in page-aligned host memory. On a device that shares
// the host's memory, kernels and [Buffer.Map] then use it without a copy.
func ZeroCopy() MemOption { return MemOption{bits: zeroCopy} }

// SVM puts a buffer in coarse-grained shared virtual memory, where it has the
// same address on the host and on every device of its context.
func SVM() MemOption { return MemOption{bits: sharedVirtual} }

// Uninitialized saves the time of clearing new memory, which then holds
// arbitrary bytes.
func Uninitialized() MemOption { return MemOption{bits: uninitialized} }

// forUpload returns the options for memory that the runtime is about to fill.
func forUpload(options []MemOption) []MemOption {
	return append([]MemOption{{bits: uninitialized | overwritten}}, options...)
}

func combineOptions(options []MemOption) (bits optionBits, err error) {
	for _, o := range options {
		bits |= o.bits
	}
	switch {
	case bits.has(readOnly | writeOnly):
		return 0, errs.BadArgument("ReadOnly and WriteOnly exclude each other")
	case bits.has(zeroCopy | sharedVirtual):
		return 0, errs.BadArgument("ZeroCopy and SVM exclude each other")
	case bits.has(pooled) && bits&(zeroCopy|sharedVirtual) != 0:
		return 0, errs.BadArgument("a pool holds no ZeroCopy or SVM buffers")
	}
	return bits, nil
}

func (b optionBits) has(all optionBits) bool { return b&all == all }

func (b optionBits) access() (spec.Access, cl.MemFlag) {
	switch {
	case b.has(readOnly):
		return spec.ReadOnly, cl.MemReadOnly
	case b.has(writeOnly):
		return spec.WriteOnly, cl.MemWriteOnly
	}
	return spec.ReadWrite, cl.MemReadWrite
}
