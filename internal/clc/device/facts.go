package device

import (
	"github.com/clbindgen/clbindgen/internal/clc/analysis/access"
	"github.com/clbindgen/clbindgen/internal/clc/analysis/dimension"
	"github.com/clbindgen/clbindgen/internal/clc/rewrite/instrument"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// Facts implements [reading.Source].
func (s *source) Facts() *reading.Facts { return &s.facts }

// analyse sets s.facts, and what the builds need.
func (s *source) analyse(hasGenericPointers bool) {
	s.survey = instrument.NewSurvey(&instrument.Program{
		Parser: s.parser, HasGenericPointers: hasGenericPointers, IsLinked: s.input.IsLinked,
		Place: s.input.Place, Directives: s.input.Directives,
	})
	s.facts.HasState = s.survey.HasState
	analyzer := &access.Analyzer{Position: s.position, Spelling: s.parser.SpellingAt, MayLeave: s.survey.MayLeave}
	synchronizers := newSynchronizers(s.parser)
	for _, surveyed := range s.survey.Kernels {
		facts := s.analyseKernel(surveyed, analyzer)
		facts.Synchronizes = synchronizers.includes(surveyed.Tree)
		s.kernels = append(s.kernels, s.chooseChecks(surveyed, &facts))
		s.facts.Kernels = append(s.facts.Kernels, facts)
	}
	s.addGuards()
}

func (s *source) analyseKernel(surveyed *instrument.Kernel, analyzer *access.Analyzer) reading.Kernel {
	tree := surveyed.Tree
	k := reading.Kernel{Name: tree.Name, Dims: dimension.Of(tree), Recursion: surveyed.Recursion, PrivateSize: surveyed.PrivateSize}
	if s.input.Directives[k.Name].Unchecked {
		return k
	}
	k.Objects, k.Gaps = surveyed.Objects, surveyed.Gaps
	analyzer.Overread = s.input.Directives[k.Name].Overread
	accesses := analyzer.Kernel(tree, surveyed.Variables)
	for i, use := range accesses.Objects {
		object := &k.Objects[i]
		object.Reads, object.Writes, object.Unprovable = use.Reads, use.Writes, use.Unbounded != nil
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
