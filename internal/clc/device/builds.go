package device

import (
	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/rewrite/instrument"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// Usual implements [reading.Source].
func (s *source) Usual() reading.Text {
	return reading.Text{Source: instrument.Expanded(s.parser.Unit)}
}

// General implements [reading.Source].
func (s *source) General() reading.Text { return s.Usual() }

// Kernel implements [reading.Source].
func (s *source) Kernel(name string, checked bounds.ObjectSet) reading.Text {
	k, err := s.instrumenter.Kernel(s.parser.Functions[s.parser.Set.Intern(name)], checked)
	if err != nil {
		return s.Usual()
	}
	return reading.Text{Source: k.Text, Checks: reading.Checks{Kernels: map[string]bounds.ObjectSet{name: checked}, Sites: k.Sites}}
}
