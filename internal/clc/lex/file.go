package lex

import (
	"slices"
	"sort"
	"strings"
)

// Limits on input.
const (
	MaxFileSize    = 16 << 20
	MaxTotalSize   = 64 << 20
	MaxTokens      = 8 << 20
	maxIdentLength = 1024    // bytes in a name or number
	maxDirectives  = 1 << 20 // directives in one file
	maxComments    = 1 << 20 // in one file
)

// File is a source file and its tokens.
type File struct {
	Name string
	// Text has no byte-order mark, and its lines end in "\n".
	Text string
	// Tokens ends with an EOF token.
	Tokens []Token
	// Directives lists the preprocessing directives.
	Directives []DirectiveLine

	base       Pos
	logical    string  // Text with lines spliced and trigraphs replaced
	shifts     []shift // converts offsets in logical to offsets in Text
	comments   []comment
	lineStarts []int32 // offsets of lines in Text, made on demand
	docs       map[Pos]string
}

// DirectiveLine is a preprocessing directive.
type DirectiveLine struct {
	// From is the index of the # token, and To is one past the last token.
	From, To int32
	// End is the position of the newline.
	End Pos
}

// shift records where joining continued lines or replacing a trigraph has dropped bytes.
// From the offset "at" in File.logical onwards, adding "by" gives the offset in File.Text.
type shift struct{ at, by int32 }

// Add reads a file's bytes into the set.
func (s *Set) Add(name, data string) *File {
	f := &File{Name: name, base: s.end}
	s.files = append(s.files, f)
	s.end++
	switch {
	case strings.HasPrefix(data, "\xff\xfe\x00\x00"), strings.HasPrefix(data, "\x00\x00\xfe\xff"):
		Fail(f.base, "the file is UTF-32; save it as UTF-8")
	case strings.HasPrefix(data, "\xff\xfe"), strings.HasPrefix(data, "\xfe\xff"):
		Fail(f.base, "the file is UTF-16; save it as UTF-8")
	case len(data) > MaxFileSize:
		Fail(f.base, "the file is larger than the limit of %d MiB", MaxFileSize>>20)
	case int(s.end)+len(data) > MaxTotalSize:
		Fail(f.base, "the program's files exceed the limit of %d MiB in all", MaxTotalSize>>20)
	}
	data = strings.TrimPrefix(data, "\ufeff")
	f.Text = strings.ReplaceAll(strings.ReplaceAll(data, "\r\n", "\n"), "\r", "\n")
	s.end += Pos(len(f.Text))
	if i := strings.IndexByte(f.Text, 0); i >= 0 {
		Fail(f.base+Pos(i), "NUL byte: the file is UTF-16 or is not text; save it as UTF-8")
	}
	f.splice()
	s.scan(f)
	return f
}

// splice joins continued lines and replaces trigraphs, as C does before it
// looks for tokens.
func (f *File) splice() {
	text := f.Text
	f.logical = text
	special := `\`
	if strings.Contains(text, "??") {
		special = `\?`
	}
	var out []byte
	done := 0
	for i := 0; ; {
		n := strings.IndexAny(text[i:], special)
		if n < 0 {
			break
		}
		start := i + n
		c := text[start]
		i = start + 1
		if c == '?' && start+2 < len(text) && text[i] == '?' {
			if k := strings.IndexByte(`=/'()!<>-`, text[i+1]); k >= 0 {
				c, i = `#\^[]|{}~`[k], start+3
			}
		}
		rest := text[i:]
		if c == '\\' {
			rest = strings.TrimLeft(rest, " \t")
		}
		switch {
		case c == '\\' && (rest == "" || rest[0] == '\n'):
			i = min(len(text)-len(rest)+1, len(text))
			out = append(out, text[done:start]...)
		case i == start+3:
			out = append(append(out, text[done:start]...), c)
		default:
			continue
		}
		done = i
		f.shifts = append(f.shifts, shift{int32(len(out)), int32(i - len(out))})
	}
	if done > 0 {
		f.logical = string(append(out, text[done:]...))
	}
}

// Offset returns the offset in Text of a position in the file.
func (f *File) Offset(pos Pos) int {
	at := int32(pos - f.base)
	if i := sort.Search(len(f.shifts), func(i int) bool { return f.shifts[i].at > at }); i > 0 {
		at += f.shifts[i-1].by
	}
	return int(at)
}

// LineCol returns the line and column of an offset in Text.
func (f *File) LineCol(offset int) (line, col int) {
	if f.lineStarts == nil {
		f.lineStarts = make([]int32, 1, strings.Count(f.Text, "\n")+1)
		for at := 0; ; {
			n := strings.IndexByte(f.Text[at:], '\n')
			if n < 0 {
				break
			}
			at += n + 1
			f.lineStarts = append(f.lineStarts, int32(at))
		}
	}
	line, _ = slices.BinarySearch(f.lineStarts, int32(offset)+1)
	return line, offset - int(f.lineStarts[line-1]) + 1
}

// InLiteral reports whether an offset in Text is in a string or character literal.
func (f *File) InLiteral(s *Set, offset int) bool {
	i := sort.Search(len(f.Tokens), func(i int) bool { return f.Offset(f.Tokens[i].Pos) > offset })
	if i == 0 {
		return false
	}
	t := f.Tokens[i-1]
	return t.IsQuoted() && offset < f.Offset(t.Pos+Pos(len(s.spellings[t.Sym])))
}
