package runner

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/rt/cl"
)

// driver builds texts with the flags of one file.
type driver struct {
	device  cl.Device
	context cl.Context
	flags   []string
}

// withKernel builds a source, and calls use with one of its kernels.
func (d driver) withKernel(source, name string, use func(cl.Program, cl.Kernel) error) (err error) {
	program, err := d.context.CreateProgramWithSource(source)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, program.Release()) }()
	if err := program.Build(d.device, strings.Join(slices.Concat(d.flags, []string{"-w"}), " ")); err != nil {
		log, logErr := cl.String(program.On(d.device), cl.ProgramBuildLog)
		return errors.Join(fmt.Errorf("%w\n%.1000s", err, log), logErr)
	}
	kernel, err := program.CreateKernel(name)
	if err != nil {
		return err
	}
	return errors.Join(use(program, kernel), kernel.Release())
}

// compile asks for the binary, as some drivers put off most of their work until then.
func (d driver) compile(source, name string) error {
	return d.withKernel(source, name, func(program cl.Program, _ cl.Kernel) error {
		_, err := program.Binaries()
		return err
	})
}

// runProbe implements instrumented.RunProbe.
func (d driver) runProbe(source, name string, output []byte) error {
	return d.withKernel(source, name, func(_ cl.Program, kernel cl.Kernel) (err error) {
		buffer, err := d.context.CreateBuffer(cl.MemReadWrite, len(output), nil)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, buffer.Release()) }()
		queue, err := d.context.CreateQueue(d.device, 0)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, queue.Release()) }()
		launcher := cl.NewLauncher(kernel, 1)
		launcher.SetWord(0, 8, uint64(buffer))
		launcher.Work = cl.NDRange{Dims: 1, Global: [3]int{1}}
		if _, err := launcher.Enqueue(queue, cl.Sync{}); err != nil {
			return err
		}
		return queue.ReadBuffer(buffer, true, 0, output, cl.Sync{})
	})
}
