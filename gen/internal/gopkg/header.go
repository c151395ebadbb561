package gopkg

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// The header of a generated file is lines that start with headerPrefix. Readers
// ignore the kinds of line that they do not know.
//
//	//clbindgen:format VERSION
//	//clbindgen:program "NAME" "OPTION"...
//	//clbindgen:source "PATH" DIGEST
//	//clbindgen:external "BASE NAME" DIGEST
//	//clbindgen:include "BASE NAME" DIGEST
//	//clbindgen:uses GONAME FINGERPRINT "FILE" COMMENTS@LINES:COLUMN
//
// LINES is the distance from the previous use in the same file, so that a line
// added to that file changes one use and not all. It is left out, along with the
// @ and the column, for a macro from the command line and in some files of format 1.
const headerPrefix = "//clbindgen:"

// Header returns the start of the file, up to its package clause.
func (g *Generated) Header() string {
	var b strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&b, headerPrefix+format+"\n", args...) }
	b.WriteString(banner + "\n\n")
	line("format %d", Format)
	for _, p := range g.Programs {
		words := []string{strconv.Quote(p.Name)}
		for _, option := range p.Options {
			words = append(words, strconv.Quote(option))
		}
		line("program %s", strings.Join(words, " "))
		for _, s := range p.Sources {
			kind := "source"
			if s.External {
				kind = "external"
			}
			line("%s %q %s", kind, s.Path, s.Digest)
		}
	}
	for _, include := range g.Includes {
		line("include %q %s", include.Name, include.Digest)
	}
	lastLine := map[string]int{}
	for _, name := range g.usesInSourceOrder() {
		use, place := g.Uses[name], ""
		if use.Line > 0 {
			place = fmt.Sprintf("@%+d:%d", use.Line-lastLine[use.File], use.Col)
			lastLine[use.File] = use.Line
		}
		line("uses %s %s %q %s%s", name, use.Fingerprint, use.File, use.Comments, place)
	}
	fmt.Fprintf(&b, "\npackage %s\n", g.Package)
	return b.String()
}

func (g *Generated) usesInSourceOrder() []string {
	return slices.SortedFunc(maps.Keys(g.Uses), func(x, y string) int {
		u, v := g.Uses[x], g.Uses[y]
		return cmp.Or(cmp.Compare(u.File, v.File), cmp.Compare(u.Line, v.Line), cmp.Compare(x, y))
	})
}

// A headerReader fills in a Generated from the lines of its header.
type headerReader struct {
	file     *Generated
	lastLine map[string]int // of the previous use, by file
}

// read takes one line, without its headerPrefix. It passes over a damaged one.
func (h *headerReader) read(line string) error {
	words, err := splitWords(line)
	if err != nil || len(words) < 2 {
		return nil
	}
	g, kind, args := h.file, words[0], words[1:]
	switch {
	case kind == "format":
		format, err := strconv.Atoi(args[0])
		if err != nil || format > Format {
			return fmt.Errorf("written in format %s by a newer clbindgen, and this one writes format %d; upgrade clbindgen", args[0], Format)
		}
		g.OldFormat = format < Format
	case kind == "program":
		g.Programs = append(g.Programs, Program{Name: args[0], Options: args[1:]})
	case (kind == "source" || kind == "external") && len(args) == 2 && len(g.Programs) > 0:
		p := &g.Programs[len(g.Programs)-1]
		p.Sources = append(p.Sources, Source{Path: args[0], External: kind == "external", Digest: args[1]})
	case kind == "include" && len(args) == 2:
		g.Includes = append(g.Includes, Include{Name: args[0], Digest: args[1]})
	case kind == "uses" && len(args) == 4:
		comments, place, _ := strings.Cut(args[3], "@")
		use := Use{Fingerprint: args[1], File: args[2], Comments: comments}
		var distance, col int
		if _, err := fmt.Sscanf(place, "%d:%d", &distance, &col); err == nil {
			h.lastLine[use.File] += distance
			use.Line, use.Col = h.lastLine[use.File], col
		}
		g.Uses[args[0]] = use
	}
	return nil
}
