// Package command describes what a queue is asked to do as data, and hands it to
// the driver. Every command passes through [Queue.Submit].
//
// To add a command, add a [Kind], its name, and its case in Command.enqueue.
package command

import (
	"fmt"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Kind is a sort of command.
type Kind uint8

// The kinds of command, with the fields of [Command] that each uses.
const (
	Marker Kind = iota
	Barrier
	Launch            // Kernel
	ReadBuffer        // Src to Dst.Host
	WriteBuffer       // Src.Host to Dst
	FillBuffer        // Pattern to Size[0] bytes of Dst
	CopyBuffer        // Size[0] bytes of Src to Dst
	CopyBufferRect    // a box of Size from Src to Dst
	MapBuffer         // Size[0] bytes of Src, with MapFlags; it sets Dst.Host
	Unmap             // Src.Host, which was mapped with MapFlags, back to Dst
	ReadImage         // a box of Size from Src to Dst.Host
	WriteImage        // Src.Host to a box of Size in Dst
	FillImage         // Color to a box of Size in Dst
	CopyImage         // a box of Size from Src to Dst
	CopyImageToBuffer // likewise
	CopyBufferToImage // likewise
)

var kindNames = [...]string{
	Marker:            "marker",
	Barrier:           "barrier",
	Launch:            "launch",
	ReadBuffer:        "read buffer",
	WriteBuffer:       "write buffer",
	FillBuffer:        "fill buffer",
	CopyBuffer:        "copy buffer",
	CopyBufferRect:    "copy rectangle",
	MapBuffer:         "map buffer",
	Unmap:             "unmap buffer",
	ReadImage:         "read image",
	WriteImage:        "write image",
	FillImage:         "fill image",
	CopyImage:         "copy image",
	CopyImageToBuffer: "copy image to buffer",
	CopyBufferToImage: "copy buffer to image",
}

func (k Kind) String() string { return kindNames[k] }

// Command is one command for a queue.
type Command struct {
	Kind Kind
	// WantsEvent makes Submit return the command's event.
	WantsEvent bool
	blocking   bool // Run sets it, to use the driver's blocking call
	Kernel     *Kernel
	// Waits must all complete before the command starts.
	Waits []*event.Event
	// Watchers are each given the command's event.
	Watchers []*event.WatchList

	Src, Dst Place  // where it reads, and where it writes
	Size     [3]int // in pixels for an image; for a buffer, Size[0] is in bytes
	Pattern  []byte
	Color    [4]uint32
	MapFlags cl.MapFlag
	// Copies is nil unless a launch works on copies of some arguments. WantsEvent must then be set.
	Copies *Copies
}

// Place is where a command's data starts: in a buffer or an image, or on the host.
type Place struct {
	Mem cl.Mem
	// Of is the user's memory that Mem or Host belongs to. It is nil for the runtime's
	// own, and for a Go slice. For pinned memory, Origin[0] says where Host starts.
	Of     Memory
	Origin [3]int // in pixels for an image; for a buffer, Origin[0] is in bytes
	Host   []byte
	// The bytes from one row to the next, and from one plane to the next, for a
	// box in a buffer or on the host.
	RowPitch, SlicePitch int
}

// At returns the place so many bytes into a buffer.
func At(buffer cl.Mem, offset int) Place { return Place{Mem: buffer, Origin: [3]int{offset}} }

// Plus returns the place so many bytes further into a buffer.
func (p Place) Plus(bytes int) Place {
	p.Origin[0] += bytes
	return p
}

func (p *Place) rect() cl.Rect {
	return cl.Rect{Origin: p.Origin, RowPitch: p.RowPitch, SlicePitch: p.SlicePitch}
}

// Name returns the kernel's name for a launch, and otherwise that of the kind.
func (c *Command) Name() string {
	if c.Kind == Launch {
		return c.Kernel.Spec.Name
	}
	return c.Kind.String()
}

// AccessOf returns what a kernel may do to the memory that it is given for p.
func AccessOf(p *spec.Param) spec.Access {
	if p.Kind == spec.Constant {
		return spec.ReadOnly
	}
	return p.Access
}

// launchError returns the error for what a launcher reported, or nil.
func launchError(refused int, err error) error {
	if refused >= 0 {
		return &ArgumentError{refused, err}
	}
	return err
}

// enqueue makes the driver's call for c.
func (c *Command) enqueue(q cl.Queue, events cl.Sync) (err error) {
	src, dst := &c.Src, &c.Dst
	switch c.Kind {
	case Launch:
		return launchError(c.Kernel.Launcher.Enqueue(q, events))
	case Marker:
		return q.Marker(events)
	case Barrier:
		return q.Barrier(events)
	case ReadBuffer:
		return q.ReadBuffer(src.Mem, c.blocking, src.Origin[0], dst.Host, events)
	case WriteBuffer:
		return q.WriteBuffer(dst.Mem, c.blocking, dst.Origin[0], src.Host, events)
	case FillBuffer:
		return q.FillBuffer(dst.Mem, c.Pattern, dst.Origin[0], c.Size[0], events)
	case CopyBuffer:
		return q.CopyBuffer(src.Mem, dst.Mem, src.Origin[0], dst.Origin[0], c.Size[0], events)
	case CopyBufferRect:
		return q.CopyBufferRect(src.Mem, dst.Mem, src.rect(), dst.rect(), c.Size, events)
	case MapBuffer:
		dst.Host, err = q.MapBuffer(src.Mem, c.blocking, c.MapFlags, src.Origin[0], c.Size[0], events)
		return err
	case Unmap:
		return q.Unmap(dst.Mem, src.Host, events)
	case ReadImage:
		return q.ReadImage(src.Mem, c.blocking, src.Origin, c.Size, dst.RowPitch, dst.SlicePitch, dst.Host, events)
	case WriteImage:
		return q.WriteImage(dst.Mem, c.blocking, dst.Origin, c.Size, src.RowPitch, src.SlicePitch, src.Host, events)
	case FillImage:
		return q.FillImage(dst.Mem, c.Color, dst.Origin, c.Size, events)
	case CopyImage:
		return q.CopyImage(src.Mem, dst.Mem, src.Origin, dst.Origin, c.Size, events)
	case CopyImageToBuffer:
		return q.CopyImageToBuffer(src.Mem, dst.Mem, src.Origin, c.Size, dst.Origin[0], events)
	case CopyBufferToImage:
		return q.CopyBufferToImage(src.Mem, dst.Mem, src.Origin[0], dst.Origin, c.Size, events)
	}
	return fmt.Errorf("command kind %d has no driver call", c.Kind)
}
