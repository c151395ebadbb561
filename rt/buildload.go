package rt

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/clbindgen/clbindgen/internal/binfile"
	"github.com/clbindgen/clbindgen/internal/clopt"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// loader tries the ways to a built program in turn.
type loader struct {
	*build
	set    clopt.Set
	id     binfile.Identity
	target binfile.Target
	files  []*binfile.File // as in binaries; nil if damaged or stale
	began  time.Time
}

// load makes b.handle.
func (b *build) load() error {
	set, err := clopt.Parse(b.options())
	if err != nil {
		return errs.BadArgument("%v", err)
	}
	l := &loader{build: b, set: set, id: b.identity(), target: b.device.target(), began: time.Now()}
	if b.program.product != executable {
		return l.fromSource()
	}
	l.survey()
	if l.fromFiles(l.exact) || l.fromCache() {
		return nil
	}
	if !l.fromFiles(l.portable) && !l.fromFiles(l.tolerated) {
		if !b.program.hasSource() || !b.device.info.Compiler {
			return l.nothingFits()
		}
		if err := l.fromSource(); err != nil {
			return err
		}
	}
	if b.loaded == nil {
		l.save()
	}
	return nil
}

// step logs one step of loading.
func (l *loader) step(message string, attrs ...slog.Attr) {
	slog.LogAttrs(context.Background(), slog.LevelDebug, "clbindgen: "+message,
		append([]slog.Attr{slog.String("program", l.program.spec.Name), slog.String("device", l.device.String())}, attrs...)...)
}

func reason(err error) slog.Attr { return slog.String("reason", err.Error()) }

// adopt takes over a built handle.
func (l *loader) adopt(handle cl.Program, origin Origin) {
	l.handle, l.origin = handle, origin
	l.step("built", slog.String("origin", string(origin)), slog.Duration("took", time.Since(l.began)))
}

// survey reads the program's files, and notes those that cannot fit. No byte
// reaches a driver unchecked: a damaged binary crashes PoCL and spoils its cache.
func (l *loader) survey() {
	embedded := l.program.spec.Binaries
	l.files, l.binaries = make([]*binfile.File, len(embedded)), make([]BinaryStatus, len(embedded))
	for i, text := range embedded {
		f, err := binfile.Decode(unsafe.Slice(unsafe.StringData(text), len(text)))
		if err == nil {
			l.binaries[i].Target = f.String()
			err = l.misfit(f)
		}
		if err != nil {
			l.reject(i, err)
		} else {
			l.files[i] = f
		}
	}
}

func (l *loader) reject(i int, err error) {
	l.binaries[i].Err = err
	l.step("passed over a binary", slog.Int("index", i), slog.String("target", l.binaries[i].Target), reason(err))
}

func (l *loader) misfit(f *binfile.File) error {
	switch err := f.Mismatch(l.id); {
	case err != nil:
		return err
	case f.Kind == binfile.SPIRV:
		return l.device.takesSPIRV(f.SPIRVVersion())
	case !f.Target.SameDevice(l.target):
		return errors.New("for another device")
	case f.Target != l.target && !l.program.otherDrivers.Load():
		return fmt.Errorf("for driver %q, but this is %q; Program.AllowOtherDrivers would try it", f.Target.Versions(), l.target.Versions())
	}
	return nil
}

func (d *Device) takesSPIRV(version string) error {
	const prefix = "SPIR-V_"
	switch {
	case len(d.info.ILVersions) == 0:
		return errors.New("the device takes no SPIR-V")
	case d.info.AddressBits != 64 || !d.info.LittleEndian:
		return errors.New("the device is not 64-bit and little-endian")
	case !slices.ContainsFunc(d.info.ILVersions, func(v string) bool { return strings.HasPrefix(v, prefix) && v >= prefix+version }):
		return fmt.Errorf("the device takes only %s", strings.Join(d.info.ILVersions, ", "))
	}
	return nil
}

// These sort the files that survey left.
func (l *loader) exact(f *binfile.File) bool     { return !l.portable(f) && f.Target == l.target }
func (l *loader) portable(f *binfile.File) bool  { return f.Kind == binfile.SPIRV }
func (l *loader) tolerated(f *binfile.File) bool { return !l.portable(f) && f.Target != l.target }

// fromFiles reports whether the driver accepted one of the files wanted.
func (l *loader) fromFiles(wanted func(*binfile.File) bool) bool {
	for i, f := range l.files {
		if f == nil || !wanted(f) {
			continue
		}
		err := l.fromFile(f, OriginBinary)
		if err == nil {
			l.binaries[i].Used = true
			return true
		}
		l.reject(i, err)
	}
	return false
}

func (l *loader) fromFile(f *binfile.File, origin Origin) (err error) {
	defer errs.Annotate(&err, "the driver refused it")
	var handle cl.Program
	code := slices.Clone(f.Code) // An embedded file lies in read-only memory, and unaligned.
	if f.Kind == binfile.SPIRV {
		origin = OriginSPIRV
		handle, err = l.owner.handle.CreateProgramWithIL(code)
	} else {
		handle, err = l.owner.handle.CreateProgramWithBinary(l.device.id, code)
	}
	if err != nil {
		return err
	}
	err = handle.Build(l.device.id, l.flags())
	log := strings.TrimSpace(l.logOf(handle))
	if err != nil {
		if first, _, _ := strings.Cut(log, "\n"); first != "" {
			err = fmt.Errorf("%w: %s", err, first)
		}
		return errors.Join(err, handle.Release())
	}
	if l.log = log; f.Kind == binfile.Native {
		l.loaded = f
	}
	l.adopt(handle, origin)
	return nil
}

func (l *loader) flags() string { return strings.Join(l.set.Flags, " ") }

func (l *loader) logOf(handle cl.Program) string {
	if handle == 0 {
		return ""
	}
	log, err := cl.String(handle.On(l.device.id), cl.ProgramBuildLog)
	if err != nil {
		return "no log: " + err.Error()
	}
	return log
}

// nothingFits returns the error for a program that cannot be built from source.
func (l *loader) nothingFits() error {
	format, args := "%w: it was built without its source", []any{ErrNoBinary}
	if l.program.hasSource() {
		format = "%w: the device has no compiler"
	}
	if len(l.binaries) == 0 {
		format += ", and has no binaries"
	}
	for i, b := range l.binaries {
		if b.Target == "" {
			b.Target = "unreadable"
		}
		format, args = format+"\n\tbinary %d, %s: %w", append(args, i+1, b.Target, b.Err)
	}
	return fmt.Errorf(format+"\n\trun clbindgen compile on this device, with driver %s, and generate again", append(args, l.target.Driver)...)
}
