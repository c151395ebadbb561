package instrument

import (
	_ "embed" // for the prelude
	"fmt"
	"strings"

	"github.com/clbindgen/clbindgen/internal/reading"
)

//go:embed prelude.cl
var preludeSource string

// prelude returns what the checks need, on one line so that no line of the program moves.
func (r *rewriter) prelude() string {
	var b strings.Builder
	b.WriteString("enum {")
	for i := range r.out.Objects {
		value := fmt.Sprint(i)
		if !r.checked.Has(i) {
			value = "-1"
		}
		fmt.Fprintf(&b, " clbindgen_object_%d = %s,", i, value)
	}
	b.WriteString(" clbindgen_proved = -1 }; ")
	for line := range strings.Lines(preludeSource) {
		code, _, _ := strings.Cut(line, "//")
		b.WriteString(strings.TrimSpace(code) + " ")
	}
	return b.String() + reading.PreludeEnd
}
