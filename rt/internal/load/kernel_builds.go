package load

import (
	"cmp"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/worksize"
)

// Variant is what a launch needs of a build, besides checks. The usual build suits the zero value.
type Variant struct {
	// Group is set if the kernel's checks take too many registers for the launch's group. It has 1
	// in unused dimensions. The build requires that group, so that the compiler makes the kernel fit.
	Group [3]int
	// InPlace is set if the launch's buffers overlap, and the usual build assumes that they do not.
	InPlace bool
	// Values is nil, or has the arguments that are to be constants.
	Values *ValueSet
	// Unrolled is set if the launch has few work-items and a long loop; see [Program.CanUnroll].
	Unrolled bool
}

// request is what a launch needs of a build.
type request struct {
	kernel  string
	checked bounds.ObjectSet
	Variant
}

// kernelBuilds holds the builds that were made for one kernel.
type kernelBuilds struct {
	sync.Mutex // is held while one is made
	// byVariant has them in order. Each was asked for all the checks that the one before it was.
	byVariant map[Variant][]kernelBuild
	groups    [][3]int // those that it has been built for

	valueSets ValueSets
}

type kernelBuild struct {
	*Build
	requested bounds.ObjectSet
}

// maxLeanBuilds is how many of a variant's builds check only what its launches have needed.
// The next one checks everything, and so is the last.
const maxLeanBuilds = 3

// BuildFor returns a build of some variant in which a kernel checks some objects. It may have to
// load or compile one. If there can be none, it returns one with fewer checks, which says why. After
// an error, a later call tries again.
func (p *Program) BuildFor(kernel string, checked bounds.ObjectSet, v Variant) (*Build, error) {
	switch {
	case p.analysis.whyUnchecked != "":
		return p.usualBecause(p.analysis.whyUnchecked), nil
	case p.hasOneBuild():
		return &p.usual, nil
	}
	own := p.buildsOf(kernel)
	own.Lock()
	defer own.Unlock()
	if err := own.admitGroup(v.Group); err != nil {
		return nil, err
	}
	return p.findBuild(own, request{kernel, checked, v})
}

// CanUnroll reports whether a kernel has an unrolled build. It has none if the user has chosen how
// many registers the compiler may take.
func (p *Program) CanUnroll(kernel string) bool {
	option, _, _ := strings.Cut(p.device.Quirks.AllRegistersOption, "=")
	isChosen := slices.ContainsFunc(p.text.Flags, func(flag string) bool { return strings.HasPrefix(flag, option) })
	facts := p.Facts(kernel)
	return option != "" && !isChosen && facts != nil && facts.Unrollable != nil && !p.hasOneBuild() && p.canRead()
}

func (p *Program) buildsOf(kernel string) *kernelBuilds {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byKernel[kernel] == nil {
		p.byKernel[kernel] = &kernelBuilds{byVariant: map[Variant][]kernelBuild{}}
	}
	return p.byKernel[kernel]
}

// findBuild prefers a build that needs no compiler. The caller has locked the kernel's builds.
func (p *Program) findBuild(own *kernelBuilds, r request) (*Build, error) {
	usualHasChecks := p.usual.Checks.Kernels[r.kernel].Contains(r.checked)
	if usualHasChecks && r.Variant == (Variant{}) {
		return &p.usual, nil
	}
	// A launch that is only in place would pay for all the checks of the general build.
	generalSuits := r.Group == [3]int{} && r.Values == nil && !r.Unrolled && (!usualHasChecks || !p.canRead())
	if generalSuits && p.storesGeneral() {
		began := time.Now()
		b, isNew, err := p.findGeneral()
		if isNew {
			p.report(r.kernel, fileOrigin(p.file), began, err)
		}
		if !isRefusal(err) {
			return b, err
		}
	}
	return p.kernelBuild(own, r)
}

// kernelBuild finds or adds one of a kernel's own builds, which the caller has locked.
func (p *Program) kernelBuild(own *kernelBuilds, r request) (*Build, error) {
	list := own.byVariant[r.Variant]
	for i, b := range list {
		if b.requested.Contains(r.checked) || b.Unchecked != "" || i == maxLeanBuilds {
			return b.Build, nil
		}
		r.checked = r.checked.Union(b.requested)
	}
	b, err := p.compileKernel(&r, len(list) == maxLeanBuilds)
	if isRefusal(err) {
		b, err = p.nextBest(own, r, err)
	}
	if err != nil {
		return nil, err
	}
	own.byVariant[r.Variant] = append(list, kernelBuild{b, r.checked})
	return b, nil
}

// nextBest returns what runs in the place of a build that has been refused.
func (p *Program) nextBest(own *kernelBuilds, r request, refused error) (*Build, error) {
	if r.Unrolled {
		p.debug("a kernel is not unrolled", slog.String("kernel", r.kernel), reason(refused))
		r.Unrolled = false
		return p.findBuild(own, r)
	}
	if r.Values != nil {
		p.debug("a kernel is not specialized", slog.String("kernel", r.kernel), reason(refused))
		r.Values = nil
		return p.findBuild(own, r)
	}
	// The user's own text can run in place, unless it says restrict itself.
	if r.InPlace && (!p.canRead() || strings.Contains(p.text.Source, "restrict")) {
		return nil, errs.BadArgument("its buffers overlap, which its usual build does not allow, and %v", refused)
	}
	why := refused.Error()
	p.noteFailure(r.kernel, why)
	_, hasChecks := p.usual.Checks.Kernels[r.kernel]
	if r.InPlace || r.Group != [3]int{} && hasChecks && p.canRead() {
		return p.plainBecause(why)
	}
	return p.usualBecause(why), nil
}

// compileKernel makes a build for one kernel. If that is to check everything, it adds to r.checked.
func (p *Program) compileKernel(r *request, checksEverything bool) (b *Build, err error) {
	if !p.canRead() {
		return nil, p.whyNoSource()
	}
	origin := FromSource
	defer func(began time.Time) { p.report(r.kernel, origin, began, err) }(time.Now())
	facts := p.Facts(r.kernel)
	text, err := p.writeText(func(source reading.Source) (reading.Text, error) {
		if !hasSameObjects(facts, source.Facts().Kernel(r.kernel)) {
			return reading.Text{}, refusal{errors.New("its binary was made from another reading of the source; compile it again")}
		}
		if checksEverything {
			r.checked = r.checked.Union(source.General().Checks.Kernels[r.kernel])
		}
		// The facts may be a binary's. Launches look for overlap only if those tell them to.
		mayBeInPlace := r.InPlace || !facts.Restrict
		return source.Kernel(reading.KernelBuild{
			Name: r.kernel, Checked: r.checked, Group: r.Group, InPlace: mayBeInPlace, Values: r.Values.list(), Unrolled: r.Unrolled,
		}), nil
	})
	if err != nil {
		return nil, err
	}
	if r.Unrolled { // The disk cache would assemble it without the option.
		b, err = p.compileBuild(text, p.device.Quirks.AllRegistersOption)
	} else {
		b, origin, err = p.compileThroughCache(text)
	}
	if err != nil {
		return nil, err
	}
	b.name = p.nameOf(r, b)
	if r.Group != [3]int{} {
		err = b.checkGroup(r.kernel, r.Group)
	}
	return b, err
}

// nameOf returns the name of a build that was made for r. It says what the usual build lacks.
func (p *Program) nameOf(r *request, b *Build) string {
	var parts, checked []string
	if r.InPlace {
		parts = append(parts, "in place")
	}
	if r.Values != nil {
		parts = append(parts, r.Values.name)
	}
	if r.Unrolled {
		parts = append(parts, "unrolled")
	}
	for i, object := range p.Facts(r.kernel).Objects {
		if b.Checks.Kernels[r.kernel].Has(i) && !p.usual.Checks.Kernels[r.kernel].Has(i) {
			checked = append(checked, object.Name)
		}
	}
	if len(checked) > 0 {
		parts = append(parts, "checks "+strings.Join(checked, ", "))
	}
	if r.Group != [3]int{} {
		parts = append(parts, "group "+worksize.Format(r.Group, 3))
	}
	return cmp.Or(strings.Join(parts, "; "), "aligned") // Only FirstBuild asks for none of those.
}

// hasSameObjects reports whether two readings of a kernel number its objects alike.
func hasSameObjects(a, b *reading.Kernel) bool {
	return a != nil && b != nil && slices.EqualFunc(a.Objects, b.Objects, func(x, y reading.Object) bool {
		return x.Name == y.Name && x.Size == y.Size
	})
}
