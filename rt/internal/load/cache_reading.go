package load

import (
	"errors"
	"io/fs"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/internal/diskcache"
)

// A driver that has a text in its own cache builds it in a few milliseconds, and reading a large
// program takes far longer. So the disk cache keeps the text of the usual build, with its facts.

// leastCachedText is the size of the smallest program whose reading is kept.
const leastCachedText = 16 << 10

// readingCache returns where the program's reading is kept. It reports false if that is nowhere.
func (l *loader) readingCache() (diskcache.Cache, bool) {
	cache, maxKernels := l.cacheFolder()
	// A cache that takes every program holds the built one instead.
	if len(l.text.Source) < leastCachedText || maxKernels == anyKernels || cache.Dir == "" {
		return cache, false
	}
	cache.Variety = binfile.Hash([]string{string(binfile.Text), l.sourceVariety()}, l.device.Extensions, driverEnvironment(l.device.Quirks.BuildVariablePrefix))
	return cache, true
}

// fromCachedReading reports whether the usual build could be made without reading the source.
func (l *loader) fromCachedReading() bool {
	cache, isOn := l.readingCache()
	if !isOn {
		return false
	}
	entry, err := cache.Get(l.input.Identity, l.device.Target, binfile.Text)
	if err == nil {
		err = l.buildEntry(entry)
	}
	if err == nil {
		l.debug("took the reading from the cache")
	} else if !errors.Is(err, fs.ErrNotExist) {
		l.debug("passed over the cache's reading", reason(err))
	}
	return err == nil
}

func (l *loader) buildEntry(entry *binfile.File) error {
	if entry.IsOlder() {
		return errNoFacts
	}
	known, checks, err := l.analyse(entry)
	if err == nil {
		err = l.buildText(reading.Text{Source: string(entry.Code), Checks: checks})
	}
	if err == nil {
		l.analysis = known
	}
	return err
}

// cacheReading keeps the text that the usual build was made of. A failure to do so fails no build.
func (l *loader) cacheReading(text reading.Text) {
	cache, isOn := l.readingCache()
	if !isOn {
		return
	}
	err := cache.Put(l.input.Identity, l.device.Target, func() (_ []byte, err error) {
		f := binfile.File{Header: binfile.Header{Kind: binfile.Text, Identity: l.input.Identity, Target: l.device.Target}}
		if f.Build, err = binfile.NewBuild([]byte(text.Source), text.Checks); err != nil {
			return nil, err
		}
		if f.Reading, err = binfile.NewReading(l.analysis.facts, ""); err != nil {
			return nil, err
		}
		return f.Encode()
	})
	if err != nil {
		l.debug("could not write the reading to the cache", reason(err))
	}
}
