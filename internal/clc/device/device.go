// Package device reads a program as one device does. It preprocesses the text with that
// device's macros, analyses what is left, and writes the builds from the same tokens. So the
// analyses and the code that runs cannot disagree.
package device

import (
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/rewrite"
	"github.com/clbindgen/clbindgen/internal/clc/rewrite/instrument"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// source implements [reading.Source].
type source struct {
	input        reading.Input
	parser       *clc.Parser
	instrumenter *rewrite.Instrumenter
	facts        reading.Facts
}

// Read is the [reading.Reader]. A problem in the text is a [*reading.Gap].
func Read(in reading.Input) (reading.Source, error) {
	s := &source{input: in}
	forDevice, err := s.preprocess(in.Text, in.AskDevice)
	if err != nil {
		return nil, err
	}
	// Read again without macros and conditionals, it leaves the analyses no doubt about
	// what another device would see.
	u, err := s.preprocess(instrument.Expanded(forDevice), nil)
	if err != nil {
		return nil, err
	}
	var failure *lex.Error
	if s.parser, failure = clc.ReadDeclarations(u); failure != nil {
		return nil, s.gapAt(u.Set, failure)
	}
	s.instrumenter = &rewrite.Instrumenter{Parser: s.parser, HasGenericPointers: forDevice.HasGenericPointers(), Place: in.Place}
	s.analyse()
	return s, nil
}

func (s *source) preprocess(text string, ask cpp.AskDevice) (u *cpp.Unit, err error) {
	options := slices.DeleteFunc(slices.Clone(s.input.Flags), func(flag string) bool { return !strings.HasPrefix(flag, "-cl-") })
	set := lex.NewSet()
	if failure := lex.Try(func() { u, err = cpp.PreprocessForDevice(set, options, text, ask) }); failure != nil {
		return nil, s.gapAt(set, failure)
	}
	return u, err
}

func (s *source) gapAt(set *lex.Set, failure *lex.Error) error {
	_, line, _ := set.Position(failure.Pos)
	return &reading.Gap{Place: s.input.Place(line), Reason: failure.Msg}
}
