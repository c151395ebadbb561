// Package lex turns OpenCL C files into preprocessing tokens.
//
// Tokens hold no pointers, so the collector never scans the long slices of them.
package lex

import "fmt"

// Token is a preprocessing token.
type Token struct {
	Sym   Sym
	Pos   Pos
	Kind  Kind
	Flags Flags
}

// Pos is a byte offset into the files of a Set, laid end to end.
type Pos int32

// Sym is an interned spelling. That of a one-byte punctuator is the byte.
type Sym int32

// The punctuators that are longer than one byte.
const (
	Paste Sym = 128 + iota
	Ellipsis
	Arrow
	Inc
	Dec
	Shl
	Shr
	LessEq
	GreaterEq
	Equal
	NotEqual
	AndAnd
	OrOr
)

var longPunctuators = []string{
	"##", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
	"<<=", ">>=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=",
}

// Kind is a sort of token.
type Kind uint8

// The kinds of token.
const (
	EOF Kind = iota
	Ident
	Number
	Char
	String
	Header // <name>, after #include
	Punct
	Other // a stray byte, or an unclosed quote with the rest of its line
)

// Flags holds facts about a token.
type Flags uint8

// The flags.
const (
	Space     Flags = 1 << iota // follows white space
	Directive                   // the # that starts a directive
	Noted                       // follows a clbindgen comment
	NoExpand                    // named a macro during that macro's own expansion
	FromLine                    // spelled with the value of __LINE__
)

// Error is a fault at a position.
type Error struct {
	Pos Pos
	Msg string
}

// Errorf makes an Error.
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{pos, fmt.Sprintf(format, args...)}
}

// Fail abandons the work in progress, up to the nearest Try.
func Fail(pos Pos, format string, args ...any) {
	panic(Errorf(pos, format, args...))
}

// Try runs f, and returns the fault if it calls Fail.
func Try(f func()) (err *Error) {
	defer func() {
		if r := recover(); r != nil {
			var ok bool
			if err, ok = r.(*Error); !ok {
				panic(r)
			}
		}
	}()
	f()
	return nil
}

// Set holds the files and spellings of one program.
type Set struct {
	names  []string
	syms   map[string]Sym
	files  []*File
	end    Pos
	tokens int
}

// NewSet returns a Set with no files.
func NewSet() *Set {
	s := &Set{names: make([]string, 128, 2048), syms: make(map[string]Sym, 2048), end: 1}
	for c := 1; c < 128; c++ {
		s.names[c] = string(rune(c))
	}
	for _, p := range longPunctuators {
		s.Intern(p)
	}
	return s
}

// Intern returns the Sym of a spelling.
func (s *Set) Intern(text string) Sym {
	if len(text) == 1 && text[0] < 128 {
		return Sym(text[0])
	}
	sym, ok := s.syms[text]
	if !ok {
		sym = Sym(len(s.names))
		s.names = append(s.names, text)
		s.syms[text] = sym
	}
	return sym
}

// Seen reports whether a spelling of several bytes occurs in the program.
func (s *Set) Seen(text string) bool {
	_, ok := s.syms[text]
	return ok
}

// Name returns the spelling of a Sym.
func (s *Set) Name(sym Sym) string { return s.names[sym] }

// Quote describes a token in a message.
func (s *Set) Quote(t Token) string {
	if t.Kind == EOF {
		return "nothing"
	}
	return fmt.Sprintf("%.60q", s.names[t.Sym])
}

// Depth returns 1 for an opening bracket of any sort, -1 for a closing one, and
// 0 for any other token.
func (t Token) Depth() int {
	switch t.Sym {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}

// Close returns the index of the bracket that closes toks[open], or len(toks).
func Close(toks []Token, open int) int {
	depth := 0
	for i := open; i < len(toks); i++ {
		if depth += toks[i].Depth(); depth <= 0 {
			return i
		}
	}
	return len(toks)
}
