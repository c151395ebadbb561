package inspect

import (
	"errors"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/analysis"
)

// inferred is the work size that -infer proves.
type inferred struct {
	Pos        string   `json:"pos"`
	Size       []string `json:"size"`
	Requires   []string `json:"requires,omitempty"`
	MaxID      []uint64 `json:"max_id"`
	MaxGroupID uint64   `json:"max_group_id,omitempty"`
	Strided    bool     `json:"strided,omitempty"`
}

// describeInference returns what -infer proves about a kernel that has no guard without
// it, or else why there is no proof.
func describeInference(p *analysis.Program, k *clc.Kernel, infer bool) (*inferred, *cause) {
	if p.Guard(k) != nil || k.Err != nil {
		return nil, nil
	}
	found, err := p.Infer(k)
	if err != nil {
		why := &clc.Error{Pos: k.Pos, Msg: err.Error()}
		errors.As(err, &why)
		return nil, &cause{why.Pos.String(), why.Msg}
	}
	if !infer {
		return nil, &cause{found.Pos.String(), "only -infer proves a work size from this guard"}
	}
	return &inferred{found.Pos.String(), found.Size, found.Requires, found.MaxID[:len(found.Size)], found.MaxGroupID, found.Strided}, nil
}
