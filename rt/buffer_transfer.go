package rt

import (
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
)

// direction is which way a transfer goes.
type direction bool

const (
	toHost   direction = true
	toDevice direction = false
)

func (d direction) bufferKind() command.Kind {
	if d == toHost {
		return command.ReadBuffer
	}
	return command.WriteBuffer
}

// bufferCommand returns the command that copies between host and a buffer's bytes
// from offset.
func (d direction) bufferCommand(m cl.Mem, offset int, host []byte) command.Command {
	c := command.Command{Kind: d.bufferKind(), Size: [3]int{len(host)}}
	c.Src, c.Dst = d.order(command.At(m, offset), command.Place{Host: host})
	return c
}

// order returns the two ends of a transfer as source and destination.
func (d direction) order(device, host command.Place) (src, dst command.Place) {
	if d == toHost {
		return device, host
	}
	return host, device
}

// transfer copies between a buffer and Go memory, and waits.
func (s *submission) transfer(dir direction, m cl.Mem, offset int, host []byte) error {
	if len(host) == 0 {
		return s.runNothing()
	}
	if workers := s.stagingWorkers(dir, len(host)); workers > 0 {
		if staged, err := s.stage(dir, m, offset, host, workers); staged {
			return err
		}
	}
	return s.transferDirectly(dir, m, offset, host)
}

func (s *submission) transferDirectly(dir direction, m cl.Mem, offset int, host []byte) error {
	c := dir.bufferCommand(m, offset, host)
	return s.run(&c)
}
