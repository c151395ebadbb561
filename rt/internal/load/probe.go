package load

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"github.com/clbindgen/clbindgen/rt/cl"
)

// A probe is a kernel that shows whether a device receives one sort of value intact.
// It is named probe, takes a buffer and the value, and copies some of the value's
// 32-bit words to the buffer.
type probe struct {
	what    string // the sort of value, for messages
	source  string
	size    int   // of the value
	offsets []int // in the value, of each word that is copied

	mu     sync.Mutex
	intact map[cl.Device]bool // the verdicts so far
}

// The probes also change their value at an index that is not constant. That makes a
// compiler copy the value to private memory, which is where some lose bytes.
var (
	unionProbe = probe{
		what: "a union that has data in one member's padding",
		source: `
typedef struct {
    union { float3 vector; uint words[4]; } lanes;
    union { struct { char small; uint large; } pair; uint words[2]; } gaps[2];
} value;

kernel void probe(global uint *out, value v) {
    v.lanes.words[get_global_id(0)] = 0;
    out[0] = v.lanes.words[3];
    out[1] = v.lanes.words[3 - get_global_id(0)];
    out[2] = v.gaps[0].words[0];
    out[3] = v.gaps[1 - get_global_id(0)].words[0];
}`,
		size:    32,
		offsets: []int{12, 12, 16, 24},
	}
	packingProbe = probe{
		what: "a packed struct that has a misaligned member",
		source: `
typedef struct __attribute__((packed)) {
    char first;
    uint word;
    uint4 vector;
    char last[3];
} value;

kernel void probe(global uint *out, value v) {
    out[0] = v.word;
    out[1] = v.vector.w;
    v.last[get_global_id(0)] = 0;
    out[2] = v.word;
    out[3] = v.vector.y;
}`,
		size:    24,
		offsets: []int{1, 17, 1, 9},
	}
)

// prove returns nil if d passes a probe, and otherwise an error that matches
// errors.ErrUnsupported, unless the probe could not be run. A device is probed once.
func (d *Device) prove(p *probe) error {
	if !d.HasCompiler {
		return fmt.Errorf("%w: %s has no compiler, so it cannot be tested for passing by value %s", errors.ErrUnsupported, d.Name, p.what)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	intact, known := p.intact[d.Handle]
	if !known {
		var err error
		if intact, err = p.test(d); err != nil {
			return fmt.Errorf("test %s for passing by value %s: %w", d.Name, p.what, err)
		}
		if p.intact == nil {
			p.intact = map[cl.Device]bool{}
		}
		p.intact[d.Handle] = intact
	}
	if !intact {
		return fmt.Errorf("%w: %s misreads %s when it is passed by value", errors.ErrUnsupported, d.Name, p.what)
	}
	return nil
}

// test reports whether the words that the kernel saw are those that it was given.
func (p *probe) test(d *Device) (bool, error) {
	const wordSize = 4
	value, seen := make([]byte, p.size), make([]byte, wordSize*len(p.offsets))
	for i := range value {
		value[i] = byte(i + 1)
	}
	if err := p.run(d, value, seen); err != nil {
		return false, err
	}
	for i, offset := range p.offsets {
		if binary.NativeEndian.Uint32(seen[wordSize*i:]) != binary.NativeEndian.Uint32(value[offset:]) {
			return false, nil
		}
	}
	return true, nil
}

func (p *probe) run(d *Device, value, seen []byte) (err error) {
	program, err := d.Context.CreateProgramWithSource(p.source)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, program.Release()) }()
	if err := program.Build(d.Handle, ""); err != nil {
		return err
	}
	return d.RunOnce(program, "probe", value, seen)
}

// RunOnce runs one work-item of a kernel on a queue of its own. The kernel takes a buffer,
// which is then read into seen, and a value unless that is nil.
func (d *Device) RunOnce(program cl.Program, name string, value, seen []byte) (err error) {
	release := func(object interface{ Release() error }) { err = errors.Join(err, object.Release()) }
	kernel, err := program.CreateKernel(name)
	if err != nil {
		return err
	}
	defer release(kernel)
	out, err := d.Context.CreateBuffer(cl.MemReadWrite, len(seen), nil)
	if err != nil {
		return err
	}
	defer release(out)
	queue, err := d.Context.CreateQueue(d.Handle, 0)
	if err != nil {
		return err
	}
	defer release(queue)

	launcher := cl.NewLauncher(kernel, 2)
	launcher.SetWord(0, pointerSize, uint64(out))
	if value != nil {
		launcher.SetBytes(1, value)
	}
	launcher.Work = cl.NDRange{Dims: 1, Global: [3]int{1}, Local: [3]int{1}}
	if _, err := launcher.Enqueue(queue, cl.Sync{}); err != nil {
		return err
	}
	return queue.ReadBuffer(out, true, 0, seen, cl.Sync{})
}
