package rt

import (
	"cmp"

	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
)

// Sampler says how a kernel reads an image, for a sampler_t parameter.
type Sampler struct{ ref *lifetime.Ref[*samplerState] }

type samplerState struct {
	lifetime.Resource
	handle cl.Sampler
	mode   reading.SamplerMode
	inUse  *event.WatchList // see contextState.watchUses
}

// Sampling describes a [Sampler]. The zero value takes coordinates in pixels,
// clamps them to the edge, and reads the nearest pixel.
type Sampling struct {
	// Normalized makes coordinates run from 0 to 1 across the image.
	Normalized bool
	// Address says what lies outside the image.
	Address AddressMode
	// Linear blends the nearest pixels. It is only for read_imagef and read_imageh.
	Linear bool
}

// AddressMode says what a kernel reads outside an image.
type AddressMode uint8

// The address modes.
const (
	AddressClampToEdge    AddressMode = iota // the nearest pixel of the edge
	AddressClamp                             // zeros, with an alpha of 1 if the format has none
	AddressRepeat                            // the image, tiled; needs Normalized
	AddressMirroredRepeat                    // the image, tiled and mirrored; needs Normalized
	AddressNone                              // the kernel promises to stay inside
)

var addressModes = map[AddressMode]cl.AddressingMode{
	AddressClampToEdge:    cl.AddressClampToEdge,
	AddressClamp:          cl.AddressClamp,
	AddressRepeat:         cl.AddressRepeat,
	AddressMirroredRepeat: cl.AddressMirroredRepeat,
	AddressNone:           cl.AddressNone,
}

// NewSampler returns a sampler for the queues of q's context.
func NewSampler(q *Queue, s Sampling) (_ *Sampler, err error) {
	defer errs.Annotate(&err, "create sampler")
	address, known := addressModes[s.Address]
	if !known {
		return nil, errs.BadArgument("unknown address mode %d", s.Address)
	}
	if !s.Normalized && (s.Address == AddressRepeat || s.Address == AddressMirroredRepeat) {
		return nil, errs.BadArgument("repeating an image needs Normalized coordinates")
	}
	state, err := q.acquireForImages()
	if err != nil {
		return nil, err
	}
	defer state.Release()
	filter := cl.FilterNearest
	if s.Linear {
		filter = cl.FilterLinear
	}
	handle, err := state.owner.handle.CreateSampler(s.Normalized, address, filter)
	if err != nil {
		return nil, err
	}
	return wrapSampler(state.owner, handle, modeOfSampler(s.Normalized, address, filter)), nil
}

// modeOfSampler returns what the checks must know of a sampler. That is nothing if it keeps
// every read inside the image.
func modeOfSampler(normalized bool, address cl.AddressingMode, filter cl.FilterMode) reading.SamplerMode {
	if address != cl.AddressNone {
		return 0
	}
	mode := reading.SamplerUnbounded
	if normalized {
		mode |= reading.SamplerNormalized
	}
	if filter == cl.FilterLinear {
		mode |= reading.SamplerLinear
	}
	return mode
}

// askSamplerMode is modeOfSampler for a sampler that another library made.
func askSamplerMode(handle cl.Sampler) (reading.SamplerMode, error) {
	normalized, errNormalized := cl.Value[uint32](handle, cl.SamplerNormalizedCoords)
	address, errAddress := cl.Value[cl.AddressingMode](handle, cl.SamplerAddressingMode)
	filter, errFilter := cl.Value[cl.FilterMode](handle, cl.SamplerFilterMode)
	return modeOfSampler(normalized != 0, address, filter), cmp.Or(errNormalized, errAddress, errFilter)
}

// wrapSampler takes over one reference to handle. The caller is using owner.
func wrapSampler(owner *contextState, handle cl.Sampler, mode reading.SamplerMode) *Sampler {
	s := &samplerState{handle: handle, mode: mode, inUse: owner.watchUses()}
	s.Init("sampler", &owner.Scope, func() error { return owner.freeAfterUses(s.inUse, handle.Release) })
	return &Sampler{lifetime.NewRef(s)}
}

func (s *Sampler) reference() *lifetime.Ref[*samplerState] {
	if s == nil {
		return nil
	}
	return s.ref
}

// Close frees the sampler, once the commands that use it are done.
func (s *Sampler) Close() error { return s.reference().Close() }
