package bind

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/origin"
	"github.com/clbindgen/clbindgen/internal/suggest"
)

// A FileDirective is a line of a file of directives, such as
//
//	reduce_*, scan: require len(tmp) >= get_local_size(0)
type FileDirective struct {
	clc.Directive
	// kernels selects the kernels, with a rule for each pattern.
	kernels *Rules
	// start is where the patterns are.
	start clc.Pos
}

// maxFileDirectives limits the patterns in a file, since each is tried on every kernel.
const maxFileDirectives = 10000

// fileLine matches a line: patterns, which may each start with "FILE:", a directive's name
// and its arguments.
var fileLine = regexp.MustCompile(`^\s*((?:[^\s:,]+:)?[^\s:,]+(?:\s*,\s*(?:[^\s:,]+:)?[^\s:,]+)*)\s*:\s*(\w+)(?:\s+(.*?))?\s*$`)

// ParseDirectives reads a file of directives. It reports all the faults that it finds, joined.
func ParseDirectives(name, text string) ([]FileDirective, error) {
	if strings.Contains(text, "\x00") {
		return nil, &clc.Error{Pos: clc.Pos{File: name}, Msg: "the file is UTF-16 or is not text; save it as UTF-8"}
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))
	var directives []FileDirective
	var faults Faults
	number, patterns := 0, 0
	for line := range strings.Lines(text) {
		number++
		if origin.IsBlankOrComment(line) {
			continue
		}
		d, ok := parseFileLine(clc.Pos{File: name, Line: number, Col: 1}, line, &faults)
		if !ok {
			continue
		}
		if patterns += len(d.kernels.rules); patterns > maxFileDirectives {
			faults.At(d.start, "the file has more than the limit of %d patterns", maxFileDirectives)
			break
		}
		directives = append(directives, d)
	}
	return directives, errors.Join(faults...)
}

// parseFileLine reads a line that starts at pos. If that fails, it adds to faults.
func parseFileLine(pos clc.Pos, line string, faults *Faults) (d FileDirective, ok bool) {
	match := fileLine.FindStringSubmatchIndex(line)
	if match == nil {
		faults.At(pos, "want KERNEL: DIRECTIVE, as in \"blur_*: global w, h\"")
		return d, false
	}
	group := func(n int) (string, clc.Pos) {
		from, to := match[2*n], match[2*n+1]
		if from < 0 {
			from, to = match[2*n-1], match[2*n-1]
		}
		return strings.ToValidUTF8(line[from:to], "?"), clc.Pos{File: pos.File, Line: pos.Line, Col: from + 1}
	}
	patterns, start := group(1)
	d.start, d.kernels = start, newRules("", "kernel", strings.Fields(strings.ReplaceAll(patterns, ",", " ")), nil)
	d.Name, d.Pos = group(2)
	d.Args, d.ArgsPos = group(3)
	for _, r := range d.kernels.rules {
		if _, err := path.Match(r.pattern, ""); err != nil {
			faults.At(start, "%s: %v", r.key, err)
			return d, false
		}
	}
	return d, lookUp(d.Directive, faults) != nil
}

// AddDirectives adds directives to the kernels that they match, in the programs' models.
// One that a kernel can have only once replaces that of the source or of an earlier line.
func AddDirectives(directives []FileDirective, inputs []Input) error {
	var faults Faults
	var names []string
	for _, in := range inputs {
		for _, k := range in.Model.Kernels {
			names = append(names, k.Name)
			k.Directives = slices.Clone(k.Directives) // The kernels of one macro share a list.
		}
	}
	for _, d := range directives {
		var kernels []*clc.Kernel
		for i := range inputs {
			for _, k := range inputs[i].Model.Kernels {
				if d.kernels.best(&inputs[i], k.Name) != nil {
					kernels = append(kernels, k)
				}
			}
		}
		for k, share := range d.shareOut(kernels, &faults) {
			if !lookUp(share, &faults).repeats {
				k.Directives = slices.DeleteFunc(k.Directives, func(old clc.Directive) bool { return old.Name == d.Name })
			}
			k.Directives = append(k.Directives, share)
		}
		for _, r := range d.kernels.rules {
			if !r.used {
				faults.At(d.start, "%s matches no kernel%s", r.key, suggest.Hint(r.pattern, names))
			}
		}
	}
	return errors.Join(faults...)
}
