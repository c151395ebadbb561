package gopkg

import (
	"bytes"
	"errors"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// Directive is a go:generate line that mentions clbindgen.
type Directive struct {
	Pos token.Position
	// Args holds the words after the command.
	Args []string
	// Opaque is set when the line runs clbindgen through another program, such
	// as a shell, so that Args is unknown.
	Opaque bool
}

// directives reads lines as go generate does: without regard to Go's syntax,
// with quoted words, -command aliases and variables.
func directives(file, pkg string, text []byte) []Directive {
	var found []Directive
	aliases := map[string][]string{}
	n := 0
	for line := range bytes.Lines(text) {
		n++
		rest, ok := bytes.CutPrefix(line, []byte("//go:generate"))
		if !ok || len(rest) == 0 || rest[0] != ' ' && rest[0] != '\t' {
			continue
		}
		words, err := splitWords(strings.TrimSpace(string(rest)))
		if err != nil || len(words) == 0 {
			continue // go generate refuses the line itself
		}
		if alias, ok := aliases[words[0]]; ok {
			words = slices.Concat(alias, words[1:])
		}
		if words[0] == "-command" && len(words) > 2 {
			aliases[words[1]] = words[2:]
			continue
		}
		d := Directive{Pos: token.Position{Filename: file, Line: n, Column: 1}}
		for i, w := range words {
			words[i] = os.Expand(w, func(name string) string {
				if value, ok := lineVariable(name, pkg, d.Pos); ok {
					return value
				}
				return environmentVariable(name)
			})
		}
		d.Args, ok = arguments(words)
		d.Opaque = !ok
		if ok || slices.ContainsFunc(strings.Fields(strings.Join(words, " ")), isTool) {
			found = append(found, d)
		}
	}
	return found
}

// lineVariable returns the value of a variable that go generate sets for the line at pos.
func lineVariable(name, pkg string, pos token.Position) (value string, ok bool) {
	switch name {
	case "GOFILE":
		return filepath.Base(pos.Filename), true
	case "GOLINE":
		return strconv.Itoa(pos.Line), true
	case "GOPACKAGE":
		return pkg, true
	case "DOLLAR":
		return "$", true
	case "PWD":
		dir, err := filepath.Abs(filepath.Dir(pos.Filename))
		return dir, err == nil
	}
	return "", false
}

// environmentVariable returns the value that go generate gives any other variable.
func environmentVariable(name string) string {
	value, set := os.LookupEnv(name)
	switch {
	case name == "GOOS" && !set:
		return runtime.GOOS
	case name == "GOARCH" && !set:
		return runtime.GOARCH
	}
	return value
}

// arguments returns what follows "clbindgen", "go tool clbindgen" or
// "go run PATH/clbindgen".
func arguments(words []string) ([]string, bool) {
	i := slices.IndexFunc(words, isTool)
	if i == 0 || i >= 2 && words[0] == "go" && (words[1] == "tool" || words[1] == "run") {
		return words[i+1:], true
	}
	return nil, false
}

func isTool(word string) bool {
	name, _, _ := strings.Cut(path.Base(filepath.ToSlash(word)), "@")
	return strings.TrimSuffix(name, ".exe") == "clbindgen"
}

// splitWords splits at blanks, and unquotes words that are Go strings.
func splitWords(line string) ([]string, error) {
	var words []string
	for {
		line = strings.TrimLeft(line, " \t")
		if line == "" {
			return words, nil
		}
		end := strings.IndexAny(line+" ", " \t")
		word := line[:end]
		if line[0] == '"' {
			quoted, err := strconv.QuotedPrefix(line)
			if err != nil {
				return nil, errors.New("bad quoted string")
			}
			word, _ = strconv.Unquote(quoted)
			end = len(quoted)
		}
		words, line = append(words, word), line[end:]
	}
}
