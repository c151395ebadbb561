package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/rt"
)

// A workload is what a file says about one kernel, at one size. The package comment has the format.
type workload struct {
	kernel, label  string
	files, options []string
	definitions    definitions
	global, group  []int // C's. The group may be empty
	keepsGroup     bool
	specialized    []string // nil for all integer parameters
}

// A definition is the right side of a line "NAME = ...".
type definition struct {
	kind    definitionKind
	integer int64   // of an integerValue
	float   float64 // of a floatValue
	length  int     // of memory, in elements
	limits  []int64 // of a randomBuffer: LOW and HIGH, or none
}

type definitionKind string

const (
	integerValue definitionKind = "integer"
	floatValue   definitionKind = "float"
	zeroBuffer   definitionKind = "zeros"
	randomBuffer definitionKind = "random"
	localMemory  definitionKind = "local"
)

// workloadReader holds what the lines of a file have said so far.
type workloadReader struct {
	folder string
	size   string   // the one to read
	sizes  []string // those that the file has
	shared workload // what the lines without indentation say
	all    []*workload
}

// readWorkloads reads a file's workloads, at one of its sizes.
func readWorkloads(path, size string) ([]*workload, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r := workloadReader{folder: filepath.Dir(path), size: size, shared: workload{definitions: definitions{}}}
	for i, line := range strings.Split(string(text), "\n") {
		if err := r.readLine(line); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
	}
	for _, w := range r.all {
		if err := w.checkComplete(); err != nil {
			return nil, fmt.Errorf("%s: kernel %s: %w", path, w.label, err)
		}
	}
	return r.all, nil
}

func (r *workloadReader) readLine(line string) error {
	line, _, _ = strings.Cut(line, "#")
	word, rest := cutWord(line)
	if word == "" {
		return nil
	}
	w := &r.shared
	if isIndented := line[0] == ' ' || line[0] == '\t'; isIndented {
		if len(r.all) == 0 {
			return errors.New("an indented line needs a kernel above it")
		}
		w = r.all[len(r.all)-1]
	}
	rest, isDefinition := strings.CutPrefix(rest, "=")
	rest, err := r.pickAlternative(rest)
	switch {
	case err != nil:
	case isDefinition:
		w.definitions[word], err = w.definitions.parseDefinition(rest)
	default:
		err = r.readSetting(w, word, rest)
	}
	return err
}

// cutWord returns the first word of text, and the rest.
func cutWord(text string) (word, rest string) {
	word, rest, _ = strings.Cut(strings.Join(strings.Fields(text), " "), " ")
	return word, rest
}

// pickAlternative returns the part of text that is for the size being read.
func (r *workloadReader) pickAlternative(text string) (string, error) {
	if alternatives := strings.Split(text, ";"); len(alternatives) > 1 {
		if len(alternatives) != len(r.sizes) {
			return "", fmt.Errorf("there are %d alternatives, but %d sizes", len(alternatives), len(r.sizes))
		}
		text = alternatives[slices.Index(r.sizes, r.size)]
	}
	return strings.TrimSpace(text), nil
}

func (r *workloadReader) readSetting(w *workload, word, rest string) (err error) {
	switch word {
	case "sizes":
		if r.sizes = strings.Fields(rest); !slices.Contains(r.sizes, r.size) {
			return fmt.Errorf("there is no size %s; give -size one of: %s", r.size, rest)
		}
	case "kernel":
		return r.addKernel(rest)
	case "file":
		w.files = strings.Fields(rest)
		for i, file := range w.files {
			if !filepath.IsAbs(file) {
				w.files[i] = filepath.Join(r.folder, file)
			}
		}
	case "options":
		w.options, err = w.definitions.parseOptions(rest)
	case "global":
		w.global, err = w.definitions.parseExtent(rest)
	case "group":
		w.group, err = w.definitions.parseExtent(rest)
	case "keep":
		w.keepsGroup = true
	case "specialize":
		w.specialized = append([]string{}, strings.Fields(strings.ReplaceAll(rest, ",", " "))...)
	default:
		return fmt.Errorf("a line starts with sizes, file, options, kernel, global, group, keep, specialize or \"NAME =\", and not with %s", word)
	}
	return err
}

// addKernel starts a workload from a copy of what all share.
func (r *workloadReader) addKernel(text string) error {
	name, label := cutWord(text)
	if name == "" {
		return errors.New("the kernel needs a name")
	}
	w := r.shared
	w.kernel, w.label, w.definitions = name, cmp.Or(label, name), maps.Clone(w.definitions)
	r.all = append(r.all, &w)
	return nil
}

func (d definitions) parseDefinition(text string) (definition, error) {
	word, rest := cutWord(text)
	if kind := definitionKind(word); kind == zeroBuffer || kind == randomBuffer || kind == localMemory {
		return d.parseMemory(kind, rest)
	}
	n, err := d.integer(text)
	if err == nil {
		return definition{kind: integerValue, integer: n}, nil
	}
	if f, notFloat := strconv.ParseFloat(text, 64); notFloat == nil {
		return definition{kind: floatValue, float: f}, nil
	}
	return definition{}, err
}

func (d definitions) parseMemory(kind definitionKind, text string) (definition, error) {
	const longest = 1<<31 - 1
	numbers, err := d.integers(text)
	switch {
	case err != nil:
		return definition{}, err
	case len(numbers) == 0 || numbers[0] < 1 || numbers[0] > longest:
		return definition{}, fmt.Errorf("%s needs a length from 1 to %d", kind, longest)
	case len(numbers) > 1 && (kind != randomBuffer || len(numbers) != 3 || numbers[2]-numbers[1] <= 0):
		return definition{}, errors.New("only random takes more than a length: a low limit, and a higher one")
	}
	return definition{kind: kind, length: int(numbers[0]), limits: numbers[1:]}, nil
}

func (d definitions) parseOptions(text string) (options []string, err error) {
	expanded := os.Expand(text, func(name string) string {
		n, failure := d.integer(name)
		err = cmp.Or(err, failure)
		return strconv.FormatInt(n, 10)
	})
	return strings.Fields(expanded), err
}

// parseExtent reads a size for each dimension.
func (d definitions) parseExtent(text string) ([]int, error) {
	numbers, err := d.integers(text)
	if err != nil {
		return nil, err
	}
	var extent []int
	for _, n := range numbers {
		if n < 1 || len(numbers) > 3 {
			return nil, fmt.Errorf("%s is not one to three positive sizes", text)
		}
		extent = append(extent, int(n))
	}
	return extent, nil
}

func (w *workload) checkComplete() error {
	switch {
	case len(w.files) == 0:
		return errors.New("it needs a file line")
	case len(w.global) == 0:
		return errors.New("it needs a global line")
	case len(w.group) > 0 && len(w.group) != len(w.global):
		return fmt.Errorf("its global size is %d-D, but its group is %d-D", len(w.global), len(w.group))
	}
	return nil
}

// cRange returns the sizes with which C launches the kernel.
func (w *workload) cRange() rt.Plan {
	r := rt.Plan{Dims: len(w.global)}
	copy(r.Global[:], w.global)
	for i, n := range w.group {
		r.Global[i], r.Group[i] = (w.global[i]+n-1)/n*n, n
	}
	return r
}
