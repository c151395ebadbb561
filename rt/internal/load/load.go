// Package load makes a driver's program object from the first thing that works:
// an embedded binary, the disk cache, SPIR-V, a binary from another version of the
// driver, or the source.
package load

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/clbindgen/clbindgen/internal/clopt"
	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/format/ptx"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
	"github.com/clbindgen/clbindgen/rt/internal/quirk"
	"github.com/clbindgen/clbindgen/rt/internal/stdio"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Product is what a build makes, and its name in messages.
type Product string

// The products.
const (
	Executable Product = "program"
	Object     Product = "object"
	Library    Product = "library"
)

// Input is what to build.
type Input struct {
	Spec    *spec.Program
	Product Product
	Headers map[string]string // what an object can include, by name
	// Identity covers the source, the headers and what is linked. Its Options are
	// those to build with.
	Identity binfile.Identity
	// ForbidsOverrides is set if the source has an #error in place of a #define that would
	// override an option. Such a build is cached apart, since one of the unchanged source
	// has the same identity, and would hide the error.
	ForbidsOverrides bool
	// OtherDrivers allows a binary from another version of the driver.
	OtherDrivers bool
	// BuildParts returns the built objects and libraries to link. It is called
	// only to build from source, and may be nil.
	BuildParts func() ([]cl.Program, error)
}

// HasSource is false for a program that only its binaries can run.
func HasSource(p *spec.Program) bool { return p.Digest == "" }

// Device is where to build.
type Device struct {
	Name    string // for messages
	Handle  cl.Device
	Context cl.Context
	Scope   *lifetime.Scope // takes the failures to free something
	Quirks  quirk.Set
	// Target is what a binary must have been built by to fit.
	Target         binfile.Target
	HasCompiler    bool
	ILVersions     []string
	LittleEndian64 bool // it has the byte order and the address size of our SPIR-V
}

// Origin says what a program was built from. The values are those of rt.Origin.
type Origin string

// The origins.
const (
	FromBinary Origin = "binary"
	FromCache  Origin = "cache"
	FromSPIRV  Origin = "SPIR-V"
	FromSource Origin = "source"
)

// BinaryStatus is rt.BinaryStatus.
type BinaryStatus struct {
	Target       string
	Used         bool
	Err          error
	Code, Reason string
}

// Program is the outcome of [Load].
type Program struct {
	Handle   cl.Program // 0 if loading failed; otherwise the caller releases it
	Origin   Origin
	Log      string
	Binaries []BinaryStatus // for each of Spec.Binaries

	input     Input
	device    Device
	isDerived bool // see Derive
	// nativeFile is the device's binary that Handle was made from, if any.
	nativeFile *binfile.File
	// kernels describes the code that Handle was made from. It differs from the
	// input's only in which parameters are adapted.
	kernels []spec.Kernel
	// binaryMu keeps the binary's size from changing between the query for the
	// size and that for the bytes.
	binaryMu sync.Mutex
	unsaved  unsaved
	builds
}

// loader is a Program while it is being loaded.
type loader struct {
	*Program
	options clopt.Set
	began   time.Time
	files   []*binfile.File // for each of Spec.Binaries; nil if it cannot fit
	// capability is the device's, if binaries are chosen by that, and otherwise 0.
	capability ptx.Capability
}

// Load builds a program. It returns a Program even with an error, for the sake
// of its log and the status of its binaries. A fault in the source is a
// [*CompileError].
func Load(input Input, device Device) (*Program, error) {
	l := &loader{Program: &Program{input: input, device: device}, began: time.Now()}
	var err error
	if l.options, err = clopt.Parse(input.Identity.Options); err != nil {
		return l.Program, errs.BadArgument("%v", err)
	}
	if input.Product != Executable {
		return l.Program, l.fromSource()
	}
	if err := l.loadExecutable(); err != nil {
		return l.Program, err
	}
	l.usual = Build{Handle: l.Handle, program: l.Program}
	l.read()
	return l.Program, nil
}

func (l *loader) loadExecutable() error {
	if err := l.readCapability(); err != nil {
		return err
	}
	l.readBinaries()
	if err := l.device.findLinker(); err != nil {
		return err
	}
	if l.fromParts(binfile.MachineCode) || l.fromParts(binfile.PTX) || l.fromFiles(l.forThisDriver) || l.fromCache() {
		return nil
	}
	if err := l.checkBuildForRecursion(); err != nil {
		return err
	}
	if l.fromFilesOfOthers() {
		return nil
	}
	if !HasSource(l.input.Spec) || !l.device.HasCompiler {
		return l.noBinaryError()
	}
	if err := l.fromSource(); err != nil {
		return err
	}
	l.saveToCache()
	return nil
}

// fromFilesOfOthers tries the files that this driver did not make.
func (l *loader) fromFilesOfOthers() bool {
	if l.fromFiles(isSPIRV) {
		l.saveToCache()
		return true
	}
	return l.fromFiles(l.forOtherDriver)
}

// debug logs one step of loading.
func (p *Program) debug(message string, attrs ...slog.Attr) {
	if p.isDerived {
		message += " with checks"
	}
	about := []slog.Attr{slog.String("program", p.input.Spec.Name), slog.String("device", p.device.Name)}
	slog.LogAttrs(context.Background(), slog.LevelDebug, "clbindgen: "+message, append(about, attrs...)...)
}

func reason(err error) slog.Attr { return slog.String("reason", err.Error()) }

// succeed takes over a built handle.
func (l *loader) succeed(handle cl.Program, origin Origin) {
	l.Handle, l.Origin = handle, origin
	if l.mayPrint() {
		stdio.Expect()
	}
	l.debug("built", slog.String("origin", string(origin)), slog.Duration("took", time.Since(l.began)))
}

// mayPrint is false if the program surely does not call printf.
func (l *loader) mayPrint() bool {
	texts := slices.AppendSeq([]string{l.input.Spec.Source, l.options.Preamble}, maps.Values(l.input.Headers))
	return !HasSource(l.input.Spec) || slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "printf") })
}

// flags returns the options that go to the driver. Macros go into the source.
func (l *loader) flags() string { return strings.Join(l.options.Flags, " ") }

// buildLog returns what the compiler wrote about handle, which may be zero.
func (l *loader) buildLog(handle cl.Program) string {
	if handle == 0 {
		return ""
	}
	log, err := cl.String(handle.On(l.device.Handle), cl.ProgramBuildLog)
	if err != nil {
		return "no log: " + err.Error()
	}
	return log
}
