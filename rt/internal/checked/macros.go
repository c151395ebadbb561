package checked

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

// askDevice implements instrumented.Input.AskDevice. It runs a kernel that writes a line
// "NAME=TEXT" for each of the macros that the device's compiler defines.
func (p *program) askDevice(wantsText map[string]bool) (_ map[string]string, err error) {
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
	if err := p.runProbe(source.String(), output); err != nil {
		return nil, fmt.Errorf("the device cannot be asked for its macros: %s", p.because(err))
	}
	output, _, isWhole := bytes.Cut(output, []byte{0})
	if !isWhole {
		return nil, errors.New("the device's macros are too long")
	}
	answer := map[string]string{}
	for line := range strings.Lines(string(output)) {
		name, text, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		answer[name] = text
	}
	return answer, nil
}

func (p *program) runProbe(source string, output []byte) (err error) {
	probe, err := p.plain.Derive(source)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, probe.Release()) }()
	return p.plain.Device().RunOnce(probe.Handle, "clbindgen_macros", nil, output)
}
