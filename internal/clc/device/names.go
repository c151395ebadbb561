package device

import (
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// keywords also holds the built-in types that are no vectors or images, and the macros that only
// the compiler of the built text can expand.
var keywords = strings.Fields(`
auto break case const continue default do else enum extern for goto if inline register restrict
return signed sizeof static struct switch typedef union unsigned void volatile while
global local constant private generic kernel read_only write_only read_write pipe true false
bool char uchar short ushort int uint long ulong half float double vec_step offsetof typeof asm
size_t ptrdiff_t intptr_t uintptr_t sampler_t event_t queue_t clk_event_t ndrange_t reserve_id_t
cl_mem_fence_flags memory_order memory_scope __attribute __typeof __alignof __asm
ATOMIC_VAR_INIT __DATE__ __TIME__ __TIMESTAMP__ __FILE_NAME__ __BASE_FILE__`)

// languageNames returns the function for [cpp.Device.IsLanguage].
func languageNames() func(name string) bool {
	types := new(syntax.Types)
	return func(name string) bool {
		_, lanes := lex.SplitVector(name)
		isImage := strings.HasPrefix(name, "image") && strings.HasSuffix(name, "_t")
		return lanes > 0 || isImage || slices.Contains(keywords, lex.CanonicalKeyword(name)) ||
			builtin.Lookup(name) != nil || builtin.Classify(name) != builtin.Unknown || types.PredefinedType(name) != nil
	}
}
