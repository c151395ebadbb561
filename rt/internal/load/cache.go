package load

import (
	"errors"
	"io/fs"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/diskcache"
	"github.com/clbindgen/clbindgen/rt/cl"
)

// defaultCacheKernels is the most kernels that a program may have to be cached by
// default. By bench/startup, each kernel adds to the first run about what two to
// four later runs save.
const defaultCacheKernels = 4

// cache returns d's disk cache, and the most kernels that a program in it may
// have, which is 0 if the cache is off.
func (d *Device) cache() (cache diskcache.Cache, maxKernels int) {
	cache = diskcache.Cache{Dir: os.Getenv("CLBINDGEN_CACHE"), Limit: diskcache.DefaultLimit}
	if strings.EqualFold(cache.Dir, "off") {
		return cache, 0
	}
	if cache.Dir != "" {
		return cache, math.MaxInt
	}
	user, err := os.UserCacheDir()
	if err != nil || !d.Quirks.SlowOwnCache || d.hasBuildVariables() {
		return cache, 0
	}
	cache.Dir = filepath.Join(user, "clbindgen")
	return cache, defaultCacheKernels
}

// hasBuildVariables reports whether the environment changes what d's compiler builds.
func (d *Device) hasBuildVariables() bool {
	prefix := d.Quirks.BuildVariablePrefix
	return prefix != "" && slices.ContainsFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, prefix) })
}

// fromCache reports whether the cache had the program.
func (l *loader) fromCache() bool {
	cache, maxKernels := l.device.cache()
	if maxKernels == 0 {
		l.debug("the cache is off")
		return false
	}
	f, err := cache.Get(l.input.Identity, l.device.Target)
	if err == nil {
		err = l.fromFile(f, FromCache)
	}
	if errors.Is(err, fs.ErrNotExist) {
		l.debug("not in the cache", slog.String("folder", cache.Dir))
	} else if err != nil {
		l.debug("passed over the cache's entry", slog.String("folder", cache.Dir), reason(err))
	}
	return err == nil
}

// saveToCache puts the program in the cache. A failure to do so fails no build.
func (l *loader) saveToCache() {
	cache, maxKernels := l.device.cache()
	if maxKernels == 0 {
		return
	}
	names, err := cl.String(l.Handle, cl.ProgramKernelNames)
	if err == nil && strings.Count(names, ";") >= maxKernels {
		l.debug("too many kernels to cache unless CLBINDGEN_CACHE is set")
		return
	}
	if err == nil {
		err = cache.Put(l.input.Identity, l.device.Target, l.Encode)
	}
	if err != nil {
		l.debug("could not write to the cache", slog.String("folder", cache.Dir), reason(err))
	} else {
		l.debug("wrote to the cache", slog.String("folder", cache.Dir))
	}
}
