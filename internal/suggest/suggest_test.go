package suggest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clbindgen/clbindgen/internal/suggest"
)

func TestHint(t *testing.T) {
	choices := []string{"global", "group", "require", "n", "skip", "skim"}
	for word, want := range map[string]string{
		"globl": "global", "gruop": "group", "requires": "require", "GROUP": "group", "skit": "skip",
		"group": "", "m": "", "local_size": "", "": "", strings.Repeat("a", 1<<20): "",
	} {
		if want != "" {
			want = "; did you mean " + want + "?"
		}
		assert.Equal(t, want, suggest.Hint(word, choices), "%.20s", word)
	}
}
