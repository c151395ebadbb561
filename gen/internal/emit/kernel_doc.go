package emit

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/launchexpr"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// doc returns the text of the launch function's doc comment.
func (l *launcher) doc() string {
	return paragraphs(l.summary(l.GoName), l.Doc, l.placeDoc()+":", l.signatureDoc())
}

// placeDoc says where the kernel is defined, with no path of this machine.
func (l *launcher) placeDoc() string {
	return fmt.Sprintf("The kernel is at %s:%d", oneLine(path.Base(l.Pos.File)), l.Pos.Line)
}

// summary returns the first paragraph of the doc comment, for a function of that name.
func (l *launcher) summary(goName string) string {
	lines := []string{fmt.Sprintf("%s launches the kernel %s over %s%s.", goName, l.Name, l.sizeDoc(), l.groupDoc())}
	if l.spec.RoundUp {
		lines = append(lines, "The size is rounded up to whole groups.")
	}
	if optional := l.optionalDoc(); optional != "" {
		lines = append(lines, optional)
	}
	if untyped := l.untypedDoc(); untyped != "" {
		lines = append(lines, untyped)
	}
	for _, condition := range l.Requires {
		lines = append(lines, "It requires "+condition.Span(0).Text+".")
	}
	if needs := l.needsDoc(); needs != "" {
		lines = append(lines, needs)
	}
	if gaps := l.gapsDoc(); gaps != "" {
		lines = append(lines, gaps)
	}
	return strings.Join(lines, "\n")
}

// gapsDoc returns a sentence about the accesses that cannot be checked, or "" if there are none.
func (l *launcher) gapsDoc() string {
	const maxListed = 3
	var gaps []string
	for _, gap := range l.Gaps[:min(len(l.Gaps), maxListed)] {
		gaps = append(gaps, fmt.Sprintf("at %s:%d, %s", path.Base(gap.File), gap.Line, gap.Reason))
	}
	if len(gaps) == 0 {
		return ""
	}
	if len(l.Gaps) > maxListed {
		gaps = append(gaps, fmt.Sprintf("and %d more", len(l.Gaps)-maxListed))
	}
	return wrap("It is not fully checked: " + strings.Join(gaps, "; ") + ".")
}

// optionalDoc returns a sentence about the buffers that may be nil, or "" if there are none.
func (l *launcher) optionalDoc() string {
	return l.paramsDoc("It takes nil for %s, which the kernel sees as NULL.", func(p spec.Param) bool { return p.Optional })
}

// untypedDoc is like optionalDoc, for the buffers that may have any element type.
func (l *launcher) untypedDoc() string {
	return l.paramsDoc("It takes any buffer for %s; a length counts the kernel's own elements.", func(p spec.Param) bool { return p.Untyped })
}

// paramsDoc returns a sentence with the names of some parameters in it, or "" if there are none.
func (l *launcher) paramsDoc(format string, isWanted func(spec.Param) bool) string {
	var names []string
	for i, param := range l.spec.Params {
		if isWanted(param) {
			names = append(names, l.paramNames[i])
		}
	}
	if len(names) == 0 {
		return ""
	}
	return wrap(fmt.Sprintf(format, joinWithAnd(names)))
}

// sizeDoc describes the work size.
func (l *launcher) sizeDoc() string {
	if l.spec.Dims == 0 {
		if l.dims > 1 {
			return fmt.Sprintf("the %d-D size that q gives", l.dims)
		}
		return "the size that q gives"
	}
	sizes := make([]string, l.spec.Dims)
	for i := range sizes {
		text, isBinary := l.sizeText(i)
		if isBinary && len(sizes) > 1 {
			text = "(" + text + ")"
		}
		sizes[i] = text
	}
	if l.spec.Strided {
		return "a size that the runtime picks for its\nloop of " + sizes[0] + " iterations"
	}
	return strings.Join(sizes, " × ") + " work-items"
}

// sizeText returns the size in one dimension, and whether that is a binary operation.
func (l *launcher) sizeText(dim int) (text string, isBinary bool) {
	if l.Global != nil {
		return l.Global.Span(dim).Text, l.Global.IsBinary(dim)
	}
	size := l.Guard.Size[dim]
	if arg, ok := size.(*launchexpr.Arg); ok && len(arg.Fields) == 0 {
		return l.paramNames[arg.Param], false
	}
	_, isBinary = size.(*launchexpr.Binary)
	return size.Info().Text, isBinary
}

func (l *launcher) groupDoc() string {
	var sizes []string
	for i, n := range l.spec.Group {
		switch tuned := l.spec.TunedGroup; {
		case i < len(tuned) && strings.Contains(tuned[i].Postfix, " "):
			sizes = append(sizes, "("+tuned[i].Text+")")
		case i < len(tuned):
			sizes = append(sizes, tuned[i].Text)
		case n != 0:
			sizes = append(sizes, strconv.Itoa(n))
		}
	}
	if len(sizes) == 0 {
		return ""
	}
	return ",\nin groups of " + strings.Join(sizes, " × ")
}

// signatureDoc returns the kernel's signature as a code block. A long one gets a
// line for each parameter.
func (l *launcher) signatureDoc() string {
	if len(l.Signature) <= lineWidth {
		return "\t" + l.Signature
	}
	open := " " + l.Name + "("
	signature := strings.Replace(l.Signature, " "+l.Name+" (", open, 1)
	head, params, found := strings.Cut(signature, open)
	if !found {
		return "\t" + signature
	}
	return "\t" + head + open + "\n\t\t" + strings.ReplaceAll(params, ", ", ",\n\t\t")
}
