package load

import (
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/clbindgen/clbindgen/internal/buildlog"
	"github.com/clbindgen/clbindgen/internal/clopt"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Device returns where p was built.
func (p *Program) Device() *Device { return &p.device }

// Text returns what the compiler is given to build p from source, whether or not it was.
func (p *Program) Text() (text string, flags []string, positions buildlog.Map) {
	options, _ := clopt.Parse(p.input.Identity.Options) // Load has checked them.
	positions = buildlog.Map{Name: p.input.Spec.Name, Preamble: options.Lines, Lines: p.input.Spec.Lines}
	return options.Preamble + p.input.Spec.Source + "\n", options.Flags, positions
}

// Derive builds another text with the flags of p, and without warnings. Its lines count as
// those of [Program.Text] do. The caller releases the result.
func (p *Program) Derive(text string) (*Program, error) {
	_, flags, positions := p.Text()
	flags = append(slices.DeleteFunc(flags, func(flag string) bool { return flag == "-Werror" }), "-w")
	input := Input{Spec: &spec.Program{Name: positions.Name, Source: text, Lines: positions.Lines}, Product: Executable}
	l := &loader{
		Program: &Program{input: input, device: p.device, isDerived: true},
		options: clopt.Set{Lines: positions.Preamble, Flags: flags},
		began:   time.Now(),
	}
	if err := l.fromSource(); err != nil {
		return nil, err
	}
	return l.Program, nil
}

// attachment is what checked mode keeps for as long as a program is built.
type attachment struct {
	once  sync.Once
	value io.Closer
}

// Attached returns what create made at the first call. Release closes it.
func (p *Program) Attached(create func() io.Closer) io.Closer {
	p.attachment.once.Do(func() { p.attachment.value = create() })
	return p.attachment.value
}

// Release frees the driver's program, if loading made one.
func (p *Program) Release() (err error) {
	if p.attachment.value != nil {
		err = p.attachment.value.Close()
	}
	if p.Handle != 0 {
		err = errors.Join(err, p.Handle.Release())
	}
	return err
}
