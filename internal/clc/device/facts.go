package device

import (
	"errors"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/analysis/access"
	"github.com/clbindgen/clbindgen/internal/clc/analysis/dimension"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// Facts implements [reading.Source].
func (s *source) Facts() *reading.Facts { return &s.facts }

// analyse sets s.facts.
func (s *source) analyse() {
	analyzer := &access.Analyzer{Position: s.position, Spelling: s.parser.SpellingAt}
	synchronizers := newSynchronizers(s.parser)
	for _, f := range s.parser.KernelFunctions() {
		k := s.analyseKernel(f, analyzer)
		k.Synchronizes = synchronizers.includes(s.parser.Body(f))
		s.facts.Kernels = append(s.facts.Kernels, k)
	}
	s.addGuards()
}

func (s *source) analyseKernel(f *clc.Function, analyzer *access.Analyzer) reading.Kernel {
	tree := s.parser.Body(f)
	k := reading.Kernel{Name: tree.Name, Dims: dimension.Of(tree)}
	if s.input.Directives[k.Name].Unchecked {
		return k
	}
	survey, err := s.instrumenter.Kernel(f, nil)
	if gap := new(reading.Gap); errors.As(err, &gap) {
		k.Gaps = []reading.Gap{*gap}
		return k
	}
	k.Objects, k.Gaps, analyzer.MayLeave = survey.Objects, survey.Gaps, survey.MayLeave
	analyzer.Overread = s.input.Directives[k.Name].Overread
	accesses := analyzer.Kernel(tree, survey.Variables)
	for i, use := range accesses.Objects {
		object := &k.Objects[i]
		object.IsLocal, object.Reads, object.Writes, object.Unprovable = use.IsLocal, use.Reads, use.Writes, use.Unbounded != nil
	}
	if len(accesses.Kernel.Accesses) > 0 {
		k.Accesses = accesses.Kernel.Encode()
	}
	return k
}

// position returns the place of a token in the user's files.
func (s *source) position(index int) (file string, line int) {
	_, line, _ = s.parser.Set.Position(s.parser.TokenAt(index).Pos)
	place := s.input.Place(line)
	return place.File, place.Line
}
