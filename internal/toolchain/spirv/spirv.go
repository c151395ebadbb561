// Package spirv compiles a program to SPIR-V, with clang and llvm-spirv.
package spirv

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/buildlog"
	"github.com/clbindgen/clbindgen/internal/clopt"
	"github.com/clbindgen/clbindgen/internal/programtext"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// common lists the extensions that the parser assumes. Left to itself, clang
// claims every vendor's, and source that tests for one would run nowhere else.
const common = "-all,+cl_khr_fp64,+cl_khr_byte_addressable_store,+cl_khr_3d_image_writes,+cl_khr_depth_images," +
	"+cl_khr_global_int32_base_atomics,+cl_khr_global_int32_extended_atomics,+cl_khr_local_int32_base_atomics," +
	"+cl_khr_local_int32_extended_atomics,+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics," +
	"+__opencl_c_fp64,+__opencl_c_images,+__opencl_c_3d_image_writes,+__opencl_c_read_write_images"

// compiler makes SPIR-V of a program's texts.
type compiler struct {
	clang, translator string
	text              programtext.Text
	// args are clang's, but for those that say what to make.
	args []string
}

// newCompiler returns one with the extensions that the program needs. It fails if the user's own
// text does not compile, which includes its layout checks.
func newCompiler(p *spec.Program) (c *compiler, err error) {
	c = new(compiler)
	if c.clang, c.translator, err = findTools(); err != nil {
		return nil, err
	}
	if c.text, err = programtext.New(p, p.Options); err != nil {
		return nil, err
	}
	// -O0 would forbid the driver to optimise. An inline function that is not
	// inlined needs a definition of its own, which is what it has in GNU C89.
	args := []string{"-x", "cl", "-cl-std=CL1.2", "-target", "spir64", "-O2",
		"-fgnu89-inline", "-Xclang", "-finclude-default-header", "-fno-color-diagnostics", "-w", "-o", "-", "-"}
	// Drivers define this and clang does not. Shared headers tell host from device by it.
	args = append(args, "-D__OPENCL_VERSION__=__OPENCL_C_VERSION__")
	args = append(args, slices.DeleteFunc(slices.Clone(c.text.Flags), leftToDriver)...)
	// It may use an extension without testing for it.
	for _, extensions := range [][]string{{"-Xclang", "-cl-ext=" + common}, nil} {
		c.args = slices.Concat(args, extensions)
		if _, err = c.runClang(c.text.Source, "-fsyntax-only"); err == nil {
			return c, nil
		}
	}
	return nil, err
}

func (c *compiler) runClang(source string, args ...string) ([]byte, error) {
	output, log, err := run([]byte(source), c.clang, slices.Concat(c.args, args)...)
	if err != nil {
		log, messages := c.text.Positions.Read(log)
		return nil, &toolError{buildlog.Summary(fmt.Sprintf("compile %s with %s", c.text.Positions.Name, c.clang), err, log, messages), err}
	}
	return output, nil
}

// compile returns a text as SPIR-V 1.2 or older.
func (c *compiler) compile(source string) ([]byte, error) {
	// LLVM's passes can make instructions that SPIR-V lacks, so they are left to
	// the driver if possible. Without them, llvm-spirv 15 aborts on a sampler that
	// a kernel takes and passes on to a function.
	var fault error
	for _, passes := range [][]string{{"-Xclang", "-disable-llvm-passes"}, nil} {
		bitcode, err := c.runClang(source, append(passes, "-c", "-emit-llvm")...)
		if err != nil {
			return nil, err
		}
		code, log, err := run(bitcode, c.translator, "--spirv-max-version=1.2", "-o", "-", "-")
		if err == nil {
			return code, nil
		}
		step := fmt.Sprintf("translate %s with %s, which must be as new as %s", c.text.Positions.Name, c.translator, c.clang)
		fault = &toolError{buildlog.Summary(step, err, log, nil), err}
	}
	return nil, fault
}

// toolError is the failure of a tool, with the start of what it wrote.
type toolError struct {
	summary string
	cause   error
}

func (e *toolError) Error() string { return e.summary }
func (e *toolError) Unwrap() error { return e.cause }

// leftToDriver reports whether clang would refuse a flag: any of a vendor's, and
// the standard one that concerns only scheduling. The driver still gets them all.
func leftToDriver(flag string) bool {
	return !clopt.Standard(flag) || flag == "-cl-no-subgroup-ifp"
}

func run(input []byte, tool string, args ...string) (output []byte, log string, err error) {
	var stderr strings.Builder
	cmd := exec.Command(tool, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	output, err = cmd.Output()
	return output, stderr.String(), err
}

// findTools prefers tools of one version, since the translator cannot read a
// newer clang's output. Distributions add the version to the name.
func findTools() (clang, translator string, err error) {
	const oldest, newest = 11, 40
	var suffixes []string
	for version := newest; version >= oldest; version-- {
		suffixes = append(suffixes, "-"+strconv.Itoa(version))
	}
	for _, suffix := range append(suffixes, "") {
		hasClang, hasTranslator := onPath("clang"+suffix), onPath("llvm-spirv"+suffix)
		if hasClang && hasTranslator {
			return "clang" + suffix, "llvm-spirv" + suffix, nil
		}
		if hasClang {
			clang = "clang" + suffix // the oldest
		}
		if hasTranslator && translator == "" {
			translator = "llvm-spirv" + suffix // the newest
		}
	}
	if clang == "" || translator == "" {
		return "", "", errors.New("-spirv needs clang and llvm-spirv, of one version, on the PATH: " +
			"`sudo apt-get install clang-15 llvm-spirv-15` on Debian and Ubuntu (or any version that has both), " +
			"`sudo dnf install clang spirv-llvm-translator-tools` on Fedora, `brew install llvm spirv-llvm-translator` on macOS")
	}
	return clang, translator, nil
}

func onPath(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil
}
