package programtext

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/reading"
)

// An older binary does not say which macros its compiler had. So its text is read under each
// combination of answers to its questions, and what all those readings agree on holds for it.

// MaxReadings is the most readings that are made of one text.
const MaxReadings = 256

// maxBytes limits the bytes of text in all those readings, which keeps their time to seconds.
const maxBytes = 32 << 20

var errTooMany = errors.New("it has too many conditions on a device's macros")

// AgreedFacts returns the facts that hold whatever a device's macros are, or why those are not
// known. It reads the text at most limit times. Past that, it starts again and takes ordinary
// names, such as DEBUG, to be no macros, as they are on nearly every compiler.
func (t *Text) AgreedFacts(read reading.Reader, limit int) (*Agreement, error) {
	limit = max(min(limit, maxBytes/len(t.Source)), 1)
	agreed, err := t.readEveryWay(read, limit, true)
	if errors.Is(err, errTooMany) && limit > 1 {
		return t.readEveryWay(read, limit, false)
	}
	return agreed, err
}

// readEveryWay goes through the tree of answers, depth first.
func (t *Text) readEveryWay(read reading.Reader, limit int, variesOrdinaryNames bool) (*Agreement, error) {
	agreed, input := newAgreement(t.kernels), t.ReaderInput()
	// differs says, for each question so far, whether its answer is other than the assumed one.
	var differs []bool
	for range limit {
		asked := 0
		input.Suppose = func(q reading.Question, assumed string) string {
			if q.Expected != "" && !variesOrdinaryNames {
				return assumed
			}
			if asked == len(differs) {
				differs = append(differs, false)
			}
			if asked++; differs[asked-1] {
				return otherAnswer(q, assumed)
			}
			return assumed
		}
		source, err := read(input)
		var gap *reading.Gap
		switch {
		case float64(limit) < math.Exp2(float64(asked)) && !slices.Contains(differs, true):
			return nil, errTooMany // Questions seldom depend on each other, so there is no hope.
		case err == nil:
			agreed.add(source.Facts())
		case !errors.As(err, &gap) || !strings.HasPrefix(gap.Reason, "#error"): // No binary comes of an #error.
			return nil, fmt.Errorf("with some device's macros it cannot be read: %w", err)
		}
		for len(differs) > 0 && differs[len(differs)-1] {
			differs = differs[:len(differs)-1]
		}
		if len(differs) == 0 {
			return agreed.finish(), nil
		}
		differs[len(differs)-1] = true
	}
	return nil, errTooMany
}

func otherAnswer(q reading.Question, assumed string) string {
	switch {
	case q.Kind == reading.Expansion:
		// The values cannot be listed. Nothing is known of this one, so nothing follows from it.
		return "(int)native_sin(1.0f)"
	case assumed == reading.Yes:
		return reading.No
	}
	return reading.Yes
}
