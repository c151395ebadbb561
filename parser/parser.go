// Package parser reads OpenCL C and describes its kernels and the types that
// they take. It has its own preprocessor, and needs no compiler or device.
//
// Types are laid out for a 64-bit little-endian device. A [Snapshot] carries
// checks that make a device's compiler refuse the program if it disagrees.
package parser

import (
	"errors"
	"fmt"
	"go/constant"
	"io/fs"
	"math"

	"github.com/clbindgen/clbindgen/parser/internal/cpp"
	"github.com/clbindgen/clbindgen/parser/internal/expr"
	"github.com/clbindgen/clbindgen/parser/internal/lex"
	"github.com/clbindgen/clbindgen/parser/internal/reach"
)

// Config says how to read a program. The zero value is ready to use.
type Config struct {
	// IncludeDirs lists the folders given with -I, in order.
	IncludeDirs []string
	// Preludes lists the files given with -include, read before the others.
	// Each is looked for in the working directory, then in IncludeDirs.
	Preludes []string
	// Options holds one compiler option per element, in command-line order:
	// "-DNAME", "-DNAME=VALUE", "-UNAME" or "-cl-...". Values are not quoted.
	Options []string
}

// Program is a parsed OpenCL program. Treat it as read-only. Its methods are
// not safe for concurrent use.
type Program struct {
	// Kernels lists the kernel definitions in source order, with those of
	// included files.
	Kernels []*Kernel
	// Directives lists the directives that are above no kernel.
	Directives []Directive

	parser   *parser
	routines map[*Kernel]*routine
}

// Parse reads the files, joined in order, as one program.
//
// A fault in the source, or a file that cannot be read, is an [*Error]. Any
// other error is a fault in cfg. A kernel that cannot be bound is not an error
// here: see [Kernel.Err].
func Parse(cfg Config, files ...string) (*Program, error) {
	return parse(nil, cfg, files)
}

// ParseFS is [Parse] for files in fsys, whose root stands for the working directory.
func ParseFS(fsys fs.FS, cfg Config, files ...string) (*Program, error) {
	if fsys == nil {
		return nil, errors.New("no file system to parse from")
	}
	return parse(fsys, cfg, files)
}

// parse reads from fsys, or from the operating system if that is nil.
func parse(fsys fs.FS, cfg Config, files []string) (out *Program, err error) {
	if len(files) == 0 {
		return nil, errors.New("no file to parse")
	}
	set := lex.NewSet()
	fault := lex.Try(func() {
		var u *cpp.Unit
		u, err = cpp.Preprocess(set, cpp.Config{IncludeDirs: cfg.IncludeDirs, Options: cfg.Options, FS: fsys}, cfg.Preludes, files)
		if err == nil {
			out = newParser(u).program()
		}
	})
	if fault != nil {
		return nil, &Error{position(set, fault.Pos), fault.Msg}
	}
	if file := new(cpp.FileError); errors.As(err, &file) {
		return nil, &Error{Pos{File: file.Name}, file.Msg}
	}
	return out, err
}

func (p *parser) program() *Program {
	p.file()
	out := &Program{parser: p, routines: map[*Kernel]*routine{}}
	p.graph = reach.New(p.unit, p.outline)
	for _, r := range p.kernels {
		k := p.kernel(r)
		if k.Err == nil {
			k.Guard = p.prove(r)
		}
		out.Kernels, out.routines[k] = append(out.Kernels, k), r
	}
	p.assignDirectives(out)
	return out
}

var errNotParsed = errors.New("the program did not come from Parse")

// Const evaluates an object-like macro, as it stands at the end of the program,
// or an enumerator. The error has no position, since the caller knows who asked.
func (p *Program) Const(name string) (*Const, error) {
	if p.parser == nil {
		return nil, errNotParsed
	}
	c, err := p.parser.constant(name)
	if err != nil {
		return nil, fmt.Errorf("constant %s: %w", name, err)
	}
	return c, nil
}

func (p *parser) constant(name string) (*Const, error) {
	tok := lex.Token{Sym: p.Set.Intern(name), Kind: lex.Ident}
	switch m, sym := p.unit.Macro(tok.Sym), p.symbols[tok.Sym]; {
	case m != nil && m.Function:
		return nil, errors.New("it is a macro with parameters")
	case m != nil && len(m.Body) == 0:
		return nil, errors.New("it is a macro with no value")
	case m != nil:
		tok.Pos = m.Name.Pos
	case sym != nil && sym.kind == enumerator:
		tok.Pos = p.unit.Tokens[sym.name].Pos
	default:
		return nil, errors.New("no macro or enumerator has that name at the end of the program")
	}
	var v expr.Value
	fault := lex.Try(func() {
		p.load(p.unit.Expand([]lex.Token{tok}))
		if v = p.Eval(); p.At < len(p.Toks) {
			lex.Fail(tok.Pos, "unexpected %s", p.Set.Quote(p.Peek(0)))
		}
	})
	c := &Const{Name: name, Pos: p.position(tok.Pos)}
	switch {
	case fault != nil:
		return nil, errors.New(fault.Msg)
	case math.IsInf(v.Float, 0) || math.IsNaN(v.Float):
		return nil, errors.New("it is not a finite number")
	case v.Class == expr.String:
		c.Value = constant.MakeString(v.Text)
		return c, nil
	case v.Class == expr.Float:
		c.Value = constant.MakeFloat64(v.Float)
	case v.Negative():
		c.Value = constant.MakeInt64(v.Int)
	default:
		c.Value = constant.MakeUint64(uint64(v.Int))
	}
	c.Type = &p.scalar(v.Type).Type
	return c, nil
}

// Snapshot returns the program as one text, with checks for the kernels and
// constants given and for every type that those kernels take. They must come
// from p, and no kernel may have Err set. A fault in the source is an [*Error].
func (p *Program) Snapshot(kernels []*Kernel, consts []*Const) (*Snapshot, error) {
	if p.parser == nil {
		return nil, errNotParsed
	}
	for _, k := range kernels {
		if p.routines[k] == nil {
			return nil, fmt.Errorf("kernel %s is not from this program", k.Name)
		}
		if k.Err != nil {
			return nil, k.Err
		}
	}
	var out *Snapshot
	if err := lex.Try(func() { out = p.snapshot(kernels, consts) }); err != nil {
		return nil, &Error{p.parser.position(err.Pos), err.Msg}
	}
	return out, nil
}
