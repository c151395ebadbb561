package load

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/test/rawcl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/spec"
)

func openDevice(t *testing.T) Device {
	d := rawcl.Open(t)
	return Device{Name: "test device", Handle: d.Handle, Context: d.Context, HasCompiler: true, Target: binfile.NewTarget(d.Platform, "device", "1", "", "")}
}

func inputOf(source string) Input {
	p := &spec.Program{Name: "test", Source: source, Lines: []spec.Lines{{Start: 1, File: "test.cl", Line: 10}}}
	return Input{Spec: p, Product: Executable, Identity: binfile.Identify(*p)}
}

func TestOrderOfOrigins(t *testing.T) {
	device, input := openDevice(t), inputOf("kernel void k(global int *a) { a[0] = 1; }")
	load := func(want Origin) *Program {
		t.Helper()
		p, err := Load(input, device)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, p.Release()) })
		require.Equal(t, want, p.Origin)
		return p
	}
	t.Setenv("CLBINDGEN_CACHE", t.TempDir())
	file, err := load(FromSource).Encode()
	require.NoError(t, err)
	load(FromCache)

	input.Spec.Binaries = []string{"not a binary", string(file)}
	status := load(FromBinary).Binaries
	require.Error(t, status[0].Err)
	require.True(t, status[1].Used)

	t.Setenv("CLBINDGEN_CACHE", "off")
	device.Target.Driver = "2"
	require.ErrorContains(t, load(FromSource).Binaries[1].Err, "AllowOtherDrivers")
	device.HasCompiler = false
	_, err = Load(input, device)
	require.ErrorIs(t, err, errs.ErrNoBinary)
	require.ErrorContains(t, err, "the device has no compiler")
	input.OtherDrivers = true
	load(FromBinary)
}

func TestFaultInTheSource(t *testing.T) {
	p, err := Load(inputOf("\nkernel void k(global int *a) { a[0] = missing; }"), openDevice(t))
	var refused *CompileError
	require.ErrorAs(t, err, &refused)
	require.Zero(t, p.Usual().Handle)
	require.Contains(t, p.Log(), "test.cl:11")
	require.Equal(t, 11, refused.Messages[0].Line)
}

func TestCheckSPIRV(t *testing.T) {
	d := Device{ILVersions: []string{"SPIR-V_1.0", "SPIR-V_1.1", "Other_9"}, LittleEndian64: true}
	require.NoError(t, d.checkSPIRV("1.1"))
	require.ErrorContains(t, d.checkSPIRV("1.2"), "takes only SPIR-V_1.0")
	d.LittleEndian64 = false
	require.ErrorContains(t, d.checkSPIRV("1.0"), "64-bit")
	require.ErrorContains(t, new(Device).checkSPIRV("1.0"), "no SPIR-V")
}

func TestNoLinkerAnywhere(t *testing.T) {
	device := openDevice(t)
	device.Quirks.RunsSystemLinker = true
	defer func(old string) { usualLinker = old }(usualLinker)
	usualLinker = filepath.Join(t.TempDir(), "ld")
	t.Setenv("PATH", t.TempDir())
	t.Setenv("COMPILER_PATH", "")
	_, err := Load(inputOf("kernel void k(void) {}"), device)
	require.ErrorIs(t, err, errors.ErrUnsupported)
	require.ErrorContains(t, err, "install binutils")
}
