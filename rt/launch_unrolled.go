package rt

import "github.com/clbindgen/clbindgen/internal/reading"

// The unrolled build of a kernel may give a work-item 256 registers. A compute unit has
// 65,536, which is enough for so many warps.
const (
	warpSize            = 32
	unrolledWarpsInUnit = 8
)

// paysToUnroll reports whether the bound launch has a long loop, and so few work-items that all
// of them run at once in the unrolled build.
func (o *kernelObject) paysToUnroll(d *Device) bool {
	work := &o.Launcher.Work
	if !o.canUnroll || work.Local[0] == 0 {
		return false
	}
	mostWarps := unrolledWarpsInUnit * d.info.ComputeUnits
	groups, items := 1, 1
	for dim, side := range work.Local[:work.Dims] {
		groups, items = groups*min(work.Global[dim]/side, mostWarps+1), items*side
	}
	warpsInGroup := (items + warpSize - 1) / warpSize
	return warpsInGroup <= unrolledWarpsInUnit && groups <= unrolledWarpsInUnit/warpsInGroup*d.info.ComputeUnits && o.hasLongLoop()
}

func (o *kernelObject) hasLongLoop() bool {
	loops := o.Facts.Unrollable
	for _, param := range loops.Bounds {
		if param < len(o.args) && int32(o.numbers.Word(param)) >= reading.LongLoop {
			return true
		}
	}
	return loops.IsAlwaysLong
}
