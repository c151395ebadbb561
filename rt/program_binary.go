package rt

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/clbindgen/clbindgen/internal/binfile"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// LoadBinaries returns the program held by files from [Program.Binary] or from
// clbindgen compile, for launching by name. It calls no driver. The first file
// that can be read says which program it is, and each device uses a file that
// fits; [Program.Info] gives the status of each. If none can be read, the error
// is [ErrNoBinary].
//
// A binary is code that the process or the device will run. Its checksum
// catches damage, not malice, so load only files that you would execute.
func LoadBinaries(files ...[]byte) (*Program, error) {
	text := "no file can be read"
	for i, data := range files {
		f, err := binfile.Decode(data)
		if err != nil {
			text += fmt.Sprintf("\n\tbinary %d: %v", i+1, err)
			continue
		}
		s := f.Spec()
		for _, data := range files {
			s.Binaries = append(s.Binaries, string(data))
		}
		return Embed(s), nil
	}
	return nil, fmt.Errorf("load binaries: %w: %s", ErrNoBinary, text)
}

// AllowOtherDrivers lets later builds try a binary that another version of the
// driver made for the same device, when no other binary fits. The driver may
// refuse it, which is safe, or misread it, which may crash the process.
func (p *Program) AllowOtherDrivers() {
	if r := p.reference(); r != nil {
		r.state.otherDrivers.Store(true)
	}
}

// Binary builds the program for q's device if need be, and returns a file like
// those of clbindgen compile, for [LoadBinaries] or for -binaries. PoCL compiles
// every kernel to answer, so this can take much longer than the build.
func (p *Program) Binary(ctx context.Context, q *Queue) (_ []byte, err error) {
	if err := checkContext(ctx); err != nil {
		return nil, err
	}
	program, queue, err := p.acquireOn(q)
	if err != nil {
		return nil, err
	}
	defer program.release()
	defer queue.release()
	b, err := program.built(ctx, queue)
	if err != nil {
		return nil, err
	}
	defer errs.Annotate(&err, fmt.Sprintf("get binary of %s for %s", program.spec.Name, b.device))
	var data []byte
	asked := newOutcome()
	program.hold()
	b.owner.hold()
	go func() {
		var err error
		data, err = b.encode()
		b.owner.release()
		program.release()
		asked.settle(err)
	}()
	if err := asked.wait(ctx); err != nil {
		return nil, err
	}
	return data, nil
}

// encode returns the file for a build that succeeded.
func (b *build) encode() ([]byte, error) {
	s := &b.program.spec
	f := binfile.File{Header: binfile.Header{
		Program: s.Name, Kind: binfile.Native, Identity: b.identity(), Target: b.device.target(), Kernels: binfile.Kernels(s.Kernels),
	}}
	var err error
	if b.loaded != nil {
		f.Target, f.Code = b.loaded.Target, b.loaded.Code
	} else if f.Code, err = b.askDriver(); err != nil {
		return nil, err
	}
	return f.Encode()
}

func (b *build) askDriver() ([]byte, error) {
	b.asking.Lock() // The sizes must not change between asking for them and for the bytes.
	defer b.asking.Unlock()
	devices, err := cl.Slice[cl.Device](b.handle, cl.ProgramDevices)
	if err != nil {
		return nil, err
	}
	binaries, err := b.handle.Binaries()
	if err != nil {
		return nil, err
	}
	i := slices.Index(devices, b.device.id)
	if len(binaries) == 1 {
		i = 0 // PoCL 3.1 lists all the context's devices, but only the binary that was built.
	}
	if i >= 0 && i < len(binaries) && len(binaries[i]) > 0 {
		return binaries[i], nil
	}
	return nil, errors.New("the driver gave none")
}

// identity covers all that the compiler reads: the source, the options, and
// the parts that are linked.
func (r recipe) identity() binfile.Identity {
	return binfile.Identity{Source: r.program.digest(r.linked), Options: r.options()}
}

func (p *programState) digest(linked []*programState) string {
	source := binfile.Identify(p.spec).Source
	if len(linked) == 0 && len(p.headers) == 0 {
		return source
	}
	lists := [][]string{{source}}
	for _, name := range slices.Sorted(maps.Keys(p.headers)) {
		lists = append(lists, []string{"header", name, p.headers[name]})
	}
	for _, part := range linked {
		lists = append(lists, append([]string{string(part.product), part.digest(part.linked)}, part.spec.Options...))
	}
	return binfile.Hash(lists...)
}

// target returns what a binary must have been built by to fit d.
func (d *Device) target() binfile.Target {
	return binfile.NewTarget(d.info.Platform.Name, d.info.Name, d.info.DriverVersion, d.info.Platform.Version, d.info.Version)
}
