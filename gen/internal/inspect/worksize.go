package inspect

import (
	"errors"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/analysis"
)

// workSize holds the keys about a kernel's work size. At most one is set.
type workSize struct {
	Guard    []bound   `json:"guard"`
	Inferred *inferred `json:"inferred,omitempty"`
	NoProof  *cause    `json:"no_proof,omitempty"`
}

// bound is a parameter that is the work size in one dimension.
type bound struct {
	Param string `json:"param"`
	MaxID uint64 `json:"max_id"`
}

// inferred is any other proved work size.
type inferred struct {
	Pos        string   `json:"pos"`
	Size       []string `json:"size"`
	Requires   []string `json:"requires,omitempty"`
	MaxID      []uint64 `json:"max_id"`
	MaxGroupID uint64   `json:"max_group_id,omitempty"`
	Strided    bool     `json:"strided,omitempty"`
}

func describeWorkSize(p *analysis.Program, k *clc.Kernel) workSize {
	proof, err := p.Guard(k)
	if err != nil {
		why := &clc.Error{Pos: k.Pos, Msg: err.Error()}
		errors.As(err, &why)
		return workSize{NoProof: &cause{why.Pos.String(), why.Msg}}
	}
	var maxID [3]uint64 // Zeros say that the size is never rounded up.
	if proof.Idle {
		maxID = proof.MaxID
	}
	if proof.IsDirect() {
		var bounds []bound
		for dim, size := range proof.Size {
			bounds = append(bounds, bound{size.Info().Text, maxID[dim]})
		}
		return workSize{Guard: bounds}
	}
	out := &inferred{
		Pos:   p.Parser.Position(proof.Pos).String(),
		MaxID: maxID[:len(proof.Size)], MaxGroupID: proof.MaxGroupID, Strided: proof.Strided,
	}
	for _, size := range proof.Size {
		out.Size = append(out.Size, size.Info().Text)
	}
	for _, r := range proof.Requires {
		out.Requires = append(out.Requires, r.String())
	}
	return workSize{Inferred: out}
}
