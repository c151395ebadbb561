package cpp

import (
	"iter"
	"sort"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// Unit is a preprocessed program: a translation unit. An index, in this package and
// in those that use it, is an index into Tokens.
type Unit struct {
	Set    *lex.Set
	Tokens []lex.Token
	// Version is that of OpenCL C, such as 120.
	Version int
	// SinglePrecision reports -cl-single-precision-constant.
	SinglePrecision bool
	Annotations     []Annotation
	// Expansions lists the outermost macro invocations, in order.
	Expansions []Expansion
	// BranchEvents lists the conditionals that a device could decide otherwise.
	BranchEvents []BranchEvent
	// Histories has an entry for each name that is a macro in any branch.
	Histories map[lex.Sym]*MacroHistory
	// Weak holds the names that "#pragma weak" applies to.
	Weak map[lex.Sym]bool
	// Overrides holds the name in each #define that gives another value to a macro from -D.
	Overrides []lex.Token
	// Kept is set only by PreprocessForDevice.
	Kept []KeptDirective

	packs      []change[int]
	branches   []change[*Branch]
	inclusions []change[*inclusion]
	roots      []*inclusion
	p          *preprocessor
}

// Annotation is a //clbindgen: comment in text that was not skipped.
type Annotation struct {
	lex.Annotation
	// [From, To) are the indices of the token, or the expansion, below it.
	From, To int
	// TargetSkipped reports that the function below it is in a skipped branch.
	TargetSkipped bool
}

// Expansion is a macro invocation written in a file, with all the invocations
// nested in it.
type Expansion struct {
	// [From, To) are the indices of the tokens that it produced.
	From, To int32
	// Macros lists each macro that took part.
	Macros []lex.Sym
	// Source is the invocation as written.
	Source []lex.Token
	// HasDirective reports a directive among its arguments.
	HasDirective bool

	definitions []*Macro // the definition that each of Macros had at the invocation
}

// BranchEvent is the start or end of a branch of a conditional, or text in a branch
// that was skipped.
type BranchEvent struct {
	Index int32 // of the token that follows the event
	Kind  BranchEventKind
	Text  []lex.Token
}

// BranchEventKind is a sort of BranchEvent.
type BranchEventKind uint8

// The kinds of BranchEvent.
const (
	BranchStart BranchEventKind = iota
	BranchEnd
	SkippedText
	RepeatedInclude // a skipped #include whose text an earlier event holds
)

// MacroHistory is everything that the program does with one macro name, in the
// branches that were read and in those that were skipped.
type MacroHistory struct {
	// Defs lists its definitions, skipped ones included.
	Defs []*Macro
	// Conditional reports a #define or #undef in a branch that only some
	// devices take, or a #pragma push_macro or pop_macro.
	Conditional bool
	// Predefined reports a predefined macro, and SetByOption one named by -D or -U.
	Predefined, SetByOption bool
	// SetByUser reports a definition or #undef in the source or in an option.
	SetByUser bool
}

// Branch is a branch of a conditional, in one inclusion of its file.
type Branch struct {
	inclusion *inclusion
	directive int
}

// change is a value that holds from a token index until the next change.
type change[T any] struct {
	index int
	value T
}

// valueAt returns the value that holds at a token index, or zero before the first
// change.
func valueAt[T any](changes []change[T], index int) (value T) {
	if i := sort.Search(len(changes), func(i int) bool { return changes[i].index > index }); i > 0 {
		value = changes[i-1].value
	}
	return value
}

// PackAt returns the alignment that #pragma pack sets at a token index, or 0.
func (u *Unit) PackAt(index int) int { return valueAt(u.packs, index) }

// BranchAt returns the innermost branch around a token that another device could
// skip, or nil.
func (u *Unit) BranchAt(index int) *Branch { return valueAt(u.branches, index) }

// ExpansionsIn returns the invocations that produced a token in [from, to), and the
// empty ones directly before such a token.
func (u *Unit) ExpansionsIn(from, to int) []Expansion {
	all := u.Expansions
	all = all[sort.Search(len(all), func(i int) bool { return int(all[i].To) > from || int(all[i].From) >= from }):]
	return all[:sort.Search(len(all), func(i int) bool { return int(all[i].From) >= to })]
}

// BranchEventsIn returns the events that come directly before a token
// in [from, to).
func (u *Unit) BranchEventsIn(from, to int) []BranchEvent {
	all := u.BranchEvents
	all = all[sort.Search(len(all), func(i int) bool { return int(all[i].Index) >= from }):]
	return all[:sort.Search(len(all), func(i int) bool { return int(all[i].Index) >= to })]
}

// TestedForDefinition reports whether any conditional tests a name with #ifdef,
// #ifndef or "defined".
func (u *Unit) TestedForDefinition(name lex.Sym) bool { return u.p.files.tested[name] }

// Macro returns the definition of a name at the end of the program, or nil.
func (u *Unit) Macro(name lex.Sym) *Macro { return u.p.macro(name) }

// Expand expands tokens with the macros as they stand at the end of the program.
func (u *Unit) Expand(toks []lex.Token) []lex.Token {
	defer u.p.resetExpansion()
	return u.p.expandAll(toks, false)
}

// Files yields the name and text of each file that was loaded, in no particular order.
func (u *Unit) Files() iter.Seq2[string, string] {
	return func(yield func(name, text string) bool) {
		for _, src := range u.p.files.byFile {
			if src.File != nil && !yield(src.Name, src.Text) {
				return
			}
		}
	}
}

// Relative returns a file's name as it appears in a Run, which is never absolute.
func (u *Unit) Relative(name string) string { return u.p.files.relative(name) }
