package gen

import (
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/internal/gopkg"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// program adds the exported variable for p, and those that hold its binaries.
func (f *file) program(p *program, record gopkg.Program) error {
	doc := p.goName + " is the OpenCL program " + oneLine(p.title())
	for i, s := range record.Sources {
		if i == 0 {
			doc += ", from"
		} else {
			doc += ","
		}
		doc += " " + oneLine(path.Base(s.Path))
	}
	f.add(doc+".\nIt is built for a device when one of its kernels is first launched there.",
		jen.Var().Id(p.goName).Op("=").Add(f.rt("Embed")).Call(jen.Id(p.specVar)))
	for i, name := range p.Binaries {
		if !fs.ValidPath(name) || strings.ContainsAny(name, "\"'`*?<>|:\\") {
			return fmt.Errorf("cannot embed %s: it must be inside the package's folder, with none of \"'`*?<>|:\\ in its name", name)
		}
		f.imports["_"] = "embed"
		f.code.Line()
		f.code.Id("//go:embed " + strconv.Quote(strings.ReplaceAll(name, "[", "[[]")))
		f.code.Var().Id(p.binaryVars[i]).String()
	}
	return nil
}

var accessNames = [...]string{spec.ReadOnly: "ReadOnly", spec.WriteOnly: "WriteOnly"}

// appendSpec writes the program's data. That is most of a file, and regular
// enough to write as gofmt would, in a fraction of the time that gofmt takes.
func (f *file) appendSpec(b []byte, p *program) []byte {
	pkg := f.qualify(specPath, "")
	b = fmt.Appendf(b, "\nvar %s = %sProgram{\n\tName: %q,\n", p.specVar, pkg, p.spec.Name)
	block := func(field, typ string, n int, element func(i int)) {
		if n > 0 {
			b = fmt.Appendf(b, "\t%s: []%s{\n", field, typ)
			for i := range n {
				b = append(b, "\t\t"...)
				element(i)
				b = append(b, ",\n"...)
			}
			b = append(b, "\t},\n"...)
		}
	}
	block("Options", "string", len(p.spec.Options), func(i int) { b = strconv.AppendQuote(b, p.spec.Options[i]) })
	block("Binaries", "string", len(p.binaryVars), func(i int) { b = append(b, p.binaryVars[i]...) })
	block("Kernels", pkg+"Kernel", len(p.spec.Kernels), func(i int) { b = appendKernel(b, pkg, p.spec.Kernels[i]) })
	block("Lines", pkg+"Lines", len(p.spec.Lines), func(i int) {
		run := p.spec.Lines[i]
		if b = fmt.Appendf(b, "{Start: %d", run.Start); run.File != "" {
			b = fmt.Appendf(b, ", File: %q, Line: %d", run.File, run.Line)
		}
		if run.Check != "" {
			b = fmt.Appendf(b, ", Check: %q", run.Check)
		}
		b = append(b, '}')
	})
	if p.spec.Digest != "" {
		return fmt.Appendf(b, "\n\tDigest: %q,\n}\n", p.spec.Digest)
	}
	return append(appendText(append(b, "\n\tSource: "...), p.spec.Source), ",\n}\n"...)
}

func appendKernel(b []byte, pkg string, k spec.Kernel) []byte {
	if b = fmt.Appendf(b, "{Name: %q", k.Name); k.Dims != 0 {
		b = fmt.Appendf(b, ", Dims: %d", k.Dims)
	}
	if k.MaxID != [3]uint64{} {
		b = fmt.Appendf(b, ", MaxID: [3]uint64{%#x, %#x, %#x}", k.MaxID[0], k.MaxID[1], k.MaxID[2])
	}
	if k.Group != [3]int{} {
		b = fmt.Appendf(b, ", Group: [3]int{%d, %d, %d}", k.Group[0], k.Group[1], k.Group[2])
	}
	if len(k.Params) == 0 {
		return append(b, '}')
	}
	b = fmt.Appendf(b, ", Params: []%sParam{\n", pkg)
	for _, p := range k.Params {
		if b = fmt.Appendf(b, "\t\t\t{Name: %q, Kind: %s%s", p.Name, pkg, kindNames[p.Kind]); p.Size != 0 {
			b = fmt.Appendf(b, ", Size: %d", p.Size)
		}
		if p.Access != spec.ReadWrite {
			b = fmt.Appendf(b, ", Access: %s%s", pkg, accessNames[p.Access])
		}
		if p.UsesPadding {
			b = append(b, ", UsesPadding: true"...)
		}
		b = append(b, "},\n"...)
	}
	return append(b, "\t\t}}"...)
}

// maxPieces keeps a concatenation well within what Go's tools nest and fold.
const maxPieces = 2000

// appendText writes text as a string constant: raw, so that it reads as it was
// written, but for the pieces that a raw string cannot hold safely.
func appendText(b []byte, text string) []byte {
	if text == "" {
		return append(b, `""`...)
	}
	for pieces := 0; text != ""; pieces++ {
		if pieces > 0 {
			b = append(b, " + "...)
		}
		n := rawPrefix(text)
		switch {
		case pieces == maxPieces:
			return strconv.AppendQuote(b, text)
		case n > 0:
			b = append(append(append(b, '`'), text[:n]...), '`')
		default:
			for n < len(text) && awkward(text[n:]) > 0 {
				n += awkward(text[n:])
			}
			b = strconv.AppendQuote(b, text[:n])
		}
		text = text[n:]
	}
	return b
}

// rawPrefix returns how much of text can go in a raw string.
func rawPrefix(text string) int {
	for i := 0; i < len(text); {
		if c := text[i]; ' ' <= c && c <= '~' && c != '`' {
			i++
			continue
		}
		if awkward(text[i:]) > 0 {
			return i
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		i += size
	}
	return len(text)
}

// awkward returns the length of the character that starts text, if it must be quoted.
func awkward(text string) int {
	r, size := utf8.DecodeRuneInString(text)
	// go generate goes by lines, and would run one from inside a string.
	if r == '`' || r == utf8.RuneError && size == 1 || hidden(r) || strings.HasPrefix(text, "\n//go:") {
		return size
	}
	return 0
}
