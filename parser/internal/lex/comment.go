package lex

import (
	"slices"
	"sort"
	"strings"
)

type comment struct {
	from, to int32 // in File.logical
	trailing bool  // code comes before it on its line
	note     bool  // it is a note, or was meant for one
}

// Note is a comment of the form "//clbindgen:name args".
type Note struct {
	Name, Args   string
	Pos, ArgsPos Pos
	// Trailing reports that code comes before it on its line.
	Trailing bool
}

const notePrefix = "clbindgen:"

func (f *File) addComment(at int, trailing bool) comment {
	src := f.logical[at:]
	c := comment{from: int32(at), trailing: trailing}
	if len(f.comments) == maxComments {
		Fail(f.base+Pos(at), "the file has more than the limit of %d comments", maxComments)
	}
	if src[1] == '*' {
		n := strings.Index(src[2:], "*/")
		if n < 0 {
			Fail(f.base+Pos(at), "comment is never closed")
		}
		c.to = int32(at + n + 4)
	} else {
		line, _, _ := strings.Cut(src[2:], "\n")
		c.to = int32(at + 2 + len(line))
	}
	c.note = noteStart(f.logical[c.from:c.to]) >= 0
	f.comments = append(f.comments, c)
	return c
}

// noteStart returns where notePrefix, in any case, starts a line of a comment, or -1.
// A note that is itself commented out does not count.
func noteStart(text string) int {
	if strings.HasPrefix(text, "//"+notePrefix) {
		return 2
	}
	at, margin := 2, " \t*!"
	if text[1] == '/' {
		if margin = " \t"; strings.HasPrefix(text, "///") || strings.HasPrefix(text, "//!") {
			at++
		}
	}
	for line := range strings.Lines(text[at:]) {
		// Formatters put a space after the slashes. Prose has one after the colon.
		rest, n := strings.TrimLeft(line, margin), len(notePrefix)
		if len(rest) > n && rest[n-1] == ':' && strings.EqualFold(rest[:n], notePrefix) && wordByte[rest[n]] {
			return at + len(line) - len(rest)
		}
		at += len(line)
	}
	return -1
}

// commentAfter returns the index of the first comment that starts at or after pos.
func (f *File) commentAfter(pos Pos) int {
	return sort.Search(len(f.comments), func(i int) bool { return f.base+Pos(f.comments[i].from) >= pos })
}

// Notes returns the notes between token i and the one before it.
func (f *File) Notes(i int) []Note {
	first := 0
	if i > 0 {
		first = f.commentAfter(f.Tokens[i-1].Pos)
	}
	var notes []Note
	for _, c := range f.comments[first:f.commentAfter(f.Tokens[i].Pos)] {
		if !c.note {
			continue
		}
		text := f.logical[c.from:c.to]
		start := noteStart(text)
		name, ok := strings.CutPrefix(text[start:], notePrefix)
		if !ok || strings.TrimRight(text[:start], " \t") != "//" {
			Fail(f.base+Pos(int(c.from)+start), "a directive is a comment of its own that starts with //%s", notePrefix)
		}
		args := ""
		if n := strings.IndexAny(name, " \t"); n >= 0 {
			name, args = name[:n], strings.TrimLeft(name[n:], " \t")
		}
		notes = append(notes, Note{
			Name: CleanText(name), Args: CleanText(strings.TrimSpace(args)),
			Pos: f.base + Pos(c.from), ArgsPos: f.base + Pos(int(c.to)-len(args)), Trailing: c.trailing,
		})
	}
	return notes
}

// DocAbove returns the text of the comments that lead up to pos with no blank line.
func (s *Set) DocAbove(pos Pos) string {
	f := s.File(pos)
	doc, ok := f.docs[pos]
	if ok {
		return doc
	}
	var parts []string
	at := int32(pos - f.base)
	for i := f.commentAfter(pos) - 1; i >= 0; i-- {
		c := f.comments[i]
		gap := f.logical[c.to:at]
		if c.trailing || strings.TrimSpace(gap) != "" || strings.Count(gap, "\n") > 1 {
			break
		}
		if at = c.from; !c.note {
			parts = append(parts, commentText(f.logical[c.from:c.to]))
		}
	}
	slices.Reverse(parts)
	return f.keepDoc(pos, strings.Join(parts, "\n"))
}

// DocAfter returns the text of the comment that follows a token on its line,
// past at most a comma.
func (s *Set) DocAfter(t Token) string {
	f := s.File(t.Pos)
	i := f.commentAfter(t.Pos)
	if i == len(f.comments) || f.comments[i].note {
		return ""
	}
	c := f.comments[i]
	gap, ok := strings.CutPrefix(f.logical[t.Pos-f.base:c.from], s.names[t.Sym])
	if !ok || strings.TrimLeft(gap, " \t,") != "" {
		return ""
	}
	key := f.base + Pos(c.from)
	if doc, ok := f.docs[key]; ok {
		return doc
	}
	return f.keepDoc(key, commentText(f.logical[c.from:c.to]))
}

// keepDoc remembers a comment, which one macro can give to many declarations.
func (f *File) keepDoc(pos Pos, doc string) string {
	if f.docs == nil {
		f.docs = map[Pos]string{}
	}
	doc = strings.Trim(CleanText(doc), "\n")
	f.docs[pos] = doc
	return doc
}

// commentText strips a comment of its markers, margin of stars, rules and indent.
func commentText(text string) string {
	if text[1] == '/' {
		text = strings.TrimPrefix(strings.TrimPrefix(strings.TrimLeft(text, "/"), "!"), "<")
		return dropRule(strings.TrimPrefix(text, " "))
	}
	text = strings.TrimPrefix(strings.TrimPrefix(strings.Trim(text[2:len(text)-2], "*"), "!"), "<")
	var out strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		line = strings.TrimLeft(line, " \t")
		if bare := strings.TrimLeft(line, "*"); bare == "" || bare[0] == ' ' || bare[0] == '\t' {
			line = strings.TrimPrefix(bare, " ")
		}
		out.WriteString(dropRule(line))
		out.WriteByte('\n')
	}
	return strings.Trim(out.String(), "\n")
}

func dropRule(line string) string {
	if strings.Trim(line, "-=*/_#~ \t") == "" {
		return ""
	}
	return strings.TrimRight(line, " \t")
}

// CleanText returns text as valid UTF-8 with no byte-order mark.
func CleanText(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "\ufeff", "")
}
