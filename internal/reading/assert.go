package reading

import (
	"slices"
	"strings"
)

// WrongAssumption names the only kernel of a text from [Assert], if an assumption is wrong. An
// #error would do too, but some drivers count errors on the application's stderr.
const WrongAssumption = "clbindgen_wrong_assumption"

// endOfAssertions is what [Assert] puts right before the text.
const endOfAssertions = "#ifdef clbindgen_must_ask\n__kernel void " + WrongAssumption + "(__global char *out) {}\n#else\n"

// Assert returns a text that a compiler builds only if it would give each question its Expected
// answer. Any other compiler skips the text, and builds the kernel [WrongAssumption].
func Assert(questions []Question, text string) string {
	if len(questions) == 0 {
		return text
	}
	var failures []string
	for _, q := range questions {
		if q.Expected == Yes {
			failures = append(failures, "!"+q.condition())
		} else {
			failures = append(failures, q.condition())
		}
	}
	slices.Sort(failures)
	const perLine = 32
	var tests strings.Builder
	for some := range slices.Chunk(slices.Compact(failures), perLine) {
		tests.WriteString("\n#if " + strings.Join(some, " || ") + "\n#define clbindgen_must_ask\n#endif\n")
	}
	return tests.String() + endOfAssertions + text + "\n#endif\n"
}

// AssertedLines returns how many lines [Assert] has put above a text, which is 0 if it has none.
func AssertedLines(text string) int {
	if !strings.HasPrefix(text, "\n#if ") {
		return 0
	}
	tests, _, _ := strings.Cut(text, endOfAssertions)
	return strings.Count(tests+endOfAssertions, "\n")
}
