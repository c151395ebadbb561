package lex

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

var isIdentByte = func() (table [256]bool) {
	for c := range table {
		table[c] = c == '_' || c == '$' || isDigit(byte(c)) || 'a' <= c|0x20 && c|0x20 <= 'z'
	}
	return table
}()

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// scan fills in the tokens, directives and comments of a file.
func (s *Set) scan(f *File) {
	src := f.logical
	toks := make([]Token, 0, len(src)/4+1)
	flags, lineStart, directive := SpaceBefore, true, -1
	endLine := func(at int) {
		if directive >= 0 {
			if len(f.Directives) == maxDirectives {
				Fail(toks[directive].Pos, "the file has more than the limit of %d directives", maxDirectives)
			}
			f.Directives = append(f.Directives, DirectiveLine{int32(directive), int32(len(toks)), f.base + Pos(at)})
		}
		lineStart, directive = true, -1
	}
	for i := 0; i < len(src); {
		c := src[i]
		switch {
		case c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == 0x1a:
			flags |= SpaceBefore
			i++
			continue
		case c == '\n':
			endLine(i)
			flags |= SpaceBefore
			i++
			continue
		case c == '/' && i+1 < len(src) && (src[i+1] == '/' || src[i+1] == '*'):
			cm := f.addComment(i, !lineStart)
			if cm.isAnnotation {
				flags |= AfterAnnotation
			}
			flags |= SpaceBefore
			i = int(cm.to)
			continue
		case c >= utf8.RuneSelf:
			if r, n := utf8.DecodeRuneInString(src[i:]); r == '\ufeff' || unicode.IsSpace(r) {
				flags |= SpaceBefore
				i += n
				continue
			}
		}
		kind, sym, n := s.scanToken(src[i:])
		if c == '<' && directive >= 0 && s.expectsHeaderName(toks[directive:]) {
			if end := strings.IndexAny(src[i:], ">\n"); end > 0 && src[i+end] == '>' {
				kind, sym, n = Header, s.Intern(src[i:i+end+1]), end+1
			}
		}
		s.CheckLength(Token{Sym: sym, Pos: f.base + Pos(i), Kind: kind})
		if lineStart && sym == '#' {
			flags |= DirectiveStart
			directive = len(toks)
		}
		s.tokenCount++
		if s.tokenCount > MaxTokens {
			Fail(f.base+Pos(i), "the program has more than the limit of %d tokens", MaxTokens)
		}
		toks = append(toks, Token{sym, f.base + Pos(i), kind, flags})
		flags, lineStart = 0, false
		i += n
	}
	endLine(len(src))
	f.Tokens = append(toks, Token{Pos: f.base + Pos(len(src)), Flags: flags})
}

// CheckLength fails on an identifier or number that is longer than the limit.
// Without the limit, each use of a huge one would be slow.
func (s *Set) CheckLength(t Token) {
	if (t.Kind == Ident || t.Kind == Number) && len(s.spellings[t.Sym]) > maxIdentLength {
		Fail(t.Pos, "a name or number is longer than the limit of %d bytes", maxIdentLength)
	}
}

// SingleToken returns the token that text spells, if it spells exactly one.
func (s *Set) SingleToken(text string) (Token, bool) {
	kind, sym, n := s.scanToken(text)
	return Token{Sym: sym, Kind: kind}, n == len(text) && kind != Other
}

// scanToken reads the token that starts src.
func (s *Set) scanToken(src string) (kind Kind, sym Sym, n int) {
	c := src[0]
	switch {
	case isDigit(c), c == '.' && len(src) > 1 && isDigit(src[1]):
		kind, n = Number, numberLen(src)
	case startsWideChar(src):
		_, n = scanLiteral(src[1:])
		kind, n = WideChar, n+1
	case isIdentByte[c] || c >= utf8.RuneSelf:
		kind, n = Ident, identLen(src)
		if n == 0 {
			_, n = utf8.DecodeRuneInString(src)
			kind = Other
		}
	case c == '"' || c == '\'':
		kind, n = scanLiteral(src)
	default:
		sym, n = s.scanPunctuator(src)
		return Punct, sym, n
	}
	return kind, s.Intern(src[:n]), n
}

// identLen returns the length of the identifier that starts src, or 0.
func identLen(src string) int {
	n := 0
	for n < len(src) {
		if isIdentByte[src[n]] {
			n++
			continue
		}
		if src[n] < utf8.RuneSelf {
			break
		}
		r, size := utf8.DecodeRuneInString(src[n:])
		if !unicode.In(r, unicode.L, unicode.M, unicode.N) {
			break
		}
		n += size
	}
	return n
}

// numberLen returns the length of the preprocessing number that starts src.
func numberLen(src string) int {
	n := 1
	for ; n < len(src); n++ {
		c, before := src[n], src[n-1]|0x20
		sign := (c == '+' || c == '-') && (before == 'e' || before == 'p')
		if !isIdentByte[c] && c != '.' && !sign {
			break
		}
	}
	return n
}

// scanLiteral returns the kind and length of the string literal or character
// constant that starts src. If the quote is not closed, the rest of the line is one
// token of kind Other.
func scanLiteral(src string) (Kind, int) {
	n := 1
	for ; n < len(src) && src[n] != '\n'; n++ {
		switch c := src[n]; {
		case c == '\\' && n+1 < len(src) && src[n+1] != '\n':
			n++
		case c == src[0] && c == '"':
			return String, n + 1
		case c == src[0]:
			return Char, n + 1
		}
	}
	return Other, n
}

var digraphs = map[string]Sym{"<:": '[', ":>": ']', "<%": '{', "%>": '}', "%:": '#'}

func (s *Set) scanPunctuator(src string) (Sym, int) {
	if len(src) > 1 {
		switch src[1] {
		case '=', '<', '>', '+', '-', '&', '|', '#', '.', ':', '%':
			if strings.HasPrefix(src, "%:%:") {
				return Paste, 4
			}
			if sym, ok := digraphs[src[:2]]; ok {
				return sym, 2
			}
			for n := min(3, len(src)); n > 1; n-- {
				if sym := s.syms[src[:n]]; sym >= Paste && int(sym-Paste) < len(longPunctuators) {
					return sym, n
				}
			}
		}
	}
	return Sym(src[0]), 1
}

// expectsHeaderName reports whether the tokens of a directive so far are
// "#include" or "#include_next", after which <name> is a single token.
func (s *Set) expectsHeaderName(directive []Token) bool {
	return len(directive) == 2 && strings.HasPrefix(s.spellings[directive[1].Sym], "include")
}

// startsWideChar reports whether src starts with a wide character constant. The
// only prefix is L, because OpenCL C is based on C99: u, U and u8 are identifiers.
func startsWideChar(src string) bool {
	if !strings.HasPrefix(src, "L'") {
		return false
	}
	kind, _ := scanLiteral(src[1:])
	return kind == Char
}
