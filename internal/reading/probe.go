package reading

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// answerRoom is the bytes that the text of one macro may have, on average.
const answerRoom = 256

// RunProbe builds a source with the program's flags, and runs one work-item of a kernel.
// That takes one buffer, which is then read into output.
type RunProbe func(source, kernel string, output []byte) error

// AskDevice implements [Input.AskDevice]. It runs a kernel that writes a line "NAME=TEXT"
// for each of the macros that the device's compiler defines.
func (run RunProbe) AskDevice(wantsText map[string]bool) (map[string]string, error) {
	var source strings.Builder
	source.WriteString("#define clbindgen_quote(text) #text\n#define clbindgen_text(macro) clbindgen_quote(macro)\n")
	source.WriteString("__constant char clbindgen_answer[] = \"\"\n")
	size := 1
	for _, name := range slices.Sorted(maps.Keys(wantsText)) {
		text := ""
		if wantsText[name] {
			text = "clbindgen_text(" + name + ")"
		}
		fmt.Fprintf(&source, "#ifdef %s\n\"%[1]s=\" %s \"\\n\"\n#endif\n", name, text)
		size += len(name) + answerRoom
	}
	fmt.Fprintf(&source, `;
__kernel void clbindgen_macros(__global char *out) {
    for (int i = 0; i < sizeof(clbindgen_answer) && i < %d; i++) out[i] = clbindgen_answer[i];
}`, size)

	output := make([]byte, size)
	if err := run(source.String(), "clbindgen_macros", output); err != nil {
		return nil, err
	}
	output, _, isWhole := bytes.Cut(output, []byte{0})
	if !isWhole {
		return nil, errors.New("they are too long")
	}
	answer := map[string]string{}
	for line := range strings.Lines(string(output)) {
		name, text, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		answer[name] = text
	}
	return answer, nil
}
