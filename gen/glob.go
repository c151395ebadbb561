package gen

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// expand does for globs what a shell would, since go generate runs none. A file
// that comes up twice keeps its first place, so "util.cl *.cl" puts util.cl first.
func expand(patterns []string) ([]string, error) {
	var files []string
	seen := map[string]bool{}
	for _, pattern := range patterns {
		matches, err := expandOne(pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range matches {
			if !seen[name] {
				seen[name] = true
				files = append(files, name)
			}
		}
	}
	return files, nil
}

// expandOne returns the files that a pattern matches. A file whose own name is
// the pattern is the only match.
func expandOne(pattern string) ([]string, error) {
	name := pattern
	if !filepath.IsAbs(name) {
		name = filepath.Clean(name)
	}
	info, err := os.Stat(name)
	if err == nil && info.IsDir() {
		return nil, configErrorf("%s is a folder; did you mean %s?", pattern, filepath.Join(pattern, "*.cl"))
	}
	if err == nil || !strings.ContainsAny(pattern, "*?[") {
		return []string{name}, nil
	}
	matches, err := filepath.Glob(name)
	if err != nil {
		return nil, configErrorf("%s: %v", pattern, err)
	}
	isHidden := func(name string) bool { return filepath.Base(name)[0] == '.' }
	if !isHidden(pattern) {
		matches = slices.DeleteFunc(matches, isHidden)
	}
	if len(matches) == 0 {
		return nil, fmt.Errorf("no file matches %s", pattern)
	}
	return matches, nil
}
