package main

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/clbindgen/clbindgen/gen"
	"github.com/clbindgen/clbindgen/parser"
)

// The result of a go:generate line depends on the working directory: includes are
// looked for there, and the embedded line map names files from there. So check
// does as go generate does, and runs each line as a process in the line's folder.

// checkLineFlag, as the first argument, makes clbindgen that process. It is not for users.
const checkLineFlag = "-internal-check-line"

// A lineResult is what the process reports. Its paths start from the line's folder.
type lineResult struct {
	// Outputs lists the line's bindings, whether or not they are among the Changes.
	Outputs []string
	Changes []gen.Change
	Notes   []string
	// Faults have no Pos unless they are in a file.
	Faults []*parser.Error
}

// checkInFolder returns what clbindgen would do with args, if it ran in dir.
func checkInFolder(c console, dir string, args []string) (*lineResult, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("cannot run this line: %w", err)
	}
	cmd := exec.Command(self, append([]string{checkLineFlag}, args...)...)
	cmd.Args[0] = os.Args[0]
	cmd.Dir = dir
	cmd.Stderr = c.stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("cannot run this line: %w", err)
	}
	result := new(lineResult)
	if err := gob.NewDecoder(bytes.NewReader(out)).Decode(result); err != nil {
		return nil, fmt.Errorf("cannot read the result of this line: %w", err)
	}
	return result, nil
}

// runCheckLine is the other end of checkInFolder.
func runCheckLine(c console, args []string) error {
	var result lineResult
	if err := result.generate(args); err != nil {
		for _, fault := range flatten(err) {
			var inFile *parser.Error
			if !errors.As(fault, &inFile) || strings.HasPrefix(inFile.Pos.File, "<") {
				inFile = &parser.Error{Msg: fault.Error()}
			}
			result.Faults = append(result.Faults, inFile)
		}
	}
	return gob.NewEncoder(c.stdout).Encode(result)
}

// generate fills in r by generating in memory. It ignores -build, since staleness
// does not depend on a device, and CI may have none.
func (r *lineResult) generate(args []string) error {
	o, err := parseOptions(args)
	if err != nil {
		return err
	}
	if r.Outputs, err = o.Outputs(); err != nil {
		return err
	}
	if err := o.checkOneWriter(); err != nil {
		return err
	}
	o.Note = func(text string) { r.Notes = append(r.Notes, text) }
	bindings, err := gen.Load(o.Config)
	if err != nil {
		return err
	}
	r.Changes, err = bindings.Changes()
	return err
}
