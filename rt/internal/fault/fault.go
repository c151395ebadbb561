// Package fault takes what the checks on the device find to the calls that must report it.
//
// A launch with checks writes its first fault to a record in device memory. Each queue's
// [Records] hands the records out, and reads them back in batches, with commands on that same
// queue. Nobody waits for such a read until a result is needed.
//
// Meanwhile the launch is only suspect, but its output may be used. So each allocation has a
// [Trail], which says for each range of bytes which suspect launches and known faults went into
// it, and a [Flow] carries those from what a command reads to what it writes. A launch drops out
// of every trail once its record is known to be empty.
package fault

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/internal/reading"
)

// maxReported limits the faults in one error.
const maxReported = 16

// Checks is the checks of one kernel. Its values are compared.
type Checks interface {
	// ErrorFor returns the error for a record with a fault, of a launch in so many dimensions.
	ErrorFor(r *reading.Record, dims int) error
}

// site is one check of one kernel. It is zero for a failure to read records.
type site struct {
	checks Checks
	number int32
}

// fault is what one launch has left in its record.
type fault struct {
	err error
	*notice
}

// notice is what a fault shares with its repeats: those of later launches that fail the same
// check and write the same memory, before the program has been told.
type notice struct {
	site    site
	outputs uint64 // see Launch
	isOnce  bool   // see Config
	told    atomic.Bool
}

// isSpent reports whether the fault has no more need to follow memory.
func (n *notice) isSpent() bool { return n.isOnce && n.told.Load() }

// report is the error for some faults.
type report struct{ error }

func (r report) Unwrap() error { return r.error }

// Is reports whether err stands for faults of kernels. A transfer that returns such an error
// has delivered its data.
func Is(err error) bool { return err != nil && errors.As(err, new(report)) }

// tell returns the error for the faults, or nil, and notes that the program knows of them. The
// error names each check once.
func tell(faults []*fault) error {
	var sites []site
	var all []error
	for _, f := range faults {
		f.told.Store(true)
		if len(all) < maxReported && !slices.Contains(sites, f.site) {
			sites, all = append(sites, f.site), append(all, f.err)
		}
	}
	if all == nil {
		return nil
	}
	return report{errors.Join(all...)}
}
