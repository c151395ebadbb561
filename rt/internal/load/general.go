package load

import (
	"fmt"
	"sync"

	"github.com/clbindgen/clbindgen/internal/reading"
)

// general is the outcome of making the general build, which most programs never need.
type general struct {
	sync.Mutex
	build   *Build
	refusal error
}

// storesGeneral reports whether p's file has a build with all the checks.
func (p *Program) storesGeneral() bool {
	return p.file != nil && !p.file.IsOlder() && p.file.Reading.NoGeneral == ""
}

// generalBuild returns the build with all the checks that p can have, which may be the usual one.
func (p *Program) generalBuild() (*Build, error) {
	b, _, err := p.findGeneral()
	return b, err
}

// findGeneral is generalBuild, and also reports whether this call has tried to make the build.
func (p *Program) findGeneral() (_ *Build, isNew bool, _ error) {
	if p.hasOneBuild() || p.storesGeneral() && p.file.Reading.General == nil {
		return &p.usual, false, nil
	}
	g := &p.general
	g.Lock()
	defer g.Unlock()
	if g.build != nil || g.refusal != nil {
		return g.build, false, g.refusal
	}
	var err error
	switch {
	case p.storesGeneral():
		g.build, err = p.loadGeneral()
	case p.file != nil && isSPIRV(p.file): // Its facts are of another text than the device would read.
		err = p.whyNoSource()
	default:
		g.build, err = p.compileGeneral()
	}
	if isRefusal(err) {
		g.refusal = err
	} else if err == nil && g.build != &p.usual {
		g.build.name = generalName
	}
	return g.build, true, err
}

func (p *Program) compileGeneral() (*Build, error) {
	isUsual := false
	text, err := p.writeText(func(source reading.Source) (reading.Text, error) {
		text := source.General()
		isUsual = text.Source == source.Usual().Source
		return text, nil
	})
	switch {
	case err != nil:
		return nil, err
	case isUsual:
		return &p.usual, nil
	}
	return p.compileBuild(text)
}

// loadGeneral loads the one in p's file.
func (p *Program) loadGeneral() (*Build, error) {
	stored := p.file.Reading.General
	checks, err := p.file.Checks(stored, p.analysis.facts)
	if err != nil {
		return nil, fmt.Errorf("its binary is %w; delete it, and run clbindgen compile", err)
	}
	b, err := p.loadBuild(p.file, stored, checks)
	return b, refuse("its binary's general build cannot be used", err)
}
