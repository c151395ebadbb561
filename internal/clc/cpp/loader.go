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

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// loader finds and reads files. Its paths have forward slashes.
type loader struct {
	set    *lex.Set
	cfg    Config
	byPath map[string]loaded
	byFile map[string]*source // by path with links resolved
	tested map[lex.Sym]bool
	// relativeNames caches the results of relative.
	relativeNames map[string]string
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
	return loader{set, cfg, map[string]loaded{}, map[string]*source{}, map[lex.Sym]bool{}, map[string]string{}}
}

func slashed(name string) string { return filepath.ToSlash(name) }

// join appends a name to a folder. It does not clean the result, because ".." after
// a symbolic link does not simply undo the element before it.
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
	relative, ok := l.relativeNames[name]
	if ok {
		return relative
	}
	relative = path.Base(name)
	if dir, err := os.Getwd(); err == nil {
		if rel, err := filepath.Rel(dir, name); err == nil && filepath.IsLocal(rel) {
			relative = slashed(rel)
		}
	}
	l.relativeNames[name] = relative
	return relative
}

// loadRoot loads a file that the caller named. If search is set, the file is looked
// for as an #include would.
func (l *loader) loadRoot(name string, search bool) (*source, error) {
	if search {
		return l.find(&source{}, header{name: slashed(name)})
	}
	return failIfMalformed(l.load(slashed(name), 0))
}

func (l *loader) find(from *source, h header) (*source, error) {
	return failIfMalformed(l.search(from, h))
}

func (l *loader) exists(from *source, h header) bool {
	src, _ := l.search(from, h)
	return src != nil
}

// failIfMalformed passes on the result of loading a file, but fails if the file has
// a lexical error or unbalanced conditionals.
func failIfMalformed(src *source, err error) (*source, error) {
	if src != nil && src.err != nil {
		panic(src.err)
	}
	return src, err
}

// search looks beside the including file, in the -I folders, and lastly in
// the working directory, where drivers look too.
func (l *loader) search(from *source, h header) (*source, error) {
	dirs := slices.Concat([]string{from.dir}, l.cfg.IncludeDirs, []string{""})
	first := 0
	if h.next {
		first = from.searchIndex + 1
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

func (l *loader) load(name string, searchIndex int) (*source, error) {
	got, ok := l.byPath[name]
	if !ok {
		got.src, got.err = l.open(name, searchIndex)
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

func (l *loader) open(name string, searchIndex int) (*source, error) {
	full, info, err := l.stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errDirectory
	case !info.Mode().IsRegular(): // Opening a pipe could block forever.
		return nil, errIrregular
	case l.byFile[full] != nil:
		return l.byFile[full], nil
	}
	text, err := l.read(full, info.Size())
	if err != nil {
		return nil, err
	}
	src := &source{searchIndex: searchIndex}
	src.dir, _ = path.Split(name)
	src.err = lex.Try(func() {
		src.File = l.set.Add(path.Clean(name), text)
		src.refuseRawString(l.set)
		src.indexDirectives(l.set, l.tested)
	})
	l.byFile[full] = src
	return src, nil
}

// stat returns a file's information and its canonical path, which is the same for
// all its names.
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

// read returns the contents of a file of a known size. It reads at most one byte
// past the size limit, which is enough for the lexer to refuse the file.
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
