package output

import (
	"cmp"
	"maps"
	"os"
	"slices"

	"github.com/clbindgen/clbindgen/gen/internal/gopkg"
	"github.com/clbindgen/clbindgen/internal/bind"
	"github.com/clbindgen/clbindgen/internal/origin"
)

// Origins lists, for each output in dir, the files that it is generated from: those that its
// programs read, and the files of directives. It leaves out any to which the way from dir
// depends on the machine.
func Origins(dir string, programs []*bind.Program, directives []string) (map[string][]origin.File, error) {
	common := map[string]string{}
	for _, path := range directives {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		common[path] = string(text)
	}
	origins := map[string][]origin.File{}
	for _, p := range programs {
		texts := maps.Clone(common)
		maps.Insert(texts, p.Model.Parser.Unit.Files())
		for path, text := range texts {
			if place := gopkg.Locate(dir, path); !place.External {
				f := origin.File{Path: place.Path, IsDirectives: slices.Contains(directives, path)}
				f.Digest = f.DigestOf([]byte(text))
				origins[p.Output] = append(origins[p.Output], f)
			}
		}
	}
	for output, files := range origins {
		slices.SortFunc(files, func(a, b origin.File) int {
			return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Digest, b.Digest))
		})
		origins[output] = slices.Compact(files)
	}
	return origins, nil
}
