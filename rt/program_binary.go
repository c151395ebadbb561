package rt

import (
	"context"
	"fmt"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/spec"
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
		s := specOf(f, files[i+1:])
		for _, data := range files {
			s.Binaries = append(s.Binaries, string(data))
		}
		return Embed(s), nil
	}
	return nil, fmt.Errorf("load binaries: %w: %s", ErrNoBinary, text)
}

// specOf describes the program in a file. An older file does not say which directives it has,
// so any newer one of the same program among the others speaks for it.
func specOf(f *binfile.File, others [][]byte) spec.Program {
	for i := 0; f.IsOlder() && i < len(others); i++ {
		if other, err := binfile.Decode(others[i]); err == nil && !other.IsOlder() && other.Mismatch(f.Identity) == nil {
			f = other
		}
	}
	return f.Spec()
}

// AllowOtherDrivers lets later builds try a binary that another version of the
// driver made for the same device, when no other binary fits. The driver may
// refuse it, which is safe, or misread it, which may crash the process. PTX is
// made to be portable, and is tried without this.
func (p *Program) AllowOtherDrivers() {
	if r := p.reference(); r != nil {
		r.State.otherDrivers.Store(true)
	}
}

// Binary builds the program for q's device if need be, and returns a file like
// those of clbindgen compile, for [LoadBinaries] or for -binaries. The file also holds
// the program with all its checks, and a driver may compile every kernel of both to
// answer, so this can take much longer than the build.
//
// The file of a program from [Program.With] can be embedded beside the others, and
// serves later calls of With that have the same options.
func (p *Program) Binary(ctx context.Context, q *Queue) (_ []byte, err error) {
	if err := checkContext(ctx); err != nil {
		return nil, err
	}
	program, queue, err := p.acquireOn(q)
	if err != nil {
		return nil, err
	}
	defer program.Release()
	defer queue.Release()
	ctx, stop := q.job().within(ctx)
	defer stop()
	b, err := program.built(ctx, queue)
	if err != nil {
		return nil, err
	}
	defer errs.Annotate(&err, fmt.Sprintf("get binary of %s for %s", program.spec.Name, b.device))
	var data []byte
	encoded := event.NewFuture()
	program.Retain()
	b.owner.Retain()
	go func() {
		var err error
		data, err = b.loaded.Encode()
		b.owner.Release()
		program.Release()
		encoded.Set(err)
	}()
	if err := encoded.Wait(ctx); err != nil {
		return nil, err
	}
	return data, nil
}
