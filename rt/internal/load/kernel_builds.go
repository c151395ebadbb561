package load

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// request is what a launch needs of a build.
type request struct {
	kernel  string
	checked bounds.ObjectSet
	group   [3]int // zero if any will do
}

// kernelBuilds holds the builds that were made for one kernel.
type kernelBuilds struct {
	sync.Mutex // is held while one is made
	// byGroup has them by request.group, in order. Each was asked for all that the one before it was.
	byGroup map[[3]int][]kernelBuild
}

type kernelBuild struct {
	*Build
	requested bounds.ObjectSet
}

// maxLeanBuilds is how many of a kernel's builds check only what its launches have needed.
// The next one checks everything, and so is the last.
const maxLeanBuilds = 3

// BuildFor returns a build in which a kernel checks some objects. It may have to load or compile
// one. If there can be none, it returns one with fewer checks, which says why. After an error,
// a later call tries again.
func (p *Program) BuildFor(kernel string, checked bounds.ObjectSet) (*Build, error) {
	switch {
	case p.analysis.whyUnchecked != "":
		return p.usualBecause(p.analysis.whyUnchecked), nil
	case p.hasOneBuild() || p.usual.Checks.Kernels[kernel].Contains(checked):
		return &p.usual, nil
	case p.storesGeneral():
		began := time.Now()
		b, isNew, err := p.findGeneral()
		if isNew {
			p.report(kernel, fileOrigin(p.file), began, err)
		}
		if !isRefusal(err) {
			return b, err
		}
	}
	own := p.buildsOf(kernel)
	own.Lock()
	defer own.Unlock()
	return p.kernelBuild(own, request{kernel: kernel, checked: checked})
}

func (p *Program) buildsOf(kernel string) *kernelBuilds {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byKernel[kernel] == nil {
		p.byKernel[kernel] = &kernelBuilds{byGroup: map[[3]int][]kernelBuild{{}: nil}}
	}
	return p.byKernel[kernel]
}

// kernelBuild finds or adds one of a kernel's own builds, which the caller has locked.
func (p *Program) kernelBuild(own *kernelBuilds, r request) (*Build, error) {
	list := own.byGroup[r.group]
	for i, b := range list {
		if b.requested.Contains(r.checked) || b.Unchecked != "" || i == maxLeanBuilds {
			return b.Build, nil
		}
		r.checked = r.checked.Union(b.requested)
	}
	b, err := p.compileKernel(&r, len(list) == maxLeanBuilds)
	if isRefusal(err) {
		why := err.Error()
		p.noteFailure(r.kernel, why)
		if r.group == [3]int{} {
			b, err = p.usualBecause(why), nil
		} else {
			b, err = p.plainBecause(r.kernel, why)
		}
	}
	if err != nil {
		return nil, err
	}
	own.byGroup[r.group] = append(list, kernelBuild{b, r.checked})
	return b, nil
}

// compileKernel makes a build for one kernel. If that is to check everything, it adds to r.checked.
func (p *Program) compileKernel(r *request, checksEverything bool) (b *Build, err error) {
	if !p.canRead() {
		return nil, p.whyNoSource()
	}
	defer func(began time.Time) { p.report(r.kernel, FromSource, began, err) }(time.Now())
	text, err := p.writeText(func(source reading.Source) (reading.Text, error) {
		if !hasSameObjects(p.Facts(r.kernel), source.Facts().Kernel(r.kernel)) {
			return reading.Text{}, refusal{errors.New("its binary was made from another reading of the source; compile it again")}
		}
		if checksEverything {
			r.checked = r.checked.Union(source.General().Checks.Kernels[r.kernel])
		}
		return source.Kernel(r.kernel, r.checked, r.group), nil
	})
	if err == nil {
		b, err = p.compileBuild(text)
	}
	if err == nil && r.group != [3]int{} {
		err = b.checkGroup(r.kernel, r.group)
	}
	return b, err
}

// hasSameObjects reports whether two readings of a kernel number its objects alike.
func hasSameObjects(a, b *reading.Kernel) bool {
	return a != nil && b != nil && slices.EqualFunc(a.Objects, b.Objects, func(x, y reading.Object) bool {
		return x.Name == y.Name && x.Size == y.Size
	})
}
