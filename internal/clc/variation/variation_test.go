package variation

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// These answers are part of the snapshots that stored binaries were built from, even where
// they are wrong: read_pipe is a built-in function, and local is not.
func TestIsLibraryFunctionNeverChanges(t *testing.T) {
	for word := range strings.FieldsSeq(`step barrier half_width my_sub_group local asm __asm`) {
		assert.True(t, IsLibraryFunction(word), word)
	}
	for word := range strings.FieldsSeq(`blur global read_pipe get_fence ATOMIC_VAR_INIT`) {
		assert.False(t, IsLibraryFunction(word), word)
	}
}
