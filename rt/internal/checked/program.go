package checked

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/internal/buildlog"
	"github.com/clbindgen/clbindgen/internal/clc/rewrite"
	"github.com/clbindgen/clbindgen/internal/clc/rewrite/instrumented"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/load"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// program is what checked mode knows about a program, as it is built for one device. All
// the queues of a context share it.
type program struct {
	plain     *load.Program
	positions buildlog.Map
	logged    sync.Map // the messages about it that have gone to the log

	// mu is held while the source is read, so never with a launch lock.
	mu      sync.Mutex
	parse   func() (instrumented.Program, error)
	kernels map[string]*kernel
}

func programOf(k *command.Kernel) *program {
	return k.Loaded.Attached(func() io.Closer {
		p := &program{plain: k.Loaded, kernels: map[string]*kernel{}}
		text, flags, positions := p.plain.Text()
		p.positions = positions
		hasSource := load.HasSource(k.Program)
		p.parse = sync.OnceValues(func() (instrumented.Program, error) {
			if !hasSource {
				return nil, errors.New("it has no source")
			}
			return rewrite.Instrument(instrumented.Input{Text: text, Flags: flags, AskDevice: p.askDevice})
		})
		return p
	}).(*program)
}

// Close frees the instrumented builds. No launch is using the program.
func (p *program) Close() (err error) {
	for _, k := range p.kernels {
		for _, v := range k.variantList() {
			if v.loaded != nil {
				err = errors.Join(err, v.loaded.Release())
			}
		}
	}
	return err
}

// logOnce is what is done with news of something unchecked, if the queue has no better place.
func (p *program) logOnce(message string) {
	if _, isOld := p.logged.LoadOrStore(message, true); !isOld {
		slog.Warn("clbindgen: " + message)
	}
}

// place returns "file:line" for a line of the instrumented text.
func (p *program) place(line int) string {
	file, line := p.positions.Place(line)
	return fmt.Sprintf("%s:%d", file, line)
}

// because returns why something could not be instrumented or built.
func (p *program) because(err error) string {
	var gap *instrumented.Gap
	var refused *load.CompileError
	switch {
	case errors.As(err, &gap):
		return p.place(gap.Line) + ": " + gap.Reason
	case errors.As(err, &refused):
		if i := slices.IndexFunc(refused.Messages, func(m buildlog.Message) bool { return m.Severity == "error" }); i >= 0 {
			first := refused.Messages[i]
			return fmt.Sprintf("%s:%d: it does not build with checks: %s", first.File, first.Line, first.Message)
		}
		return "it does not build with checks: " + err.Error()
	}
	return err.Error()
}

// kernel is one kernel of a program.
type kernel struct {
	// Kernel is nil if it cannot be instrumented.
	*instrumented.Kernel
	program *program
	name    string
	// unchecked has a message for each part of it that is not checked.
	unchecked []string

	building sync.Mutex
	variants atomic.Pointer[[]*variant]
}

// kernel instruments a kernel, unless that has been done.
func (p *program) kernel(about *spec.Kernel) *kernel {
	name := about.Name
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.kernels[name] != nil {
		return p.kernels[name]
	}
	k := &kernel{program: p, name: name}
	p.kernels[name] = k
	if about.Unchecked {
		k.unchecked = []string{k.notChecked("it has the directive unchecked")}
		return k
	}
	parsed, err := p.parse()
	if err != nil {
		k.unchecked = []string{fmt.Sprintf("program %s is not checked: %s", p.positions.Name, p.because(err))}
		return k
	}
	if k.Kernel, err = parsed.Kernel(name); err != nil {
		k.unchecked = []string{k.notChecked(p.because(err))}
		return k
	}
	for _, gap := range k.Gaps {
		if message := fmt.Sprintf("kernel %s is not fully checked: %s", name, p.because(&gap)); !slices.Contains(k.unchecked, message) {
			k.unchecked = append(k.unchecked, message)
		}
	}
	return k
}

func (k *kernel) notChecked(reason string) string {
	return fmt.Sprintf("kernel %s is not checked: %s", k.name, reason)
}

// variant is a build of a kernel that checks the accesses to some of its objects.
type variant struct {
	isChecked []bool
	// loaded is nil if the build failed, and failure then says why.
	loaded  *load.Program
	failure string
}

func (k *kernel) variantList() []*variant {
	if list := k.variants.Load(); list != nil {
		return *list
	}
	return nil
}

// findVariant returns the leanest variant that checks the objects that need it, or nil.
func (k *kernel) findVariant(needsCheck []bool) *variant {
	for _, v := range k.variantList() {
		suffices := true
		for i, needs := range needsCheck {
			suffices = suffices && (v.isChecked[i] || !needs)
		}
		if suffices {
			return v
		}
	}
	return nil
}

// buildVariant makes sure that findVariant finds one. Each variant checks all that the one
// before it does, so a kernel is built at most once for each of its objects.
func (k *kernel) buildVariant(needsCheck []bool) {
	k.building.Lock()
	defer k.building.Unlock()
	if k.findVariant(needsCheck) != nil {
		return
	}
	v, list := &variant{isChecked: needsCheck}, k.variantList()
	if len(list) > 0 {
		for i, isChecked := range list[len(list)-1].isChecked {
			v.isChecked[i] = v.isChecked[i] || isChecked
		}
	}
	var err error
	if v.loaded, err = k.program.plain.Derive(k.Source(v.isChecked)); err != nil {
		v.failure = k.notChecked(k.program.because(err))
	}
	list = append(slices.Clip(list), v)
	k.variants.Store(&list)
}
