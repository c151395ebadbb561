package device

import (
	"io/fs"
	"testing/fstest"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/describe"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// Inspector is the [reading.Inspector].
type Inspector struct{}

// Constants implements [reading.Inspector].
func (Inspector) Constants(in reading.Input, names []string) (map[string]string, error) {
	s := &source{input: in, keepsMacros: true}
	if err := s.parse(); err != nil {
		return nil, err
	}
	values, program := map[string]string{}, clc.Program{Parser: s.parser}
	for _, name := range names {
		if c, err := program.Const(name); err == nil {
			values[name] = describe.Const(c).Value
		} else if s.parser.Unit.Macro(s.parser.Set.Intern(name)) != nil {
			values[name] = ""
		}
	}
	return values, nil
}

// filesOf returns a file system that holds texts, by name.
func filesOf(texts map[string]string) fs.FS {
	files := fstest.MapFS{}
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}
