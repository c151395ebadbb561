package load

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"unsafe"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/format/ptx"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// readBinaries decodes the program's files, and rejects those that cannot fit.
// No byte reaches a driver unchecked, because a damaged binary can crash it.
func (l *loader) readBinaries() {
	embedded := l.input.Spec.Binaries
	l.files, l.Binaries = make([]*binfile.File, len(embedded)), make([]BinaryStatus, len(embedded))
	for i, text := range embedded {
		f, err := binfile.Decode(unsafe.Slice(unsafe.StringData(text), len(text)))
		if err == nil {
			l.Binaries[i].Target = f.String()
			err = l.checkFit(f)
		}
		if err != nil {
			l.reject(i, err)
		} else {
			l.files[i] = f
		}
	}
}

func (l *loader) reject(i int, err error) {
	l.Binaries[i].Err = err
	l.debug("passed over a binary", slog.Int("index", i), slog.String("target", l.Binaries[i].Target), reason(err))
}

// checkFit says why f is not for this program or this device.
func (l *loader) checkFit(f *binfile.File) error {
	if err := f.Mismatch(l.input.Identity); err != nil {
		if options := l.input.Identity.Options; f.Source == l.input.Identity.Source && (f.Added > 0 || len(options) > len(l.input.Spec.Options)) {
			return fmt.Errorf("for options %q, not %q", f.Options, options)
		}
		return err
	}
	switch target, parts := l.device.Target, l.partsOf(f); {
	case isSPIRV(f):
		return l.device.checkSPIRV(f.SPIRVVersion())
	case parts != nil && parts[0].Capability > l.capability:
		return fmt.Errorf("it has %s, but this device has %s; compile -arch can lower that", parts[0], l.capability)
	case parts != nil:
		return nil
	case !f.Target.SameDevice(target):
		return errors.New("for another device")
	case f.Target != target && !l.input.OtherDrivers:
		return fmt.Errorf("for driver %q, but this is %q; Program.AllowOtherDrivers would try it", f.Target.Versions(), target.Versions())
	}
	return nil
}

// checkSPIRV says why d cannot take that version of SPIR-V.
func (d *Device) checkSPIRV(version string) error {
	const prefix = "SPIR-V_"
	newEnough := func(v string) bool { return strings.HasPrefix(v, prefix) && v >= prefix+version }
	switch {
	case len(d.ILVersions) == 0:
		return errors.New("the device takes no SPIR-V")
	case !d.LittleEndian64:
		return errors.New("the device is not 64-bit and little-endian")
	case !slices.ContainsFunc(d.ILVersions, newEnough):
		return fmt.Errorf("the device takes only %s", strings.Join(d.ILVersions, ", "))
	}
	return nil
}

func isSPIRV(f *binfile.File) bool { return f.Kind == binfile.SPIRV }

func (l *loader) forThisDriver(f *binfile.File) bool {
	return !isSPIRV(f) && l.partsOf(f) == nil && f.Target == l.device.Target
}

func (l *loader) forOtherDriver(f *binfile.File) bool {
	return !isSPIRV(f) && l.partsOf(f) == nil && f.Target != l.device.Target
}

// fromFiles reports whether the driver accepted one of the files wanted.
func (l *loader) fromFiles(wanted func(*binfile.File) bool) bool {
	for i, f := range l.files {
		if f == nil || !wanted(f) {
			continue
		}
		err := l.fromFile(f, 0, FromBinary)
		if err == nil {
			l.Binaries[i].Used = true
			return true
		}
		l.reject(i, err)
	}
	return false
}

// fromFile loads one part of a file. Part 0 is the code of a file that has no parts.
func (l *loader) fromFile(f *binfile.File, part int, origin Origin) error {
	code, err := f.UnpackPart(part) // It copies. An embedded file lies in read-only memory, and unaligned.
	if err != nil {
		return err
	}
	if part > 0 && ptx.CallsPrintf(code) {
		return errors.New(ptx.WhyNoMachineCode(code, nil))
	}
	handle, log, err := l.buildFile(f, code)
	if err != nil {
		return fmt.Errorf("the driver refused it: %w", err)
	}
	kernels := asBuilt(l.input.Spec.Kernels, f)
	if err := l.checkAgainstSource(handle, kernels); err != nil {
		return errors.Join(err, handle.Release())
	}
	l.Log, l.kernels = log, kernels
	if isSPIRV(f) {
		origin = FromSPIRV
	} else {
		l.nativeFile = f
	}
	l.succeed(handle, origin)
	return nil
}

func (l *loader) buildFile(f *binfile.File, code []byte) (handle cl.Program, log string, err error) {
	if isSPIRV(f) {
		handle, err = l.device.Context.CreateProgramWithIL(code)
	} else {
		handle, err = l.device.Context.CreateProgramWithBinary(l.device.Handle, code)
	}
	if err != nil {
		return 0, "", err
	}
	err = handle.Build(l.device.Handle, l.flags())
	log = strings.TrimSpace(l.buildLog(handle))
	if err != nil {
		if first, _, _ := strings.Cut(log, "\n"); first != "" {
			err = fmt.Errorf("%w: %s", err, first)
		}
		return 0, "", errors.Join(err, handle.Release())
	}
	return handle, log, nil
}

// noBinaryError is for a program that cannot be built from source. It wraps the
// reason why each binary did not fit.
func (l *loader) noBinaryError() error {
	format, args := "%w: it was built without its source", []any{errs.ErrNoBinary}
	if HasSource(l.input.Spec) {
		format = "%w: the device has no compiler"
	}
	if len(l.Binaries) == 0 {
		format += ", and has no binaries"
	}
	for i, b := range l.Binaries {
		format += "\n\tbinary %d, %s: %w"
		args = append(args, i+1, cmp.Or(b.Target, "unreadable"), b.Err)
	}
	format += "\n\trun clbindgen compile on this device, with driver %s, and generate again"
	return fmt.Errorf(format, append(args, l.device.Target.Driver)...)
}

// Encode returns the binary file for a program that was loaded without error.
func (p *Program) Encode() ([]byte, error) {
	f, err := p.file()
	if err == nil && p.device.Quirks.BinariesArePTX && len(f.Parts) == 0 && f.Target == p.device.Target {
		err = addMachineCode(f)
	}
	if err != nil {
		return nil, err
	}
	return f.Encode()
}

// encodeAsGiven is Encode without the time that making machine code takes.
func (p *Program) encodeAsGiven() ([]byte, error) {
	f, err := p.file()
	if err != nil {
		return nil, err
	}
	return f.Encode()
}

func (p *Program) file() (f *binfile.File, err error) {
	if p.nativeFile != nil {
		f = new(binfile.File)
		*f = *p.nativeFile
	} else {
		f = &binfile.File{Header: binfile.Header{Kind: binfile.Native, Target: p.device.Target}}
		f.Code, err = p.driverBinary()
	}
	f.Program, f.Identity, f.Kernels = p.input.Spec.Name, p.input.Identity, binfile.Kernels(p.kernels)
	f.Added = len(f.Options) - len(p.input.Spec.Options)
	return f, err
}

func (p *Program) driverBinary() ([]byte, error) {
	if err := cmp.Or(p.checkKernelNames(), p.checkKernelsForRecursion("")); err != nil {
		return nil, err
	}
	p.binaryMu.Lock()
	defer p.binaryMu.Unlock()
	devices, err := cl.Slice[cl.Device](p.Handle, cl.ProgramDevices)
	if err != nil {
		return nil, err
	}
	binaries, err := p.Handle.Binaries()
	if err != nil {
		return nil, err
	}
	i := slices.Index(devices, p.device.Handle)
	if len(binaries) == 1 {
		i = 0 // A driver may list all the context's devices, but only the binary that was built.
	}
	if i >= 0 && i < len(binaries) && len(binaries[i]) > 0 {
		return binaries[i], nil
	}
	return nil, errors.New("the driver gave none")
}
