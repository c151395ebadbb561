package rt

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

// cache returns d's disk cache, and the most kernels that a program in it may
// have, which is 0 if the cache is off.
func (d *Device) cache() (cache diskcache.Cache, kernels int) {
	cache = diskcache.Cache{Dir: os.Getenv("CLBINDGEN_CACHE"), Limit: diskcache.DefaultLimit}
	switch user, err := os.UserCacheDir(); {
	case strings.EqualFold(cache.Dir, "off"):
	case cache.Dir != "":
		kernels = math.MaxInt
	case err == nil:
		cache.Dir, kernels = filepath.Join(user, "clbindgen"), d.kernelsWorthCaching()
	}
	return cache, kernels
}

// kernelsWorthCaching returns the size of program up to which bench/startup
// shows the cache to beat the driver's own.
func (d *Device) kernelsWorthCaching() int {
	// PoCL's variables can change what it builds, and are in no key.
	tuned := slices.ContainsFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, d.quirks.BuildVariablePrefix) })
	if d.quirks.SlowOwnCache && !tuned {
		return 4 // Each kernel adds to the first run what two to four later runs save.
	}
	return 0
}

// fromCache reports whether the cache had the program.
func (l *loader) fromCache() bool {
	cache, kernels := l.device.cache()
	if kernels == 0 {
		l.step("the cache is off")
		return false
	}
	f, err := cache.Get(l.id, l.target)
	if err == nil {
		err = l.fromFile(f, OriginCache)
	}
	if errors.Is(err, fs.ErrNotExist) {
		l.step("not in the cache", slog.String("folder", cache.Dir))
	} else if err != nil {
		l.step("passed over the cache's entry", slog.String("folder", cache.Dir), reason(err))
	}
	return err == nil
}

// save puts the program in the cache, whose faults fail no build.
func (l *loader) save() {
	cache, kernels := l.device.cache()
	if kernels == 0 {
		return
	}
	names, err := cl.String(l.handle, cl.ProgramKernelNames)
	if err == nil && strings.Count(names, ";") >= kernels {
		l.step("too many kernels to cache unless CLBINDGEN_CACHE is set")
		return
	}
	if err == nil {
		err = cache.Put(l.id, l.target, l.encode)
	}
	if err != nil {
		l.step("could not write to the cache", slog.String("folder", cache.Dir), reason(err))
	} else {
		l.step("wrote to the cache", slog.String("folder", cache.Dir))
	}
}
