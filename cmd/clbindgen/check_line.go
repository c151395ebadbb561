package main

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/generator/output"
)

// The result of a go:generate line depends on the working directory: includes are
// looked for there, and the embedded line map names files from there. So check
// does as go generate does, and runs each line as a process in the line's folder.

// checkLineFlag, as the first argument, makes clbindgen that process. It is not for users.
const checkLineFlag = "-internal-check-line"

// A lineResult is what the process reports. Its paths start from the line's folder.
type lineResult struct {
	Changes []output.Change
	// Faults have no Pos unless they are in a file.
	Faults []*clc.Error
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
	changes, err := changesFor(c, args)
	result := lineResult{Changes: slices.DeleteFunc(changes, output.Change.RemovesStub)}
	if err != nil {
		for _, fault := range flatten(err) {
			var inFile *clc.Error
			if !errors.As(fault, &inFile) || strings.HasPrefix(inFile.Pos.File, "<") {
				inFile = &clc.Error{Msg: fault.Error()}
			}
			result.Faults = append(result.Faults, inFile)
		}
	}
	return gob.NewEncoder(c.stdout).Encode(result)
}

// changesFor returns what a command line would change. It ignores -build, since
// staleness does not depend on a device, and CI may have none.
func changesFor(c console, args []string) ([]output.Change, error) {
	o, err := parseOptions(args)
	if err != nil {
		return nil, err
	}
	bound, err := o.prepare(c)
	if err != nil {
		return nil, err
	}
	changes, _, err := o.plan(bound)
	return changes, err
}
