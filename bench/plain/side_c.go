package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clbindgen/clbindgen/bench/internal/host"
	"github.com/clbindgen/clbindgen/rt"
)

// A cHost is the side that launches kernels from C. One process serves all workloads, since a
// GPU takes long to open. host/host.c describes its requests.
type cHost struct {
	path    string
	device  *rt.Device
	process *host.Process // nil unless it is running
	args    []argument    // of the kernel that it has loaded
}

// start does nothing if the host is running.
func (c *cHost) start() error {
	if c.process != nil {
		return nil
	}
	devices, err := rt.Devices()
	if err != nil {
		return err
	}
	index := strconv.Itoa(slices.Index(devices, c.device))
	if c.process, err = host.Start(c.path, index); err != nil {
		return fmt.Errorf("start the C host, which make bench-build compiles: %w", err)
	}
	opened, err := c.process.Line()
	if wanted := index + " " + c.device.Info().Name; err == nil && !slices.Equal(strings.Fields(opened), strings.Fields(wanted)) {
		return fmt.Errorf("the C host opened device %s, not %s", opened, wanted)
	}
	return err
}

func (c *cHost) stop() {
	if c.process != nil {
		c.process.Stop()
		c.process = nil
	}
}

type request struct {
	verb   string
	number int
	data   []byte
}

func (c *cHost) send(requests ...request) error {
	for _, r := range requests {
		if _, err := fmt.Fprintln(c.process, r.verb, r.number, len(r.data)); err != nil {
			return err
		}
		if _, err := c.process.Write(r.data); err != nil {
			return err
		}
	}
	return nil
}

// load has the host build a workload's kernel, and set its arguments.
func (c *cHost) load(w *workload, args []argument) error {
	if err := c.start(); err != nil {
		return err
	}
	text, options, err := programForC(w)
	if err != nil {
		return err
	}
	r := w.cRange()
	requests := []request{
		{"source", 0, text},
		{"build", 0, []byte(strings.Join(options, " "))},
		{"kernel", 0, []byte(w.kernel)},
		{"range", r.Dims, fmt.Append(nil, r.Global[0], r.Global[1], r.Global[2], r.Group[0], r.Group[1], r.Group[2])},
	}
	for i, a := range args {
		switch {
		case a.isLocal():
			requests = append(requests, request{"local", i, fmt.Append(nil, a.localSize)})
		case a.isBuffer():
			requests = append(requests, request{"buffer", i, a.data})
		default:
			requests = append(requests, request{"value", i, a.data})
		}
	}
	c.args = args
	return c.send(requests...)
}

// programForC returns a workload's files as they are, and its options with a -I for each file
// that may include others.
func programForC(w *workload) (text []byte, options []string, err error) {
	options = slices.Clone(w.options)
	for _, file := range w.files {
		part, err := os.ReadFile(file)
		if err != nil {
			return nil, nil, err
		}
		text = append(append(text, part...), '\n')
		// Drivers split options at spaces, so a path is given only where it may be needed.
		if strings.Contains(string(part), "include") {
			options = append(options, "-I"+filepath.Dir(file))
		}
	}
	return text, options, nil
}

func (c *cHost) run(count int) ([]time.Duration, error) {
	if err := c.send(request{verb: "run", number: count}); err != nil {
		return nil, err
	}
	line, err := c.process.Line()
	if err != nil {
		return nil, err
	}
	var times []time.Duration
	for word := range strings.FieldsSeq(line) {
		if nanoseconds, err := strconv.ParseInt(word, 10, 64); err == nil {
			times = append(times, time.Duration(nanoseconds))
		}
	}
	if len(times) != count {
		return nil, fmt.Errorf("the C host answered %q, and not %d times; does the kernel print?", line, count)
	}
	return times, nil
}

func (c *cHost) read(param int) ([]byte, error) {
	if err := c.send(request{verb: "read", number: param}); err != nil {
		return nil, err
	}
	return c.process.Bytes(len(c.args[param].data))
}
