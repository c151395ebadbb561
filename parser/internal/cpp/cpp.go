// Package cpp is the C preprocessor. Beside the expanded tokens it records what
// a device with other macros could see differently, and it can write the
// program as one text with its includes inlined.
package cpp

import (
	"fmt"
	"io/fs"
	"sort"

	"github.com/clbindgen/clbindgen/parser/internal/expr"
	"github.com/clbindgen/clbindgen/parser/internal/lex"
)

const (
	maxIncludeDepth = 200
	maxIncludes     = 1 << 16
	maxNesting      = 256      // of conditionals, and of macro calls in arguments
	maxWork         = 16 << 20 // tokens read or made, in all
	maxMadeText     = 16 << 20 // bytes made by # and ##
	maxRecords      = 1 << 20  // directives read, with those in skipped text
)

// Config says how to preprocess. The exported fields of parser.Config explain it.
type Config struct {
	IncludeDirs []string
	Options     []string
	// FS, if not nil, stands in for the operating system's files.
	FS fs.FS
}

// Unit is a preprocessed program. Indices into Tokens are called places.
type Unit struct {
	Set    *lex.Set
	Tokens []lex.Token
	// Version is that of OpenCL C, such as 120.
	Version int
	// SinglePrecision reports -cl-single-precision-constant.
	SinglePrecision bool
	Notes           []Note
	// Expansions lists the outermost macro invocations, in order.
	Expansions []Expansion
	// Events lists the conditionals that a device could decide otherwise.
	Events []Event
	// Names holds what is known of each word that is a macro in any branch.
	Names map[lex.Sym]*Name

	packs    []change[int]
	branches []change[*Branch]
	roots    []*visit
	p        *preprocessor
}

// Note is a clbindgen comment in text that was not skipped.
type Note struct {
	lex.Note
	// From and To are the places made by the token or invocation below it.
	From, To int
	// Orphan reports that what lies below it was skipped.
	Orphan bool
}

// Expansion is one outermost macro invocation.
type Expansion struct {
	// From and To are the places that it made.
	From, To int32
	// Macros lists each macro that took part.
	Macros []lex.Sym
	// Source is the invocation as written.
	Source []lex.Token
	// Split reports a directive among its arguments.
	Split bool
}

// Event is the start or end of a conditional branch, or text in a skipped one.
type Event struct {
	Place int32
	Kind  EventKind
	Text  []lex.Token
}

// EventKind is a sort of Event.
type EventKind uint8

// The kinds of event.
const (
	Open EventKind = iota
	Close
	Skipped
	Repeated // a skipped #include whose text an earlier event holds
)

// Name is the history of a macro's name.
type Name struct {
	// Defs lists its definitions, skipped ones included.
	Defs []*Macro
	// Varies reports a #define or #undef that a device could decide otherwise.
	Varies bool
	// Pastes reports a definition with ##.
	Pastes bool
	// Device reports a predefined macro, and Option one named by -D or -U.
	Device, Option bool
	// User reports a definition or #undef in the source or in an option.
	User bool
}

// Branch is one reading of one branch of a conditional.
type Branch struct {
	visit *visit
	line  int
}

// change is a value that holds from a place onwards.
type change[T any] struct {
	place int
	value T
}

func valueAt[T any](changes []change[T], place int) (value T) {
	if i := sort.Search(len(changes), func(i int) bool { return changes[i].place > place }); i > 0 {
		value = changes[i-1].value
	}
	return value
}

// PackAt returns the #pragma pack in force at a place, or 0.
func (u *Unit) PackAt(place int) int { return valueAt(u.packs, place) }

// BranchAt returns the innermost branch around a place that a device could
// skip, or nil.
func (u *Unit) BranchAt(place int) *Branch { return valueAt(u.branches, place) }

// ExpansionsIn returns the invocations that made a token in [from, to), or that
// made nothing just before one.
func (u *Unit) ExpansionsIn(from, to int) []Expansion {
	all := u.Expansions
	all = all[sort.Search(len(all), func(i int) bool { return int(all[i].To) > from || int(all[i].From) >= from }):]
	return all[:sort.Search(len(all), func(i int) bool { return int(all[i].From) >= to })]
}

// EventsIn returns the events that come just before a token in [from, to).
func (u *Unit) EventsIn(from, to int) []Event {
	all := u.Events
	all = all[sort.Search(len(all), func(i int) bool { return int(all[i].Place) >= from }):]
	return all[:sort.Search(len(all), func(i int) bool { return int(all[i].Place) >= to })]
}

// Tested reports whether any conditional asks if a name is defined.
func (u *Unit) Tested(name lex.Sym) bool { return u.p.files.tested[name] }

// Macro returns the definition of a name at the end of the program, or nil.
func (u *Unit) Macro(name lex.Sym) *Macro { return u.p.macro(name) }

// Expand expands tokens with the macros as they stand at the end of the program.
func (u *Unit) Expand(toks []lex.Token) []lex.Token {
	defer u.p.unwind()
	return u.p.expandAll(toks, false)
}

type preprocessor struct {
	*Unit
	cfg        Config
	files      loader
	macros     []*Macro // by Sym
	in         *reader
	frames     []frame
	branch     *Branch
	conditions expr.Evaluator

	nesting    int       // of expandAll
	invoking   bool      // inside an outermost invocation
	split      bool      // that invocation holds a directive
	used       []lex.Sym // backs Expansion.Macros
	invocation int       // counts invocations, to list a macro once in each
	openNotes  int       // index of the first note whose To is not known
	bodies     int       // counts skipped closing braces
	counter    int       // __COUNTER__
	pack       int
	packStack  []savedPack
	pushed     map[lex.Sym][]*Macro
	guards     map[lex.Sym]*source

	work, madeText, records, includes, includedSize int
}

// FileError is a file named by the caller that cannot be read.
type FileError struct{ Name, Msg string }

func (e *FileError) Error() string { return e.Name + ": " + e.Msg }

// Preprocess reads the preludes and then the files, as one program. It returns
// an error for a bad option or an unreadable file, and reports faults in the
// source with lex.Fail.
func Preprocess(set *lex.Set, cfg Config, preludes, files []string) (*Unit, error) {
	u := &Unit{Set: set, Names: make(map[lex.Sym]*Name, 256)}
	p := &preprocessor{
		Unit: u, cfg: cfg, conditions: expr.Evaluator{Set: set}, files: newLoader(set, cfg),
		pushed: map[lex.Sym][]*Macro{}, guards: map[lex.Sym]*source{},
	}
	u.p = p
	if err := p.predefine(); err != nil {
		return nil, err
	}
	for i, name := range append(preludes[:len(preludes):len(preludes)], files...) {
		src, err := p.files.root(name, i < len(preludes))
		if err != nil {
			return nil, &FileError{slashed(name), fmt.Sprint(err)}
		}
		if p.Tokens == nil {
			p.Tokens = make([]lex.Token, 0, len(src.Tokens)*5/4)
		}
		v := &visit{src: src}
		u.roots = append(u.roots, v)
		p.enter(v, src.Tokens[0].Pos)
	}
	return u, nil
}

// run reads the current file to its end.
func (p *preprocessor) run() {
	for {
		t := p.read()
		if t.Kind == lex.EOF {
			p.closeNotes()
			return
		}
		if p.macro(t.Sym) == nil {
			p.emit(t)
		} else {
			p.invoke(t)
		}
		if p.openNotes < len(p.Notes) {
			p.closeNotes()
		}
	}
}

// invoke expands a macro named in the file, and records the invocation.
func (p *preprocessor) invoke(t lex.Token) {
	from, source, used := len(p.Tokens), p.in.at-1, len(p.used)
	p.invocation++
	p.invoking, p.split = true, false
	for {
		if !p.expand(t) {
			p.emit(t)
		}
		if !p.pending() {
			break
		}
		t = p.next()
	}
	p.invoking = false
	if len(p.used) > used {
		if len(p.Expansions) == maxRecords {
			lex.Fail(t.Pos, "the program has more than the limit of %d macro invocations", maxRecords)
		}
		p.Expansions = append(p.Expansions, Expansion{
			int32(from), int32(len(p.Tokens)), p.used[used:], p.in.src.Tokens[source:p.in.at], p.split,
		})
	}
}

func (p *preprocessor) emit(t lex.Token) {
	if len(p.Tokens) == cap(p.Tokens) {
		if len(p.Tokens) >= lex.MaxTokens {
			lex.Fail(t.Pos, "macros and includes expand to more than the limit of %d tokens", lex.MaxTokens)
		}
		// Doubling leaves less garbage than append does on slices this long.
		p.Tokens = append(make([]lex.Token, 0, min(2*len(p.Tokens)+1024, lex.MaxTokens)), p.Tokens...)
	}
	p.Tokens = append(p.Tokens, t)
}

// charge counts tokens against the limit on work.
func (p *preprocessor) charge(pos lex.Pos, tokens int) {
	if p.work += tokens; p.work > maxWork {
		lex.Fail(pos, "macro expansion handles more than the limit of %d tokens", maxWork)
	}
}

// record counts one directive or note against the limit on them.
func (p *preprocessor) record(pos lex.Pos) {
	if p.records++; p.records > maxRecords {
		lex.Fail(pos, "the program reads more than the limit of %d directives", maxRecords)
	}
}

// read returns the next token of the current file, obeying directives on the way.
func (p *preprocessor) read() lex.Token {
	for {
		in := p.in
		t := in.src.Tokens[in.at]
		if t.Flags&lex.Noted != 0 {
			p.takeNotes(in.at)
		}
		if t.Flags&lex.Directive == 0 {
			if t.Kind != lex.EOF {
				in.at++
			}
			return t
		}
		p.split = true
		p.directive()
	}
}

func (p *preprocessor) takeNotes(token int) {
	for _, n := range p.in.src.Notes(token) {
		p.record(n.Pos)
		p.Notes = append(p.Notes, Note{Note: n, From: len(p.Tokens)})
	}
}

func (p *preprocessor) closeNotes() {
	for ; p.openNotes < len(p.Notes); p.openNotes++ {
		n := &p.Notes[p.openNotes]
		n.To = max(len(p.Tokens), n.From+1)
	}
}

func (p *preprocessor) name(sym lex.Sym) *Name {
	n := p.Names[sym]
	if n == nil {
		n = &Name{}
		p.Names[sym] = n
	}
	return n
}
