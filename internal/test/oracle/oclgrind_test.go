//go:build oclgrind

package oracle

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/rawcl"
	"github.com/clbindgen/clbindgen/rt/cl"
)

// An address on Oclgrind is the number of a buffer, followed by so many bits of offset.
const offsetBits = 48

// firstLine makes Oclgrind a device that lacks a macro which clbindgen assumes.
const firstLine = "#undef cl_khr_depth_images\n"

// simulator runs kernels on Oclgrind, which logs an invalid access, drops it, and goes on.
type simulator struct {
	t      *testing.T
	device rawcl.Device
	queue  cl.Queue
	log    *oclgrindLog

	// findAddress writes the address of its first argument to address.
	findAddress *cl.Launcher
	address     cl.Mem
	// buffers holds each buffer that has been needed so far, by parameter and size.
	buffers map[[2]int]buffer
}

type buffer struct {
	mem     cl.Mem
	address uint64
}

func newSimulator(t *testing.T) *simulator {
	s := &simulator{t: t, buffers: map[[2]int]buffer{}}
	t.Setenv("OCLGRIND_MAX_ERRORS", "2000000000")
	t.Setenv("OCLGRIND_NUM_THREADS", "1") // so that a race has the same result each time
	s.log = logOfContext(t, func() { s.device = rawcl.Open(t) })
	require.Equal(t, "Oclgrind", s.device.Platform, "run this test with make test-oclgrind")
	s.queue, s.address = s.device.Queue(t), s.device.Buffer(t, 8)
	s.findAddress = cl.NewLauncher(s.device.Kernel(t, "kernel void k(global char *p, global ulong *out) { *out = (ulong)p; }", "k"), 2)
	s.findAddress.Work = cl.NDRange{Dims: 1, Global: [3]int{1}}
	return s
}

// build returns the kernel k of source, which the caller releases, or else the build log.
func (s *simulator) build(source string) (cl.Kernel, error) {
	program, err := s.device.Context.CreateProgramWithSource(firstLine + source)
	require.NoError(s.t, err)
	// The optimiser would remove some accesses, and add others. Without carets, Clang
	// prints no count of warnings.
	if err := program.Build(s.device.Handle, "-cl-opt-disable -fno-caret-diagnostics"); err != nil {
		log, _ := cl.String(program.On(s.device.Handle), cl.ProgramBuildLog)
		require.NoError(s.t, program.Release())
		return 0, fmt.Errorf("%w: %s", err, log)
	}
	kernel, err := program.CreateKernel("k")
	require.NoError(s.t, err)
	require.NoError(s.t, program.Release())
	return kernel, nil
}

// fault is an invalid access.
type fault struct {
	write   bool
	space   string
	address uint64
	size    int
	line    int
	// workItem is set unless the access is part of a copy that a whole group makes.
	workItem *[3]int
}

func (f fault) String() string {
	return fmt.Sprintf("{write:%t space:%s address:%#x size:%d line:%d work-item:%v}", f.write, f.space, f.address, f.size, f.line, f.workItem)
}

// spaceOf returns Oclgrind's name for the memory of a parameter.
func spaceOf(param int) string {
	if param == Tmp {
		return "local"
	}
	return "global"
}

// outcome is what one run did.
type outcome struct {
	faults []fault
	// complaint is the first thing that Oclgrind logged other than an invalid access.
	complaint string
	bases     [Pointers]uint64 // the address of each pointer
	memory    [Pointers][]byte // what is left in each buffer
}

// offset returns where f lies from the start of a parameter's memory, if it is near that.
func (o outcome) offset(f fault, param int) (offset int, near bool) {
	offset = int(f.address - o.bases[param])
	if param == Tmp { // Oclgrind numbers a kernel's local objects in no fixed order.
		offset = offset << (64 - offsetBits) >> (64 - offsetBits)
	}
	return offset, f.space == spaceOf(param) && max(offset, -offset) < 1<<(offsetBits-1)
}

// run launches a kernel on buffers whose contents fill gives.
func (s *simulator) run(kernel cl.Kernel, l Launch, fill func(param int, contents []byte)) outcome {
	var out outcome
	var buffers [Pointers]cl.Mem
	launcher := cl.NewLauncher(kernel, Pointers+len(l.Values))
	launcher.Work = cl.NDRange{Dims: l.Dims, Global: l.Global, Local: l.Local, Offset: l.Offset}
	for param, size := range l.Sizes {
		if param == Tmp {
			launcher.SetLocal(param, size)
			out.bases[param] = 1 << offsetBits
			continue
		}
		if size > 0 {
			contents := make([]byte, size)
			fill(param, contents)
			b := s.buffer(param, size)
			require.NoError(s.t, s.queue.WriteBuffer(b.mem, true, 0, contents, cl.Sync{}))
			buffers[param], out.bases[param] = b.mem, b.address
		}
		launcher.SetWord(param, 8, uint64(buffers[param]))
	}
	for i, value := range l.Values {
		launcher.SetBytes(Pointers+i, value)
	}
	s.launch(launcher)
	for param, buffer := range buffers {
		if buffer != 0 {
			out.memory[param] = rawcl.Read[byte](s.t, s.queue, buffer, l.Sizes[param])
		}
	}
	out.faults, out.complaint = parseLog(s.log.read())
	return out
}

func (s *simulator) launch(launcher *cl.Launcher) {
	_, err := launcher.Enqueue(s.queue, cl.Sync{})
	require.NoError(s.t, err)
	require.NoError(s.t, s.queue.Finish())
}

func (s *simulator) buffer(param, size int) buffer {
	b, ok := s.buffers[[2]int{param, size}]
	if !ok {
		b.mem = s.device.Buffer(s.t, size)
		s.findAddress.SetWord(0, 8, uint64(b.mem))
		s.findAddress.SetWord(1, 8, uint64(s.address))
		s.launch(s.findAddress)
		b.address = binary.LittleEndian.Uint64(rawcl.Read[byte](s.t, s.queue, s.address, 8))
		s.buffers[[2]int{param, size}] = b
	}
	return b
}

// oclgrindLog is the file that one context logs to.
type oclgrindLog struct {
	t    *testing.T
	file *os.File
}

// logOfContext returns the log of the context that open makes.
func logOfContext(t *testing.T, open func()) *oclgrindLog {
	path := filepath.Join(t.TempDir(), "log")
	t.Setenv("OCLGRIND_LOG", path)
	open()
	file, err := os.Open(path)
	require.NoError(t, err, "run this test with make test-oclgrind, and with cgo, or Oclgrind does not see OCLGRIND_LOG")
	t.Cleanup(func() { require.NoError(t, file.Close()) })
	return &oclgrindLog{t, file}
}

// read returns what has been logged since the last call. Emptying the file does
// not move Oclgrind's position in it, but frees the disk space.
func (l *oclgrindLog) read() string {
	text, err := io.ReadAll(l.file)
	require.NoError(l.t, err)
	require.NoError(l.t, os.Truncate(l.file.Name(), 0))
	return string(text)
}

var (
	faultPattern    = regexp.MustCompile(`^Invalid (read|write) of size (\d+) at (\w+) memory address 0x(\w+)$`)
	workItemPattern = regexp.MustCompile(`^\tEntity: Global\((\d+),(\d+),(\d+)\)`)
	linePattern     = regexp.MustCompile(`^\tAt line (\d+)`)
)

func parseLog(log string) (faults []fault, complaint string) {
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits)
		return n
	}
	current := &fault{}
	for line := range strings.SplitSeq(log, "\n") {
		if m := faultPattern.FindStringSubmatch(line); m != nil {
			address, _ := strconv.ParseUint(m[4], 16, 64)
			faults = append(faults, fault{write: m[1] == "write", space: strings.Replace(m[3], "constant", "global", 1), address: address, size: number(m[2])})
			current = &faults[len(faults)-1]
		} else if m := workItemPattern.FindStringSubmatch(line); m != nil {
			current.workItem = &[3]int{number(m[1]), number(m[2]), number(m[3])}
		} else if m := linePattern.FindStringSubmatch(line); m != nil {
			current.line = number(m[1]) - 1 // for firstLine
		} else if strings.Contains(line, " call ") && strings.Contains(line, "atomic_cmpxchg") {
			current.write = true // Oclgrind gives up after the read.
		} else if strings.Contains(line, "exceeds static array size") {
			current = &fault{} // An access may step from one row or member into the next.
		} else if line != "" && line[0] != '\t' && complaint == "" {
			complaint, current = line, &fault{}
		}
	}
	return faults, complaint
}
