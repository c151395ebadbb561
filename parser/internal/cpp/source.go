package cpp

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/clbindgen/clbindgen/parser/internal/lex"
)

// source is a file, however many names and inclusions it has.
type source struct {
	*lex.File
	dir   string  // its folder as it was reached, not cleaned
	found int     // how many of the -I folders #include_next passes over
	next  []int32 // for each conditional directive, the one that ends its branch
	guard lex.Sym // the macro of its include guard, or 0
	fault *lex.Error

	hasOnce  bool // it has #pragma once somewhere
	topOnce  bool // outside any conditional
	once     bool // and that has been obeyed
	entered  bool
	surveyed bool // its text has been recorded as skipped
	guesses  map[int]*source
}

// single reports whether including the file again does nothing.
func (s *source) single() bool { return s.guard != 0 || s.topOnce || s.once && !s.hasOnce }

// directive returns the parts of a directive. A line marker is a "line".
func (s *source) directive(set *lex.Set, line int) (word string, pos lex.Pos, args []lex.Token) {
	toks := s.Tokens[s.Lines[line].From:s.Lines[line].To]
	switch {
	case len(toks) == 1:
		return "", toks[0].Pos, nil
	case toks[1].Kind == lex.Number:
		return "line", toks[0].Pos, toks[1:]
	}
	return set.Name(toks[1].Sym), toks[0].Pos, toks[2:]
}

func isOnce(set *lex.Set, word string, args []lex.Token) bool {
	return word == "pragma" && len(args) > 0 && set.Name(args[0].Sym) == "once"
}

// index matches up the conditionals, and finds the include guard.
// It adds to tested the names that they ask about.
func (s *source) index(set *lex.Set, tested map[lex.Sym]bool) {
	s.next = make([]int32, len(s.Lines))
	var open []int
	for line := range s.Lines {
		word, pos, args := s.directive(set, line)
		if strings.HasPrefix(word, "if") || strings.HasPrefix(word, "elif") {
			asks := strings.HasSuffix(word, "def")
			for _, t := range args {
				if t.Kind == lex.Ident {
					tested[t.Sym] = tested[t.Sym] || asks
					asks = set.Name(t.Sym) == "defined"
				}
			}
		}
		switch word {
		case "if", "ifdef", "ifndef":
			if open = append(open, line); len(open) > maxNesting {
				lex.Fail(pos, "conditionals nest deeper than the limit of %d", maxNesting)
			}
		case "elif", "elifdef", "elifndef", "else", "endif":
			top := len(open) - 1
			if top < 0 {
				lex.Fail(pos, "#%s without #if", word)
			}
			if last, _, _ := s.directive(set, open[top]); last == "else" && word != "endif" {
				lex.Fail(pos, "#%s after #else", word)
			}
			s.next[open[top]], open[top] = int32(line), line
			if word == "endif" {
				open = open[:top]
			}
		default:
			if isOnce(set, word, args) {
				s.hasOnce, s.topOnce = true, s.topOnce || len(open) == 0
			}
		}
	}
	if len(open) > 0 {
		word, pos, _ := s.directive(set, open[len(open)-1])
		lex.Fail(pos, "#%s without #endif", word)
	}
	s.guard = s.findGuard(set)
}

func (s *source) findGuard(set *lex.Set) lex.Sym {
	last := len(s.Lines) - 1
	if last < 2 || s.Lines[0].From != 0 || s.Lines[1].From != s.Lines[0].To ||
		int(s.next[0]) != last || int(s.Lines[last].To) != len(s.Tokens)-1 {
		return 0
	}
	word, _, defined := s.directive(set, 1)
	if word != "define" || len(defined) == 0 || defined[0].Kind != lex.Ident {
		return 0
	}
	test, _, args := s.directive(set, 0)
	for _, t := range args[:min(len(args), 6)] {
		test += " " + set.Name(t.Sym)
	}
	switch name := set.Name(defined[0].Sym); test {
	case "ifndef " + name, "if ! defined " + name, "if ! defined ( " + name + " )":
		return defined[0].Sym
	}
	return 0
}

// loader finds and reads files. Its paths have forward slashes.
type loader struct {
	set    *lex.Set
	cfg    Config
	byPath map[string]loaded
	byFile map[string]*source // by path with links resolved
	tested map[lex.Sym]bool
}

type loaded struct {
	src *source
	err error
}

var (
	errMissing   = errors.New("no such file")
	errNotFound  = errors.New("no such file; name its folder with -I")
	errDirectory = errors.New("it is a folder, not a file")
	errIrregular = errors.New("it is not a regular file")
)

func newLoader(set *lex.Set, cfg Config) loader {
	return loader{set, cfg, map[string]loaded{}, map[string]*source{}, map[lex.Sym]bool{}}
}

func slashed(name string) string { return filepath.ToSlash(name) }

// join does not clean, because ".." after a symbolic link is not lexical.
func join(dir, name string) string {
	if dir == "" || filepath.IsAbs(name) {
		return name
	}
	return strings.TrimSuffix(slashed(dir), "/") + "/" + name
}

// relative makes an absolute name relative to the working directory. Of a file
// outside it only the base is left, since the way there differs between machines.
func (l *loader) relative(name string) string {
	if !filepath.IsAbs(name) {
		return name
	}
	if dir, err := os.Getwd(); err == nil {
		if rel, err := filepath.Rel(dir, name); err == nil && filepath.IsLocal(rel) {
			return slashed(rel)
		}
	}
	return path.Base(name)
}

// root loads a file that the caller named.
func (l *loader) root(name string, search bool) (*source, error) {
	if search {
		return l.find(&source{}, header{name: slashed(name)})
	}
	return usable(l.load(slashed(name), 0))
}

func (l *loader) find(from *source, h header) (*source, error) {
	return usable(l.search(from, h))
}

func (l *loader) exists(from *source, h header) bool {
	src, _ := l.search(from, h)
	return src != nil
}

func usable(src *source, err error) (*source, error) {
	if src != nil && src.fault != nil {
		panic(src.fault)
	}
	return src, err
}

// search looks beside the including file, in the -I folders, and lastly in
// the working directory, where drivers look too.
func (l *loader) search(from *source, h header) (*source, error) {
	dirs := slices.Concat([]string{from.dir}, l.cfg.IncludeDirs, []string{""})
	first := 0
	if h.next {
		first = from.found + 1
	} else if h.angled {
		first = 1
	}
	why := errNotFound
	for i := first; i < len(dirs); i++ {
		src, err := l.load(join(dirs[i], h.name), i)
		switch {
		case errors.Is(err, errDirectory):
			why = err
		case !errors.Is(err, errMissing):
			return src, err
		}
	}
	return nil, why
}

func (l *loader) load(name string, found int) (*source, error) {
	got, ok := l.byPath[name]
	if !ok {
		got.src, got.err = l.open(name, found)
		var pathErr *fs.PathError
		if errors.Is(got.err, fs.ErrNotExist) || errors.Is(got.err, syscall.ENOTDIR) {
			got.err = errMissing
		} else if errors.As(got.err, &pathErr) {
			got.err = pathErr.Err
		}
		l.byPath[name] = got
	}
	return got.src, got.err
}

func (l *loader) open(name string, found int) (*source, error) {
	full, info, err := l.stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errDirectory
	case !info.Mode().IsRegular(): // Opening a pipe could block for ever.
		return nil, errIrregular
	case l.byFile[full] != nil:
		return l.byFile[full], nil
	}
	text, err := l.read(full, info.Size())
	if err != nil {
		return nil, err
	}
	src := &source{found: found}
	src.dir, _ = path.Split(name)
	src.fault = lex.Try(func() {
		src.File = l.set.Add(path.Clean(name), text)
		src.index(l.set, l.tested)
	})
	l.byFile[full] = src
	return src, nil
}

// stat returns the one path that all names of a file lead to.
func (l *loader) stat(name string) (full string, info fs.FileInfo, err error) {
	if l.cfg.FS != nil {
		full = path.Clean(name)
		info, err = fs.Stat(l.cfg.FS, full)
		return full, info, err
	}
	full = name
	if info, err = os.Stat(full); err != nil {
		return "", nil, err
	}
	if !filepath.IsAbs(full) {
		wd, err := os.Getwd()
		if err != nil {
			return "", nil, err
		}
		full = join(wd, full)
	}
	full, err = filepath.EvalSymlinks(full)
	return full, info, err
}

// read returns the bytes that stat counted, up to just past the limit.
func (l *loader) read(full string, size int64) (string, error) {
	if l.cfg.FS != nil {
		data, err := fs.ReadFile(l.cfg.FS, full)
		return string(data), err
	}
	f, err := os.Open(full)
	if err != nil {
		return "", err
	}
	data := make([]byte, min(size, lex.MaxFileSize+1))
	_, err = io.ReadFull(f, data)
	return string(data), errors.Join(err, f.Close())
}
