// Package ptxas adds machine code for other GPUs to a binary file, with the assembler of
// NVIDIA's CUDA toolkit.
package ptxas

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/format/ptx"
)

// Assembler is ptxas, and what to assemble for.
type Assembler struct {
	path string
	// Capabilities is in ascending order.
	Capabilities []ptx.Capability
}

// Find returns the ptxas on the PATH. list is "all", or names such as "sm_75,8.6,120".
func Find(list string) (*Assembler, error) {
	path, err := exec.LookPath("ptxas")
	if err != nil {
		return nil, errors.New("ptxas is not on the PATH; it comes with NVIDIA's CUDA toolkit")
	}
	help, err := exec.Command(path, "--help").Output()
	if err != nil {
		return nil, fmt.Errorf("%s --help: %w", path, err)
	}
	var known []ptx.Capability
	for _, match := range regexp.MustCompile(`'sm_(\d{2,4})'`).FindAllSubmatch(help, -1) {
		n, _ := strconv.Atoi(string(match[1]))
		known = append(known, ptx.Capability(n))
	}
	known = slices.Compact(slices.Sorted(slices.Values(known)))
	if len(known) == 0 {
		return nil, fmt.Errorf("%s --help lists no architecture", path)
	}
	if list == "all" {
		return &Assembler{path, known}, nil
	}
	var wanted []ptx.Capability
	for name := range strings.SplitSeq(list, ",") {
		n, _ := strconv.Atoi(strings.Replace(strings.TrimPrefix(name, "sm_"), ".", "", 1))
		if !slices.Contains(known, ptx.Capability(n)) {
			return nil, fmt.Errorf("%s has no architecture %q; give all, or some of %v", path, name, known)
		}
		wanted = append(wanted, ptx.Capability(n))
	}
	return &Assembler{path, slices.Compact(slices.Sorted(slices.Values(wanted)))}, nil
}

// Extend adds machine code to each build of a file that has PTX, and lowers the PTX's target to
// the oldest capability that assembles. It returns why any other does not, unless all fail.
func (a *Assembler) Extend(f *binfile.File) (notes []string, err error) {
	reported := map[ptx.Capability]bool{}
	for _, b := range f.Builds() {
		failed, err := a.extendBuild(b, f.Options)
		if err != nil {
			return nil, err
		}
		for _, c := range slices.Sorted(maps.Keys(failed)) {
			if !reported[c] {
				notes, reported[c] = append(notes, failed[c].Error()), true
			}
		}
	}
	return notes, nil
}

// extendBuild returns the capabilities for which b does not assemble, and why.
func (a *Assembler) extendBuild(b *binfile.Build, options []string) (failed map[ptx.Capability]error, err error) {
	code, err := b.Unpack()
	if err != nil {
		return nil, err
	}
	if len(code) == 0 {
		return nil, errors.New("the driver gave no PTX that other GPUs can run")
	}
	text, local := code[0].Bytes, code[0].Capability
	cubins, faults := a.assembleAll(text, local)
	if !slices.Contains(faults, nil) {
		return nil, fmt.Errorf("%w; ptxas must be as new as the driver", faults[len(faults)-1])
	}
	storesMachineCode := ptx.WhyNoMachineCode(text, options) == ""
	failed = map[ptx.Capability]error{}
	for i, c := range a.Capabilities {
		if faults[i] != nil {
			failed[c] = faults[i]
			continue
		}
		if c < code[0].Capability {
			code[0].Capability, code[0].Bytes = c, ptx.Retarget(text, c)
		}
		fromDriver := slices.ContainsFunc(code[1:], func(old binfile.Code) bool { return old.Capability == c })
		if storesMachineCode && !fromDriver {
			code = append(code, binfile.Code{Form: binfile.MachineCode, Capability: c, Bytes: cubins[i]})
		}
	}
	b.Requested = a.Capabilities
	return failed, b.Pack(code)
}

func (a *Assembler) assembleAll(text []byte, local ptx.Capability) (cubins [][]byte, faults []error) {
	cubins, faults = make([][]byte, len(a.Capabilities)), make([]error, len(a.Capabilities))
	var group sync.WaitGroup
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	for i, c := range a.Capabilities {
		group.Go(func() {
			cores <- struct{}{}
			defer func() { <-cores }()
			cubins[i], faults[i] = a.assemble(ptx.Retarget(text, min(c, local)), c)
		})
	}
	group.Wait()
	return cubins, faults
}

func (a *Assembler) assemble(text []byte, c ptx.Capability) (cubin []byte, err error) {
	dir, err := os.MkdirTemp("", "clbindgen-ptxas")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	// The driver ends the text with NULs, which ptxas refuses.
	if err := os.WriteFile(filepath.Join(dir, "in.ptx"), bytes.TrimRight(text, "\x00"), 0o600); err != nil {
		return nil, err
	}
	cmd := exec.Command(a.path, fmt.Sprintf("--gpu-name=sm_%d", c), "--output-file=out.cubin", "in.ptx")
	cmd.Dir = dir
	if log, err := cmd.CombinedOutput(); err != nil {
		first, _, _ := bytes.Cut(log, []byte("\n"))
		return nil, fmt.Errorf("it does not assemble for compute capability %s: %w: %s", c, err, bytes.TrimSpace(first))
	}
	return os.ReadFile(filepath.Join(dir, "out.cubin"))
}
