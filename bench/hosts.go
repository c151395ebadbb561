package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/clbindgen/clbindgen/bench/internal/host"
)

// The hosts' files, beside this program.
const (
	goHost     = "host-go"
	pureHost   = "host-go-nocgo"
	cHost      = "host-c"
	pythonHost = "host.py"
)

// hosts starts each host when it is first needed.
type hosts struct {
	dir     string
	python  string // empty without PyOpenCL
	device  string // the first line of every host
	running map[string]*host.Process
}

func newHosts(dir, python string) *hosts {
	if exec.Command(python, "-c", "import pyopencl").Run() != nil {
		fmt.Fprintf(os.Stderr, "bench: %s has no PyOpenCL, so its rows are left out\n", python)
		python = ""
	}
	return &hosts{dir: dir, python: python, running: map[string]*host.Process{}}
}

func (h *hosts) has(name string) bool { return name != pythonHost || h.python != "" }

func (h *hosts) get(name string) (p *host.Process, err error) {
	if h.running[name] != nil {
		return h.running[name], nil
	}
	if h.device == "" && name != goHost { // It picks the device for all.
		if _, err := h.get(goHost); err != nil {
			return nil, err
		}
	}
	index, _, _ := strings.Cut(h.device, " ")
	args := []string{filepath.Join(h.dir, name), index, filepath.Join(h.dir, "kernels.cl")}
	if name == pythonHost {
		args = append([]string{h.python}, args...)
	}
	if p, err = host.Start(args[0], args[1:]...); err != nil {
		return nil, err
	}
	h.running[name] = p
	device, err := p.Line()
	if err == nil && h.device != "" && device != h.device {
		err = fmt.Errorf("%s opened device %s, not %s", name, device, h.device)
	}
	h.device = device
	return p, err
}

// time has a side's host do its job count times.
func (h *hosts) time(s *side, count int) (time.Duration, error) {
	p, err := h.get(s.host)
	if err != nil {
		return 0, err
	}
	if _, err := fmt.Fprintln(p, s.job, s.size, count); err != nil {
		return 0, err
	}
	line, err := p.Line()
	if err != nil {
		return 0, err
	}
	nanoseconds, err := strconv.ParseInt(line, 10, 64)
	return time.Duration(nanoseconds), err
}

// stop ends the hosts.
func (h *hosts) stop() {
	for _, p := range h.running {
		p.Stop()
	}
	clear(h.running)
}
