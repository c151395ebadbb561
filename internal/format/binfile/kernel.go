package binfile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/clbindgen/clbindgen/internal/launchrule"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Kernel is a kernel's signature. Drivers need not keep one in a binary, and
// without it no argument could be checked.
type Kernel struct {
	Name   string  `json:"name"`
	Params []Param `json:"params,omitempty"`
	Group  [3]int  `json:"group,omitzero"`
	// Unchecked and Param.Overread are the directives that the builds were made under.
	Unchecked bool `json:"unchecked,omitempty"`
	// NeedsGroup, Rules, Param.Optional and Param.Untyped are for launches by name.
	NeedsGroup bool              `json:"needs_group,omitempty"`
	Rules      *launchrule.Rules `json:"rules,omitempty"`
}

// Param is a spec.Param with its constants spelled out.
type Param struct {
	Name        string `json:"name"`
	Kind        string `json:"kind"`
	Size        int    `json:"size,omitempty"`
	Type        string `json:"type,omitempty"`
	Access      string `json:"access,omitempty"`
	UsesPadding bool   `json:"uses_padding,omitempty"`
	Misaligned  bool   `json:"misaligned,omitempty"`
	Adapted     bool   `json:"adapted,omitempty"`
	Overread    bool   `json:"overread,omitempty"`
	Optional    bool   `json:"optional,omitempty"`
	Untyped     bool   `json:"untyped,omitempty"`
}

var (
	kindNames = []string{
		spec.Value: "value", spec.Global: "global", spec.Constant: "constant", spec.Local: "local", spec.Sampler: "sampler_t",
		spec.Image1D: "image1d_t", spec.Image1DArray: "image1d_array_t", spec.Image1DBuffer: "image1d_buffer_t",
		spec.Image2D: "image2d_t", spec.Image2DArray: "image2d_array_t", spec.Image2DDepth: "image2d_depth_t",
		spec.Image2DArrayDepth: "image2d_array_depth_t", spec.Image3D: "image3d_t",
	}
	accessNames = []string{spec.ReadWrite: "", spec.ReadOnly: "read_only", spec.WriteOnly: "write_only"}
)

func (p Param) unknown() bool {
	return !slices.Contains(kindNames, p.Kind) || !slices.Contains(accessNames, p.Access)
}

func nameOf(names []string, i uint8) string {
	if int(i) >= len(names) {
		return "unknown"
	}
	return names[i]
}

// KindName returns a word such as "global" or "image2d_t".
func KindName(k spec.Kind) string { return nameOf(kindNames, uint8(k)) }

// Kernels returns the signatures to store for a program.
func Kernels(kernels []spec.Kernel) []Kernel {
	stored := make([]Kernel, len(kernels))
	for i, k := range kernels {
		stored[i] = Kernel{Name: k.Name, Group: k.Group, Unchecked: k.Unchecked, NeedsGroup: k.NeedsGroup, Rules: k.Rules}
		for _, p := range k.Params {
			stored[i].Params = append(stored[i].Params, Param{
				Name: p.Name, Kind: KindName(p.Kind), Size: p.Size, Type: p.Type, Access: nameOf(accessNames, uint8(p.Access)),
				UsesPadding: p.UsesPadding, Misaligned: p.Misaligned, Adapted: p.Adapted, Overread: p.Overread, Optional: p.Optional, Untyped: p.Untyped,
			})
		}
	}
	return stored
}

// Spec describes the file's program, with neither source nor binaries.
func (h *Header) Spec() spec.Program {
	program := spec.Program{Name: h.Program, Digest: h.Source, Options: h.Options, Consts: h.Consts}
	for _, k := range h.Kernels {
		kernel := spec.Kernel{Name: k.Name, Group: k.Group, Unchecked: k.Unchecked, NeedsGroup: k.NeedsGroup, Rules: k.Rules}
		for _, p := range k.Params {
			kernel.Params = append(kernel.Params, spec.Param{
				Name: p.Name, Kind: spec.Kind(slices.Index(kindNames, p.Kind)), Size: p.Size, Type: p.Type, Access: spec.Access(slices.Index(accessNames, p.Access)),
				UsesPadding: p.UsesPadding, Misaligned: p.Misaligned, Adapted: p.Adapted, Overread: p.Overread, Optional: p.Optional, Untyped: p.Untyped,
			})
		}
		program.Kernels = append(program.Kernels, kernel)
	}
	return program
}

// Directives lists what the user has said about the checks of some kernels, sorted.
// That decides the builds, but need not be in the source, and so not in its identity.
func Directives(kernels []spec.Kernel) (list []string) {
	for i := range kernels {
		if d := kernels[i].Directives(); d.Unchecked || len(d.Overread) > 0 {
			list = append(list, fmt.Sprint(kernels[i].Name, " ", d.Unchecked, " ", d.Overread))
		}
	}
	slices.Sort(list)
	return list
}

// DirectivesMismatch says why f's builds do not suit some kernels of its source, or returns nil.
func (f *File) DirectivesMismatch(kernels []spec.Kernel) error {
	if f.IsOlder() || slices.Equal(Directives(f.Spec().Kernels), Directives(kernels)) {
		return nil
	}
	return errors.New("stale: built under other unchecked or overread directives")
}
