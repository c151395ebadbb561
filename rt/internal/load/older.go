package load

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// A file of version 1 or 2 holds the user's own text, with no checks and no facts. It serves
// the launches that are proved by facts from elsewhere.

const whyOlder = "an earlier clbindgen made its binary, which has no checks; compile it again"

// analyseOlder returns what is known about the code in an older file, or why not to use that.
func (l *loader) analyseOlder(f *binfile.File) (analysis, error) {
	facts, err := l.factsForAnyDevice()
	switch {
	case !l.canRead():
		return analysis{facts: facts, whyUnchecked: whyOlder}, err
	case facts != nil:
	case isSPIRV(f):
		return analysis{}, errors.New(whyOlder + ", as it was not made with this device's macros")
	default:
		if err := l.readOnce(); isRefusal(err) {
			return analysis{whyUnchecked: err.Error()}, nil
		} else if err != nil {
			return analysis{}, err
		}
		facts = l.source.Facts()
	}
	if facts.HasState || l.isLinked() {
		return analysis{}, errors.New(whyOlder + ", as a program with variables or linked objects can have only one build")
	}
	return analysis{facts: facts}, nil
}

// factsForAnyDevice returns the program's facts if they hold whatever a device's macros are,
// and otherwise nil.
func (l *loader) factsForAnyDevice() (facts *reading.Facts, err error) {
	s := l.input.Spec
	if s.Reader != nil && HasSource(s) {
		return l.text.FactsForAnyDevice(s.Reader), nil
	}
	i := slices.IndexFunc(s.Facts, func(f spec.Facts) bool { return slices.Equal(f.Options, l.input.Identity.Options) })
	if i >= 0 {
		err = json.Unmarshal([]byte(s.Facts[i].JSON), &facts)
	}
	return facts, err
}
