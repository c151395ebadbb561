package rt

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/clbindgen/clbindgen/internal/diskcache"
)

// cache returns the disk cache for d, if it has one.
func (d *Device) cache() (diskcache.Cache, bool) {
	dir := os.Getenv("CLBINDGEN_CACHE")
	if dir == "" && d.gainsFromCache() {
		if user, err := os.UserCacheDir(); err == nil {
			dir = filepath.Join(user, "clbindgen")
		}
	}
	return diskcache.Cache{Dir: dir, Limit: diskcache.DefaultLimit}, dir != "" && !strings.EqualFold(dir, "off")
}

// gainsFromCache reports whether the cache is known to beat the driver's own.
func (d *Device) gainsFromCache() bool { return false }

// fromCache reports whether the cache had the program.
func (l *loader) fromCache() bool {
	cache, on := l.device.cache()
	if !on {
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
	cache, on := l.device.cache()
	if !on {
		return
	}
	if err := cache.Put(l.id, l.target, l.encode); err != nil {
		l.step("could not write to the cache", slog.String("folder", cache.Dir), reason(err))
	} else {
		l.step("wrote to the cache", slog.String("folder", cache.Dir))
	}
}
