package lex

import (
	"slices"
	"sort"
	"strings"
)

type comment struct {
	from, to     int32 // in File.logical
	trailing     bool  // code comes before it on its line
	isAnnotation bool  // it is an annotation, possibly a malformed one
}

// addComment records the comment that starts at an offset in the logical text.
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
	c.isAnnotation = annotationStart(f.logical[c.from:c.to]) >= 0
	f.comments = append(f.comments, c)
	return c
}

// commentAfter returns the index of the first comment that starts at or after pos.
func (f *File) commentAfter(pos Pos) int {
	return sort.Search(len(f.comments), func(i int) bool { return f.base+Pos(f.comments[i].from) >= pos })
}

// DocAbove returns the text of the comments directly above pos, back to the first
// blank line.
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
		at = c.from
		if !c.isAnnotation {
			parts = append(parts, commentText(f.logical[c.from:c.to]))
		}
	}
	slices.Reverse(parts)
	return f.cacheDoc(pos, strings.Join(parts, "\n"))
}

// DocAfter returns the text of the comment that follows a token on the same line.
// Only a comma may stand between them.
func (s *Set) DocAfter(t Token) string {
	f := s.File(t.Pos)
	i := f.commentAfter(t.Pos)
	if i == len(f.comments) || f.comments[i].isAnnotation {
		return ""
	}
	c := f.comments[i]
	gap, ok := strings.CutPrefix(f.logical[t.Pos-f.base:c.from], s.spellings[t.Sym])
	if !ok || strings.TrimLeft(gap, " \t,") != "" {
		return ""
	}
	key := f.base + Pos(c.from)
	if doc, ok := f.docs[key]; ok {
		return doc
	}
	return f.cacheDoc(key, commentText(f.logical[c.from:c.to]))
}

// cacheDoc cleans the text of a comment and stores it by position. One macro
// invocation can give the same comment to many declarations.
func (f *File) cacheDoc(pos Pos, doc string) string {
	if f.docs == nil {
		f.docs = map[Pos]string{}
	}
	doc = strings.Trim(CleanText(doc), "\n")
	f.docs[pos] = doc
	return doc
}

// commentText returns a comment without its delimiters, indentation, leading stars
// and separator lines.
func commentText(text string) string {
	if text[1] == '/' {
		text = strings.TrimPrefix(strings.TrimPrefix(strings.TrimLeft(text, "/"), "!"), "<")
		return dropSeparator(strings.TrimPrefix(text, " "))
	}
	text = strings.TrimPrefix(strings.TrimPrefix(strings.Trim(text[2:len(text)-2], "*"), "!"), "<")
	var out strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		line = strings.TrimLeft(line, " \t")
		if bare := strings.TrimLeft(line, "*"); bare == "" || bare[0] == ' ' || bare[0] == '\t' {
			line = strings.TrimPrefix(bare, " ")
		}
		out.WriteString(dropSeparator(line))
		out.WriteByte('\n')
	}
	return strings.Trim(out.String(), "\n")
}

// dropSeparator returns "" for a decorative line such as "-----", and any other
// line without its trailing space.
func dropSeparator(line string) string {
	if strings.Trim(line, "-=*/_#~ \t") == "" {
		return ""
	}
	return strings.TrimRight(line, " \t")
}

// CleanText returns text as valid UTF-8 with no byte-order mark.
func CleanText(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "\ufeff", "")
}
