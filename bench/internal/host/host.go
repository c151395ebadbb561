// Package host runs a host program, which is one that launches kernels, as a process
// that reads requests from its standard input and answers on its standard output.
package host

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
)

// Process is a running host.
type Process struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

// Start runs a program. What it writes to standard error goes to ours.
func Start(program string, args ...string) (*Process, error) {
	cmd := exec.Command(program, args...)
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &Process{cmd: cmd, in: in, out: bufio.NewReader(out)}, nil
}

// Write sends the host a request, or part of one.
func (p *Process) Write(data []byte) (int, error) {
	n, err := p.in.Write(data)
	return n, p.explain(err)
}

// Line returns the next line of the host's answers.
func (p *Process) Line() (string, error) {
	line, err := p.out.ReadString('\n')
	return strings.TrimSpace(line), p.explain(err)
}

// Bytes returns the next n bytes of the host's answers.
func (p *Process) Bytes(n int) ([]byte, error) {
	data := make([]byte, n)
	_, err := io.ReadFull(p.out, data)
	return data, p.explain(err)
}

// explain gives the reason why a pipe fails, if err is not nil.
func (p *Process) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s stopped: %w", p.cmd.Path, err)
}

// Stop ends the host, even if it is in the middle of an answer. One that has failed has
// said why on standard error.
func (p *Process) Stop() {
	_ = p.in.Close()
	_, _ = io.Copy(io.Discard, p.out)
	_ = p.cmd.Wait()
}
