// Package lex turns OpenCL C files into preprocessing tokens.
//
// Tokens hold no pointers, so the garbage collector never scans the long slices of them.
package lex

// Token is a preprocessing token.
type Token struct {
	Sym   Sym
	Pos   Pos
	Kind  Kind
	Flags Flags
}

// Pos is a byte offset into the files of a Set, laid end to end.
type Pos int32

// Sym identifies a spelling within a Set, so that tokens compare as integers. The
// Sym of a one-byte punctuator is that byte, as in t.Sym == '('.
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
	firstCompoundAssignment
)

var longPunctuators = []string{
	"##", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
	"<<=", ">>=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=",
}

// compoundOperators is in the order of the assignments in longPunctuators.
var compoundOperators = [...]Sym{Shl, Shr, '+', '-', '*', '/', '%', '&', '|', '^'}

// CompoundOperator returns the operator of a compound assignment, such as '+' for
// "+=". It returns 0 for any other Sym.
func (s Sym) CompoundOperator() Sym {
	if i := int(s - firstCompoundAssignment); 0 <= i && i < len(compoundOperators) {
		return compoundOperators[i]
	}
	return 0
}

// Kind is a sort of token.
type Kind uint8

// The kinds of token.
const (
	EOF Kind = iota
	Ident
	Number
	Char
	WideChar // L'x'
	String
	Header // <name>, after #include
	Punct
	Other // a stray byte, or an unclosed quote with the rest of its line
)

// Flags holds facts about a token.
type Flags uint8

// The flags.
const (
	SpaceBefore     Flags = 1 << iota // follows white space
	DirectiveStart                    // the # that starts a directive
	AfterAnnotation                   // follows a //clbindgen: comment
	NoExpand                          // a macro's name met inside its own expansion; never expanded again
	FromLineMacro                     // spelled with the value of __LINE__
)

// DepthChange returns 1 for an opening bracket of any sort, -1 for a closing one, and
// 0 for any other token.
func (t Token) DepthChange() int {
	switch t.Sym {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}

// ClosingBracket returns the index of the bracket that closes toks[open], or len(toks).
func ClosingBracket(toks []Token, open int) int {
	depth := 0
	for i := open; i < len(toks); i++ {
		depth += toks[i].DepthChange()
		if depth <= 0 {
			return i
		}
	}
	return len(toks)
}

// IsQuoted reports whether a token is a string literal or a character constant.
func (t Token) IsQuoted() bool { return t.Kind == String || t.Kind == Char || t.Kind == WideChar }
