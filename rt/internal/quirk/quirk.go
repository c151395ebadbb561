// Package quirk is the table of known driver faults, and the only part of the
// runtime that knows one vendor from another.
//
// To work around a fault, add a field to [Set] that is named for the fault and
// says where it was seen, set it in [Of], and test the field where the
// work-around belongs. If the portable way costs nothing, take it on every
// driver instead, and record the reason in portable.go.
package quirk

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"strings"
	"time"
)

// Set says which faults a device's driver has.
type Set struct {
	// Devices and threads.

	// ClaimsEveryDeviceType: a simulator reports itself as CPU, GPU and
	// accelerator at once. Seen on Oclgrind 21.10. Open picks it last.
	ClaimsEveryDeviceType bool

	// EnablingVariable names the environment variable without which the platform
	// lists no device. Seen on Mesa 25. ErrNoDevice names it.
	EnablingVariable string

	// NotThreadSafe: concurrent calls crash and, while uninitialised values are looked
	// for, so does a command that runs on another thread than made its context. Seen on
	// Oclgrind 21.10. From its first context on, package cl makes all calls on one thread.
	NotThreadSafe bool

	// Queues and events.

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

	// BarrierForgetsBarrier: on an out-of-order queue, a barrier with a wait list does not wait for
	// the barrier before it, and nor do the commands after it. Seen on PoCL 3.1 and 7.1. Such a barrier waits
	// for a marker, which has the list.
	BarrierForgetsBarrier bool

	// MarkerRacesEnqueues: on an out-of-order queue, a marker crashes or hangs while another thread
	// enqueues there. Seen on Intel 2026.2. The enqueues of such a queue take turns, and none blocks.
	MarkerRacesEnqueues bool

	// WaitsHangOutOfOrder: a thread that waits for a command of an out-of-order queue helps to run
	// it, and if several do, one can end up waiting for itself. Seen on Intel 2026.2. Such commands are
	// polled, and a marker takes the place of clFinish. It needs MarkerRacesEnqueues.
	WaitsHangOutOfOrder bool

	// FreesQueueOnItsWorker: the thread that ends the last command of a released out-of-order queue
	// frees that, and then waits for itself for ever. Seen on Intel 2026.2. Such a queue is released
	// a second after its commands have ended, since nothing tells when the thread has let go of it.
	FreesQueueOnItsWorker bool

	// CrashesAfterFailure: once a command of an out-of-order queue has failed, clFinish, every enqueue
	// and the release crash there. Seen on Intel 2026.2. Further commands are refused, a wait for the queue
	// is one for each of its commands, and it is never released. It and the two quirks above go together.
	CrashesAfterFailure bool

	// IgnoresBarriers: on an out-of-order queue, a marker or a barrier follows only its wait list, and
	// no command follows a barrier. Seen on Oclgrind 21.10. The host waits before and after it lends
	// such a queue to another library.
	IgnoresBarriers bool

	// WriteReturnsEarly: a blocking write returns once the driver has taken a copy
	// of the data, so a command on another queue can still see the old. Seen on
	// Intel 2026.2. The specification allows it, so it is assumed of every driver but
	// NVIDIA's, where the faster call passes the test. A write waits for its event.
	WriteReturnsEarly bool

	// EventsOutliveQueue: an event does not keep its queue alive, although waiting
	// for it uses the queue; and releasing a queue waits for its commands. Read in
	// AMD's ROCm/clr, command.cpp and commandqueue.cpp. A queue is released after its
	// last event, in the background.
	EventsOutliveQueue bool

	// FillNeedsEvent: clEnqueueFillBuffer breaks unless it is asked for an event.
	// Read of Apple's driver in GROMACS, devicebuffer_ocl.h. Every fill asks for one.
	FillNeedsEvent bool

	// ProfilesInTicks: profiling times count ticks of 125/3 ns, and not nanoseconds.
	// Read of Apple's own GPUs in openmm/openmm#2489. They are converted.
	ProfilesInTicks bool

	// Programs and launches.

	// SlowOwnCache: building from source takes about 40 ms even when the driver's
	// cache has the program, against 3 ms from a binary. Measured on PoCL 3.1 with
	// bench/startup. Small programs go into the runtime's disk cache by default.
	SlowOwnCache bool

	// NoOwnCache: every process compiles a program anew, and its binary then costs little to
	// fetch. Measured on Intel 2026.2 with bench/startup. Every program goes into the runtime's
	// disk cache by default.
	NoOwnCache bool

	// BinariesArePTX: a binary is PTX, which takes half as long to load as the source does
	// to build, and runs on later GPUs and drivers. The driver also loads machine code, over
	// 100 times faster, but crashes if that calls printf. Seen on NVIDIA 580. Binary files
	// hold both, and are chosen by compute capability.
	BinariesArePTX bool

	// WidensAlignedLoads: the compiler loads four floats at once where it knows their address to be
	// aligned, but does not know that of a buffer. Measured on NVIDIA 580 with bench/plain. A build
	// with specialized values says so with __builtin_assume.
	WidensAlignedLoads bool

	// ReleaseHaltsContext: freeing a buffer or an image waits for every running kernel, and holds up
	// the calls of all other threads meanwhile. Seen on NVIDIA 580. While there are jobs,
	// memory is freed in batches.
	ReleaseHaltsContext bool

	// SpinsWhileWaiting: a wait keeps its thread busy, so polling costs no more. Seen on NVIDIA 580.
	// Jobs poll for a moment before they wait, and take turns in the driver.
	SpinsWhileWaiting bool

	// ReportsDestructionEarly: a buffer's destructor callback can run while commands still use its host
	// memory. Seen on NVIDIA 580. Such a buffer is released only once its commands have ended.
	ReportsDestructionEarly bool

	// NoImagesOverSVM: a command on an image over shared virtual memory fails, and so may a later one
	// on its queue. Releasing the context then hangs. Seen on NVIDIA 580. Such an image is refused.
	NoImagesOverSVM bool

	// AllRegistersOption is set for a compiler that keeps to 32 registers, so that many work-items can
	// run at once, and therefore starts few loads ahead. The option lifts that limit. Measured on NVIDIA
	// 580 with bench/plain. A small launch with a long loop runs an unrolled build that has the option.
	AllRegistersOption string

	// MergesLoadsWrongly: the compiler reads an input that says restrict through a cache that does not
	// see the kernel's stores, even where it has merged that load with one from a buffer that the
	// kernel writes. Seen on NVIDIA 580. The builds take restrict from such an input.
	MergesLoadsWrongly bool

	// BuildVariablePrefix starts the names of environment variables that change
	// what the compiler builds, such as PoCL's POCL_EXTRA_BUILD_FLAGS. They are in
	// no cache key, so the disk cache is off by default while one is set.
	BuildVariablePrefix string

	// OptionVariables names the environment variables, separated by spaces, whose options
	// the driver adds to every build. Seen on PoCL and Oclgrind, and read in AMD's
	// ROCm/clr, flags.hpp. A macro that is defined there counts as given at run time.
	OptionVariables string

	// NamesSourceCopy: a binary holds the path of the driver's temporary copy of the source,
	// which by default is in the user's home folder. Seen on PoCL 3.1 and 7.1. The runtime
	// overwrites the folder's name; see [SourceCopyPrefixes].
	NamesSourceCopy bool

	// RunsSystemLinker: the first launch of a kernel runs ld. Without one, PoCL 3.1
	// aborts, and 7.1 drops the launch. The build finds ld, or fails.
	RunsSystemLinker bool

	// LinksOneSPIRVVersion: each compiled object has the lowest version of SPIR-V that its
	// code needs, and objects of different versions do not link. Signed arithmetic needs
	// 1.4. Seen on Mesa 25. Every object gets a function that has some.
	LinksOneSPIRVVersion bool

	// LinkerDecidesDenormals: a linked program obeys -cl-denorms-are-zero only if the linker gets
	// that option, whatever its parts were compiled with. Seen on Intel 2026.2 and NVIDIA 580. The program's
	// option is given to the linker too. That is no cure on PoCL 3.1 and 7.1, whose linker refuses it.
	LinkerDecidesDenormals bool

	// AlwaysWarns: the option -w is ignored, and the count of warnings goes to stderr. Seen on
	// Oclgrind 21.10. A text with checks starts with a pragma that turns them off. That also
	// hides some errors, so the user's own text is built too.
	AlwaysWarns bool

	// ReportsLinesAtRunTime: what the driver finds while a kernel runs names a line of the text that
	// it built, whatever #line says. Seen on Oclgrind 21.10. No lines are put above a program's text.
	ReportsLinesAtRunTime bool

	// KeepsWarningOptions: -w and -Werror hold for every later build in the process, and -w
	// wins. Seen on NVIDIA 575 and 580. The runtime adds neither, and starts its own texts with
	// a pragma that turns warnings off.
	KeepsWarningOptions bool

	// MaxKernelName is the longest name, in bytes, of a kernel that the driver can
	// compile, or 0. PoCL 3.1 names a file after the kernel, and aborts if it cannot;
	// its source shortens the name from 4.0 on. A longer name is refused.
	MaxKernelName int

	// RecursionCrashesBuild: building crashes if any kernel reaches a cycle of calls.
	// Seen on Mesa 25. Such a program is refused.
	RecursionCrashesBuild bool

	// RecursionBreaksKernel: a kernel that reaches a cycle of calls works only if the
	// optimiser happens to remove the cycle. Otherwise PoCL 3.1 and 6.0 crash when they
	// compile it, for its first launch or for a binary, and Oclgrind 21.10 gives wrong
	// results. Both requests are refused for any cycle. PoCL 7.1 reports a build error.
	RecursionBreaksKernel bool

	// BuiltinPrefix is put before the name of a kernel that is named like a built-in
	// function, such as step. Seen on PoCL 3.1 and 7.1, which rename those with
	// macros. A kernel that is not found is looked for under that name.
	BuiltinPrefix string

	// TakesTypedefsForPointers: an image or sampler parameter whose type is a typedef
	// is treated as a pointer, so the kernel reads garbage or crashes. Seen on PoCL 3.1
	// and 7.1. The generator adapts such parameters, and any that is left is refused.
	TakesTypedefsForPointers bool

	// FreesQueuedPrograms: if a program and its kernels are released while a launch waits
	// for a user event, the driver frees them when that launch ends, and corrupts the heap if
	// another thread is building. Seen on NVIDIA 580. Kernel objects are kept until their
	// queue's commands have ended.
	FreesQueuedPrograms bool

	// AlwaysGenericPointers: a pointer with no address space takes global and local addresses
	// in every version of the language, though no macro says so. Seen on NVIDIA 580. The checks
	// treat such pointers as generic.
	AlwaysGenericPointers bool

	// MisvectorizesChoices: the compiler crashes on some reads of a private array at a choice
	// between two subscripts. Given a choice between two private pointers, it reads another
	// work-item's array. Seen on Intel 2026.2. The checks of variables branch instead.
	MisvectorizesChoices bool

	// RoundsLocalAddresses: an address in local memory is rounded down to a multiple of the size of
	// the number that is moved, even for a packed member or in the copy of a struct of bytes. Seen on
	// Mesa 25's CPU device. Such accesses move one byte at a time.
	RoundsLocalAddresses bool

	// WorseWhenToldMore: restrict, or a constant in the place of an argument, changes which products
	// are fused, and makes plain kernels up to five times as slow. Measured on Intel 2026.2 with
	// bench/plain. Builds add no restrict, and kernels are not specialized.
	WorseWhenToldMore bool

	// FailsOnInlinedRestrict: a kernel cannot be created if the compiler has inlined a function
	// with a restrict parameter. Seen on Oclgrind 21.10. Builds leave the user's restrict out.
	FailsOnInlinedRestrict bool

	// KeepsGroupOnStack: the private arrays of a whole group lie on the stack of one thread,
	// and the process crashes if they do not fit. The driver reports neither their size nor a
	// lower limit on the group. Seen on PoCL 3.1 and 7.1. Groups are limited to what fits.
	KeepsGroupOnStack bool

	// MaxGroups is the most work-groups that one launch can have, or 0. PoCL 3.1 and
	// 7.1 count them in 32 bits, and past that run the wrong ones. More are refused.
	MaxGroups uint64

	// OffsetsAreInt32: a kernel gets its global offset as a signed 32-bit number. The
	// driver also uses offsets to split a launch that has too many groups for the GPU:
	// 2³¹ along the first dimension, or 2¹⁶ along another. Seen on NVIDIA 580, where
	// ids then wrap around. A launch that needs a larger offset is refused.
	OffsetsAreInt32 bool

	// UnderreportsGroupLimit: CL_KERNEL_WORK_GROUP_SIZE is 256 for kernels that
	// run in larger groups, and a group that is really too large is refused
	// cleanly. Seen on NVIDIA 580. Only the device's own limit is enforced.
	UnderreportsGroupLimit bool

	// Buffers, images and samplers.

	// FreesObjectsInUse: releasing a sampler, or an image over a buffer, frees it
	// although a queued kernel will read it. Seen on PoCL 3.1. The release is put
	// off until those commands have ended.
	FreesObjectsInUse bool

	// CrashesOnLoneBufferImage: a launch crashes if its only memory is one image over a buffer. The
	// driver puts the buffer in the image's place only when a command has several memory objects. Seen
	// on PoCL 3.1, and read in pocl_util.c up to 6.0. Such a launch runs a build with checks, whose
	// records are a second object. If there can be no such build, it is refused.
	CrashesOnLoneBufferImage bool

	// FreesSubBuffersInOrder: freeing a sub-buffer can crash while a newer one that overlaps it
	// lives. Seen on NVIDIA 580, once kernels have used them. The older one is released after the
	// newer, and neither before its commands have ended, since the driver may keep it for those.
	FreesSubBuffersInOrder bool

	// ListsSubBuffersUnlocked: enqueuing a command on a buffer goes through its sub-buffers without a
	// lock, and crashes if another thread frees one. The driver's own threads do so as commands end. Seen
	// on PoCL 7.1. A sub-buffer is released between enqueues, once the driver holds no reference to it.
	// It needs FreesFailedEvents, whose guard sees each enqueue.
	ListsSubBuffersUnlocked bool

	// FreesGapsInUse: a command on a buffer that has sub-buffers holds those, and hidden ones for the
	// gaps between them, but not the buffer. As it ends, releasing the last of the former can free the
	// buffer with the hidden ones, which it then releases too. Seen on PoCL 7.1. A buffer's first
	// sub-buffer covers all of it, so that there are no gaps. It needs ListsSubBuffersUnlocked, and is set
	// only for devices in the host's memory: moving the cover to another could overwrite a newer part.
	FreesGapsInUse bool

	// LosesSubBufferContents: a sub-buffer of a buffer that the device has written has its contents
	// nowhere, by the driver's records, and the first command on either crashes. Seen on PoCL-Remote
	// 7.1, which also has no cure for the fault of FreesGapsInUse. Sub-buffers are refused.
	LosesSubBufferContents bool

	// MaxFillEnd is how many bytes into a buffer a fill can reach, or 0. NVIDIA 580
	// hangs on a fill of 2³¹ elements, leaves the end of a longer one unfilled, and
	// loses the context on one that starts at 2³¹. Such fills are made of copies.
	MaxFillEnd int

	// MaxCopyNumber is the largest pitch or count in a rectangular copy, and the largest
	// buffer offset in a copy from or to an image, or 0. NVIDIA 580 cuts a row's width
	// and such an offset to 32 bits, with no error. A rectangle goes by rows or planes,
	// and pixels through a temporary buffer.
	MaxCopyNumber uint64

	// MishandlesSubBuffers: a copy that names a sub-buffer can crash (a rectangle, on
	// PoCL 3.1), or count its offset twice (to an image, on Mesa 25). Copies name the
	// whole buffer instead.
	MishandlesSubBuffers bool

	// ConfusesMappings: of two mappings at one address, an unmap may take the one
	// that is still being made, and crash. Seen on PoCL 3.1 and 7.1. The second Map
	// works on a copy.
	ConfusesMappings bool

	// MiscopiesWithinImage: a copy from one plane or layer of an image to another
	// can move the wrong pixels, with no error. Seen on NVIDIA 580. The pixels go
	// through a temporary buffer.
	MiscopiesWithinImage bool

	// CopiesOnlyFirstLayer: a copy between a buffer and a 1-D image array is
	// refused for any layer but the first. Seen on NVIDIA 580. The pixels go
	// through a temporary 2-D image.
	CopiesOnlyFirstLayer bool

	// MiscopiesImageArrays: a copy from or to a 1-D image array gets the wrong
	// layers if the other end is an image too. Seen on Mesa 25. The pixels go through a
	// temporary buffer.
	MiscopiesImageArrays bool

	// MisplacesImageInBuffer: a copy from an image to a buffer multiplies the offset
	// by the size of a pixel, even past the end of the buffer. Seen on Mesa 25. The
	// pixels go through a temporary buffer.
	MisplacesImageInBuffer bool
}

// TooLargeForCopy reports whether n exceeds MaxCopyNumber.
func (s *Set) TooLargeForCopy(n int) bool { return s.MaxCopyNumber > 0 && uint64(n) > s.MaxCopyNumber }

// ProfilingTime converts one of the driver's profiling times.
func (s *Set) ProfilingTime(value int64) time.Duration {
	if s.ProfilesInTicks {
		return time.Duration(value * 125 / 3)
	}
	return time.Duration(value)
}

// OptionsFromEnvironment returns the options in the OptionVariables.
func (s *Set) OptionsFromEnvironment() (options []string) {
	for name := range strings.FieldsSeq(s.OptionVariables) {
		options = append(options, strings.Fields(os.Getenv(name))...)
	}
	return options
}

// Driver is what a driver reports about itself and one of its devices.
type Driver struct {
	Platform        string // CL_PLATFORM_NAME
	PlatformVersion string // CL_PLATFORM_VERSION
	Device          string // CL_DEVICE_NAME
	DeviceVersion   string // CL_DEVICE_VERSION
	CPU             bool   // the device is a CPU
}

// Of returns the faults of a driver.
func Of(d Driver) Set {
	var s Set
	s.WriteReturnsEarly = true
	switch {
	case strings.HasPrefix(d.Platform, "AMD"):
		s.EventsOutliveQueue = true
		s.OptionVariables = "AMD_OCL_BUILD_OPTIONS AMD_OCL_BUILD_OPTIONS_APPEND"

	case d.Platform == "Apple":
		s.FillNeedsEvent = true
		s.ProfilesInTicks = strings.HasPrefix(d.Device, "Apple") && !d.CPU

	case strings.HasPrefix(d.Platform, "Intel"):
		if d.CPU {
			s.MarkerRacesEnqueues = true
			s.WaitsHangOutOfOrder = true
			s.FreesQueueOnItsWorker = true
			s.CrashesAfterFailure = true
			s.MisvectorizesChoices = true
			s.WorseWhenToldMore = true
			s.NoOwnCache = true
			s.LinkerDecidesDenormals = true
			s.BuildVariablePrefix = "CL_CONFIG_"
		}

	case strings.HasPrefix(d.Platform, "NVIDIA"):
		s.WriteReturnsEarly = false
		s.BinariesArePTX = true
		s.WidensAlignedLoads = true
		s.MergesLoadsWrongly = true
		s.ReleaseHaltsContext = true
		s.SpinsWhileWaiting = true
		s.NoImagesOverSVM = true
		s.ReportsDestructionEarly = true
		s.AllRegistersOption = "-cl-nv-maxrregcount=255"
		s.LinkerDecidesDenormals = true
		s.KeepsWarningOptions = true
		s.AlwaysGenericPointers = true
		s.FreesQueuedPrograms = true
		s.FreesSubBuffersInOrder = true
		s.OffsetsAreInt32 = true
		s.UnderreportsGroupLimit = true
		s.MaxFillEnd = 1 << 30
		s.MaxCopyNumber = math.MaxUint32
		s.MiscopiesWithinImage = true
		s.CopiesOnlyFirstLayer = true

	case d.Platform == "Oclgrind":
		s.ClaimsEveryDeviceType = true
		s.NotThreadSafe = true
		s.AlwaysWarns = true
		s.ReportsLinesAtRunTime = true
		s.FailsOnInlinedRestrict = true
		s.RecursionBreaksKernel = true
		s.OptionVariables = "OCLGRIND_BUILD_OPTIONS"
		s.RunsOnlyWhenWaited = true
		s.FinishStopsAtFailure = true
		s.IgnoresBarriers = true

	case d.Platform == "Portable Computing Language":
		s.FreesFailedEvents = true
		s.BarrierForgetsBarrier = true
		s.BuildVariablePrefix = "POCL_"
		s.OptionVariables = "POCL_EXTRA_BUILD_FLAGS"
		s.BuiltinPrefix = "_cl_"
		s.TakesTypedefsForPointers = true
		s.FreesObjectsInUse = true
		s.ConfusesMappings = true
		s.NamesSourceCopy = true
		s.MishandlesSubBuffers = poclVersion(d) < 7
		s.CrashesOnLoneBufferImage = poclVersion(d) < 7
		s.ListsSubBuffersUnlocked = poclVersion(d) >= 7
		s.RecursionBreaksKernel = poclVersion(d) < 7 && d.CPU
		if poclVersion(d) < 4 {
			s.MaxKernelName = 252
		}
		// A remote device is compiled for, and run, on its server.
		isRemote := strings.Contains(d.DeviceVersion, "pocl-remote")
		s.LosesSubBufferContents = isRemote && poclVersion(d) >= 7
		if d.CPU && !isRemote {
			s.RunsSystemLinker = runtime.GOOS == "linux"
			s.KeepsGroupOnStack = true
			s.FreesGapsInUse = poclVersion(d) >= 7
		}
		if d.CPU {
			s.SlowOwnCache = true
			s.MaxGroups = math.MaxUint32
		}

	case d.Platform == "rusticl":
		s.EnablingVariable = "RUSTICL_ENABLE"
		s.LinksOneSPIRVVersion = true
		s.RecursionCrashesBuild = true
		s.RoundsLocalAddresses = d.CPU
		s.MishandlesSubBuffers = true
		s.MiscopiesImageArrays = true
		s.MisplacesImageInBuffer = true
	}
	return s
}

// poclVersion returns PoCL's major version, from text such as
// "OpenCL 3.0 PoCL 3.1+debian", or 0 if there is none.
func poclVersion(d Driver) (major int) {
	_, version, _ := strings.Cut(strings.ToLower(d.PlatformVersion), "pocl ")
	_, _ = fmt.Sscanf(version, "%d", &major)
	return major
}

// StartupVariable returns an environment variable to set to 1 before a driver's
// library is loaded, or "". It is for faults that strike before the driver can be
// asked its name.
func StartupVariable(library string) string {
	// Intel's CPU runtime 2026.2 installs signal handlers to print a stack trace, and
	// those turn a recovered nil dereference into a crash.
	if strings.Contains(library, "libintelocl") {
		return "CL_DISABLE_STACK_TRACE"
	}
	return ""
}
