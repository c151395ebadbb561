package load

import (
	"errors"
	"io/fs"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// compileThroughCache is compileBuild for the build of one kernel. A cache that takes every
// program also keeps these, by their text.
func (p *Program) compileThroughCache(text reading.Text) (*Build, Origin, error) {
	cache, maxKernels := p.cacheFolder()
	if maxKernels != anyKernels {
		b, err := p.compileBuild(text)
		return b, FromSource, err
	}
	cache.Variety = binfile.Hash([]string{p.sourceVariety(), text.Source})
	entry, err := cache.Get(p.input.Identity, p.device.Target, binfile.Native)
	if err == nil {
		var b *Build
		if b, err = p.loadBuild(entry, &entry.Build, text.Checks); err == nil {
			return b, FromCache, nil
		}
	}
	if !errors.Is(err, fs.ErrNotExist) {
		p.debug("passed over the cache's build of a kernel", reason(err))
	}

	b, err := p.compileBuild(text)
	if err == nil {
		p.writeTo(cache, b.cacheEntry)
	}
	return b, FromSource, err
}

// cacheEntry returns a file with only b's code. Its facts come from reading the source again.
func (b *Build) cacheEntry() (f *binfile.File, err error) {
	p := b.program
	f = &binfile.File{Header: binfile.Header{Kind: binfile.Native, Identity: p.input.Identity, Target: p.device.Target}}
	if f.Build, err = b.store(); err == nil {
		f.Reading, err = binfile.NewReading(nil, "the disk cache holds only the code of a kernel's build")
	}
	return f, err
}
