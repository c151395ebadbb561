package rt

import "github.com/clbindgen/clbindgen/rt/internal/errs"

// BuildStatus says how far a program's build has come.
type BuildStatus string

// The stages of a build.
const (
	BuildNotStarted BuildStatus = "not started"
	BuildRunning    BuildStatus = "running"
	BuildDone       BuildStatus = "done"
	BuildFailed     BuildStatus = "failed"
)

// Origin says what a program was built from.
type Origin string

// The origins, in the order that they are tried.
const (
	OriginBinary Origin = "binary"
	OriginCache  Origin = "cache"
	OriginSPIRV  Origin = "SPIR-V"
	OriginSource Origin = "source"
)

// BuildInfo describes a program on one device.
type BuildInfo struct {
	Status BuildStatus
	// Options lists those that it was generated with, then those that were tuned for the
	// device, then those of With.
	Options []string

	// The rest is set once the build is over.

	Origin Origin // empty if it failed
	Err    error  // nil unless it failed
	// Log is what the compiler wrote, with positions in the user's files.
	Log string
	// Binaries has an entry for each of the program's binary files, in order.
	Binaries []BinaryStatus
	// Unchecked lists the kernels that could leave their memory without an error, and why. It
	// names the program if that is so for all of them. A launch can add to it, if the driver
	// refuses the build that it needs.
	Unchecked []string
}

// BinaryStatus says what became of one of a program's binary files.
type BinaryStatus struct {
	// Target is the device and driver that it is for, or its version of SPIR-V.
	// It is empty if the file cannot be read.
	Target string
	Used   bool
	// Err says why it does not fit. It is nil for one that was used, or that
	// was not needed.
	Err error
	// Code says what was used, of a file that can hold several forms of the program:
	// "machine code for compute capability 9.0", or "PTX for compute capability 7.5 or
	// later". Reason says why that is not the fastest form. Both are for people to read.
	Code, Reason string
}

// Info describes the program on q's device. It does not build the program, nor wait for a build
// that is running. The first call after a build from source compiles the user's own text to get
// its warnings for Log, and returns only when that is done.
func (p *Program) Info(q *Queue) (_ BuildInfo, err error) {
	defer errs.Annotate(&err, "describe program")
	program, queue, err := p.acquireOn(q)
	if err != nil {
		return BuildInfo{}, err
	}
	defer program.Release()
	defer queue.Release()
	r := program.recipe(queue.device)
	defer releaseAll(r.linked)
	info := BuildInfo{Status: BuildNotStarted, Options: r.options()}
	b := queue.owner.builds.find(r)
	if b == nil {
		return info, nil
	}
	ended, buildErr := b.result.Poll()
	switch {
	case !ended:
		info.Status = BuildRunning
		return info, nil
	case buildErr != nil:
		info.Status = BuildFailed
	default:
		info.Status = BuildDone
	}
	info.Origin, info.Err, info.Log = Origin(b.loaded.Origin), buildErr, b.loaded.Log()
	if buildErr == nil {
		info.Unchecked = b.loaded.AllUnchecked()
	}
	for _, status := range b.loaded.Binaries {
		info.Binaries = append(info.Binaries, BinaryStatus(status))
	}
	return info, nil
}

// acquireOn acquires both the program and the queue, or neither.
func (p *Program) acquireOn(q *Queue) (*programState, *queueState, error) {
	program, err := p.acquire()
	if err != nil {
		return nil, nil, err
	}
	queue, err := q.acquire()
	if err != nil {
		program.Release()
		return nil, nil, err
	}
	return program, queue, nil
}
