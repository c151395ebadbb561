package doctest

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/test/apptest"
)

var (
	fileNamePattern = regexp.MustCompile(`^(?://|/\*) *([\w-]+\.(?:cl|h))\b`)
	generatePattern = regexp.MustCompile(`(?m)^//go:generate (?:go tool )?clbindgen (.*)`)
)

// generate makes a package in folder that holds the bindings for a page's c blocks.
func generate(app apptest.Dir, folder string, p page) error {
	sources := map[string]string{}
	var commands []string
	for _, b := range p.blocks {
		switch b.language {
		case "c":
			name := "page.cl"
			if match := fileNamePattern.FindStringSubmatch(b.text); match != nil {
				name = match[1]
			}
			sources[name] += fmt.Sprintf("#line %d %q\n%s", b.line, p.name, b.text)
		case "go":
			for _, match := range generatePattern.FindAllStringSubmatch(b.text, -1) {
				commands = append(commands, match[1])
			}
		}
	}
	var left []string
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		app.Write(path.Join(folder, name), sources[name])
		if path.Ext(name) == ".cl" && strings.Contains(sources[name], "kernel") {
			left = append(left, name)
		}
	}
	text := "package page\n\n"
	for _, command := range commands {
		words, before := strings.Fields(command), len(left)
		if slices.Contains(words, "-binaries") {
			continue // those are made on a device
		}
		if left = slices.DeleteFunc(left, func(name string) bool { return slices.Contains(words, name) }); len(left) < before {
			text += "//go:generate go tool clbindgen " + command + "\n"
		}
	}
	if len(left) > 0 {
		text += "//go:generate go tool clbindgen " + strings.Join(left, " ") + "\n"
	}
	app.Write(path.Join(folder, "page.go"), text)
	if out, err := app.Try("go", "generate", "./"+folder); err != nil {
		return fmt.Errorf("%s: generating bindings for its c blocks: %w\n%s", p.name, err, out)
	}
	return nil
}
