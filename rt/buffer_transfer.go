package rt

import (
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

// bufferCommand returns the command that copies between a buffer and all of host.Host.
func (d direction) bufferCommand(buffer, host command.Place) command.Command {
	c := command.Command{Kind: d.bufferKind(), Size: [3]int{len(host.Host)}}
	c.Src, c.Dst = d.order(buffer, host)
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
func (s *submission) transfer(dir direction, at span, host []byte) error {
	if len(host) == 0 {
		return s.runNothing()
	}
	if workers := s.stagingWorkers(dir, len(host)); workers > 0 {
		if staged, err := s.stage(dir, at, host, workers); staged {
			return err
		}
	}
	return s.transferDirectly(dir, at, host)
}

func (s *submission) transferDirectly(dir direction, at span, host []byte) error {
	c := dir.bufferCommand(at.place(), command.Place{Host: host})
	return s.run(&c)
}
