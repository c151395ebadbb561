package emit

import (
	"fmt"
	"strings"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc"
)

// needsDoc returns a sentence such as "It needs len(a) >= n.", or "" if no buffer has a
// need that is simple to state.
func (l *launcher) needsDoc() string {
	found := l.program.Analysis.Accesses(l.Kernel.Kernel)
	accesses, unbounded := found.Kernel, found.Unbounded
	if accesses == nil || l.spec.Unchecked {
		return ""
	}
	// Some of the accesses through a pointer that is not bounded may be missing.
	elementSizes := make([]int, len(l.Params))
	for i, param := range l.Params {
		if unbounded[i] == nil {
			elementSizes[i] = param.Type.Size
		}
	}
	needs := accesses.Needs(elementSizes, l.inputName)
	var conditions []string
	for i, name := range l.paramNames {
		if need, ok := needs[i]; ok && l.Params[i].Space == clc.Local {
			conditions = append(conditions, name+" >= "+need)
		} else if ok {
			conditions = append(conditions, "len("+name+") >= "+need)
		}
	}
	if len(conditions) == 0 {
		return ""
	}
	text := "It needs " + conditions[0]
	if len(l.program.Spec.Tunables) > 0 {
		text = "Untuned, it needs " + conditions[0]
	}
	for i, condition := range conditions[1:] {
		joint := ", "
		if i == len(conditions)-2 {
			joint = " and "
		}
		if lastLine := text[strings.LastIndexByte(text, '\n')+1:]; len(lastLine+joint+condition) > lineWidth {
			joint = strings.TrimRight(joint, " ") + "\n"
		}
		text += joint + condition
	}
	return text + "."
}

// inputName returns what the documentation calls a number of the launch, or "".
func (l *launcher) inputName(input bounds.Node) string {
	switch input.Op {
	case bounds.Argument:
		if clc.IsInteger(l.Params[input.Param].Type.Kind) {
			return l.paramNames[input.Param]
		}
	case bounds.GlobalSize:
		return fmt.Sprintf("get_global_size(%d)", input.N)
	case bounds.GroupSize:
		return fmt.Sprintf("get_local_size(%d)", input.N)
	}
	return ""
}
