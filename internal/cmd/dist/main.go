// Dist builds the release archives. Run it in the root of the checkout:
//
//	go run ./internal/cmd/dist [-o DIR] [OS/ARCH...]
//
// It writes one archive for each target, and SHA256SUMS. An archive holds both
// commands, the manual, and the licences of the modules linked in (that of
// golang.org/x is also the standard library's). The version is the one that Go
// derives from the git tag or commit. The same commit and Go version give the
// same bytes.
package main

import (
	"cmp"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

var allTargets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

func main() {
	out := flag.String("o", "dist", "the folder to write to")
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = allTargets
	}
	if err := release(os.Stdout, *out, targets); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

// release writes nothing unless every target builds.
func release(stdout io.Writer, out string, targets []string) error {
	for _, target := range targets {
		if !slices.Contains(allTargets, target) {
			return fmt.Errorf("unknown target %q; choose from %s", target, strings.Join(allTargets, " "))
		}
	}
	archives := map[string][]byte{}
	for _, target := range targets {
		name, data, err := archive(target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		archives[name] = data
		fmt.Fprintln(stdout, filepath.Join(out, name))
	}
	var sums []byte
	for _, name := range slices.Sorted(maps.Keys(archives)) {
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archives[name]), name)
	}
	archives["SHA256SUMS"] = sums
	err := os.MkdirAll(out, 0o777)
	for name, data := range archives {
		err = cmp.Or(err, os.WriteFile(filepath.Join(out, name), data, 0o666))
	}
	return err
}

func archive(target string) (name string, data []byte, err error) {
	bin, err := os.MkdirTemp("", "clbindgen-dist")
	if err != nil {
		return "", nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(bin)) }()

	system, arch, _ := strings.Cut(target, "/")
	// An empty variable would let a setting from "go env -w" through.
	env := []string{"GOOS=" + system, "GOARCH=" + arch, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0",
		"GOWORK=off", "GOFLAGS=-trimpath", "GOFIPS140=off", "GOEXPERIMENT=,"}
	if _, err := goCommand(env, "build", "-ldflags=-s -w", "-o", bin+string(filepath.Separator), "./cmd/clbindgen", "./cmd/clbindgen-vet"); err != nil {
		return "", nil, err
	}
	files, version, err := contents(bin)
	if err != nil {
		return "", nil, err
	}
	name = strings.Join([]string{"clbindgen", version, system, arch}, "_")
	if system == "windows" {
		data, err = packZip(name, files)
		return name + ".zip", data, err
	}
	data, err = packTar(name, files)
	return name + ".tar.gz", data, err
}

// contents lists what goes with the commands in bin, and returns their version.
func contents(bin string) (files []file, version string, err error) {
	commands, err := os.ReadDir(bin)
	if err != nil {
		return nil, "", err
	}
	linked := map[string]bool{}
	for _, command := range commands {
		source := filepath.Join(bin, command.Name())
		info, err := buildinfo.ReadFile(source)
		if err != nil {
			return nil, "", err
		}
		files = append(files, file{command.Name(), source, 0o755})
		version = strings.Trim(info.Main.Version, "()")
		for _, dep := range info.Deps {
			linked[dep.Path] = true
		}
	}
	files = append(files, file{"LICENSE", "LICENSE", 0o644}, file{"README.md", "README.md", 0o644}, file{"CHANGELOG.md", "CHANGELOG.md", 0o644})
	err = fs.WalkDir(os.DirFS("."), "docs", func(name string, e fs.DirEntry, err error) error {
		if err == nil && e.Type().IsRegular() && !strings.HasPrefix(e.Name(), ".") {
			files = append(files, file{name, name, 0o644})
		}
		return err
	})
	if err != nil {
		return nil, "", err
	}
	for _, module := range slices.Sorted(maps.Keys(linked)) {
		dir, err := goCommand([]string{"GOWORK=off", "GOFLAGS=-mod=readonly"}, "list", "-m", "-f", "{{.Dir}}", module)
		if err != nil {
			return nil, "", err
		}
		files = append(files, file{path.Join("licenses", module, "LICENSE"), filepath.Join(dir, "LICENSE"), 0o644})
	}
	return files, version, nil
}

func goCommand(env []string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(cmd.Environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}
