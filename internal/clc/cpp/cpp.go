// Package cpp is the C preprocessor. Besides the expanded tokens it records what
// a device with other macros could see differently, and it can write the
// program as one text with its includes inlined.
//
// A branch is the text from an #if, #elif or #else to the next of those or the
// #endif. An invocation is the use of a macro, with its arguments.
package cpp

import (
	"fmt"
	"io/fs"

	"github.com/clbindgen/clbindgen/internal/clc/expr"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// Config says how to preprocess. IncludeDirs and Options are as in clc.Config.
type Config struct {
	IncludeDirs []string
	Options     []string
	// FS, if not nil, stands in for the operating system's files.
	FS fs.FS
}

type preprocessor struct {
	*Unit
	cfg        Config
	files      loader
	macros     []*Macro // by Sym
	current    *reader
	frames     []frame
	branch     *Branch
	conditions expr.Evaluator

	nesting             int       // how many calls of expandAll are running
	invoking            bool      // inside an outermost invocation
	sawDirective        bool      // the current invocation has a directive among its arguments
	usedMacros          []lex.Sym // the array that each Expansion.Macros is a slice of
	usedDefinitions     []*Macro  // the same for Expansion.definitions
	invocation          int       // numbers the current invocation; see Macro.invocation
	firstOpenAnnotation int       // the first annotation whose To is not yet known
	skippedBraces       int       // counts skipped closing braces
	counter             int       // __COUNTER__
	pack                int
	packStack           []savedPack
	pushed              map[lex.Sym][]savedMacro
	setByUser           map[lex.Sym]bool   // for a device: the names whose meaning comes from a #define or #undef
	optionMacros        map[lex.Sym]*Macro // the definitions from -D that the source has not replaced
	guards              map[lex.Sym]*source
	// device is nil unless the text is read for one device.
	device *devicePass

	work, madeText, directives, includes, includedSize int
}

// FileError is a file named by the caller that cannot be read.
type FileError struct{ Name, Msg string }

func (e *FileError) Error() string { return e.Name + ": " + e.Msg }

// Preprocess reads the preludes and then the files, as one program. It returns
// an error for a bad option or an unreadable file, and reports problems in the
// source with lex.Fail.
func Preprocess(set *lex.Set, cfg Config, preludes, files []string) (*Unit, error) {
	p := newPreprocessor(set, cfg)
	if err := p.predefine(); err != nil {
		return nil, err
	}
	for i, name := range append(preludes[:len(preludes):len(preludes)], files...) {
		src, err := p.files.loadRoot(name, i < len(preludes))
		if err != nil {
			return nil, &FileError{slashed(name), fmt.Sprint(err)}
		}
		p.readRoot(src)
	}
	return p.Unit, nil
}

func newPreprocessor(set *lex.Set, cfg Config) *preprocessor {
	u := &Unit{Set: set, Histories: make(map[lex.Sym]*MacroHistory, 256), Weak: map[lex.Sym]bool{}}
	u.p = &preprocessor{
		Unit: u, cfg: cfg, conditions: expr.Evaluator{Set: set}, files: newLoader(set, cfg),
		pushed: map[lex.Sym][]savedMacro{}, setByUser: map[lex.Sym]bool{}, guards: map[lex.Sym]*source{},
		optionMacros: map[lex.Sym]*Macro{},
	}
	return u.p
}

// readRoot reads a file that no other includes.
func (p *preprocessor) readRoot(src *source) {
	if p.Tokens == nil {
		p.Tokens = make([]lex.Token, 0, len(src.Tokens)*5/4)
	}
	v := &inclusion{src: src}
	p.roots = append(p.roots, v)
	p.readFile(v, src.Tokens[0].Pos)
}

// run reads the current file to its end.
func (p *preprocessor) run() {
	for {
		t := p.read()
		if t.Kind == lex.EOF {
			p.closeAnnotations()
			return
		}
		if p.macro(t.Sym) == nil {
			p.emit(t)
		} else {
			p.invoke(t)
		}
		if p.firstOpenAnnotation < len(p.Annotations) {
			p.closeAnnotations()
		}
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

// read returns the next token of the current file, after obeying any directives
// before it.
func (p *preprocessor) read() lex.Token {
	for {
		in := p.current
		t := in.src.Tokens[in.nextToken]
		if t.Flags&lex.AfterAnnotation != 0 {
			p.takeAnnotations(in.nextToken)
		}
		if t.Flags&lex.DirectiveStart == 0 {
			if t.Kind != lex.EOF {
				in.nextToken++
			}
			return t
		}
		p.sawDirective = true
		p.directive()
	}
}

// takeAnnotations records the annotations before a token of the current file.
func (p *preprocessor) takeAnnotations(token int) {
	for _, n := range p.current.src.Annotations(token) {
		p.countDirective(n.Pos)
		p.Annotations = append(p.Annotations, Annotation{Annotation: n, From: len(p.Tokens)})
	}
}

// closeAnnotations ends the annotations that are still open, once the token or
// macro invocation below them has been read.
func (p *preprocessor) closeAnnotations() {
	for ; p.firstOpenAnnotation < len(p.Annotations); p.firstOpenAnnotation++ {
		n := &p.Annotations[p.firstOpenAnnotation]
		n.To = max(len(p.Tokens), n.From+1)
	}
}
