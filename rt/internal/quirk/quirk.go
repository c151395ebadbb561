// Package quirk is the table of known driver faults, and the only part of the
// runtime that knows one vendor from another.
//
// To work around a fault, add a field to [Set] that is named for the fault and
// says where it was seen, add its row to [Of], and test the field where the
// work-around belongs. If the portable way costs nothing, take it on every
// driver instead, and record the reason in portable.go.
package quirk

import "strings"

// Set says which faults a device's driver has.
type Set struct {
	// ClaimsEveryDeviceType: a simulator reports itself as CPU, GPU and
	// accelerator at once. Seen on Oclgrind 21.10. Open picks it last.
	ClaimsEveryDeviceType bool

	// NotThreadSafe: concurrent calls crash. Seen on Oclgrind 21.10. From its
	// first context on, package cl makes one call at a time.
	NotThreadSafe bool

	// RunsOnlyWhenWaited: commands run on the thread that flushes or waits, so a
	// flush can block, and polling an event never sees it end. Seen on Oclgrind
	// 21.10. The runtime waits where it would otherwise flush or poll.
	RunsOnlyWhenWaited bool

	// FinishStopsAtFailure: clFinish returns at a command that fails and leaves
	// earlier ones unrun, and a wait for one of those crashes once the queue is
	// gone. Seen on Oclgrind 21.10. Commands that may fail are waited for first.
	FinishStopsAtFailure bool

	// FreesFailedEvents: when a user event fails, the driver frees the event of
	// each command that fails with it, and goes on using it. It also crashes if a
	// command fails while it is being queued, and never ends a command that waits
	// for an event which has failed already. Seen on PoCL 3.1 and 7.1. See
	// event.FailureGuard.
	FreesFailedEvents bool

	// FreesObjectsInUse: releasing a sampler, or an image over a buffer, frees it
	// although a queued kernel will read it. Seen on PoCL 3.1. The release is put
	// off until those commands have ended.
	FreesObjectsInUse bool

	// SlowOwnCache: building from source takes about 40 ms even when the driver's
	// cache has the program, against 3 ms from a binary. Measured on PoCL 3.1 with
	// bench/startup. Small programs go into the runtime's disk cache by default.
	SlowOwnCache bool

	// BuildVariablePrefix starts the names of environment variables that change
	// what the compiler builds, such as PoCL's POCL_EXTRA_BUILD_FLAGS. They are in
	// no cache key, so the disk cache is off by default while one is set.
	BuildVariablePrefix string

	// UnderreportsGroupLimit: CL_KERNEL_WORK_GROUP_SIZE is 256 for kernels that
	// run in larger groups, and a group that is really too large is refused
	// cleanly. Seen on NVIDIA 580. Only the device's own limit is enforced.
	UnderreportsGroupLimit bool

	// DropsUnionPadding: of a union that is passed by value, only the fields of
	// one member reach the kernel, so another member loses what it has in that
	// one's padding. Seen on NVIDIA 580, and assumed of every device that is not a
	// CPU. Such a launch is refused.
	DropsUnionPadding bool

	// MiscopiesWithinImage: a copy from one plane or layer of an image to another
	// can move the wrong pixels, with no error. Seen on NVIDIA 580. The pixels go
	// through a temporary buffer.
	MiscopiesWithinImage bool

	// CopiesOnlyFirstLayer: a copy between a buffer and a 1-D image array is
	// refused for any layer but the first. Seen on NVIDIA 580. The pixels go
	// through a temporary 2-D image.
	CopiesOnlyFirstLayer bool
}

// Driver is what a driver reports about itself and one of its devices.
type Driver struct {
	Platform string // CL_PLATFORM_NAME
	CPU      bool   // the device is a CPU
}

// Of returns the faults of a driver.
func Of(d Driver) Set {
	var (
		nvidia   = strings.HasPrefix(d.Platform, "NVIDIA")
		oclgrind = d.Platform == "Oclgrind"
		pocl     = d.Platform == "Portable Computing Language"
	)
	set := Set{
		ClaimsEveryDeviceType:  oclgrind,
		NotThreadSafe:          oclgrind,
		RunsOnlyWhenWaited:     oclgrind,
		FinishStopsAtFailure:   oclgrind,
		FreesFailedEvents:      pocl,
		FreesObjectsInUse:      pocl,
		SlowOwnCache:           pocl && d.CPU,
		UnderreportsGroupLimit: nvidia,
		DropsUnionPadding:      !d.CPU,
		MiscopiesWithinImage:   nvidia,
		CopiesOnlyFirstLayer:   nvidia,
	}
	if pocl {
		set.BuildVariablePrefix = "POCL_"
	}
	return set
}
