// Package kernelfact is how generated bindings tell package vet what Go's types cannot
// say about a kernel. The generator writes a line above the kernel's variable:
//
//	//clbindgen:kernel {"dims":2,"optional":[3]}
//	var kernelBlur = BlurProgram.Kernel("blur")
//
// A kernel without that line has one dimension, and no optional parameter.
package kernelfact

import (
	"encoding/json"
	"strings"
)

const prefix = "//clbindgen:kernel "

// Fact describes one kernel.
type Fact struct {
	// Dims is how many dimensions its work size has, if that is more than one.
	Dims int `json:"dims,omitempty"`
	// Optional holds the positions, among its parameters, of those that may be nil.
	Optional []int `json:"optional,omitempty"`
}

// Comment returns the line that states f, or "" if none is needed.
func (f Fact) Comment() string {
	if f.Dims == 0 && len(f.Optional) == 0 {
		return ""
	}
	data, _ := json.Marshal(f) // Integers cannot fail to encode.
	return prefix + string(data)
}

// Parse reads a line that [Fact.Comment] wrote. It returns false for any other comment.
func Parse(comment string) (f Fact, ok bool) {
	data, ok := strings.CutPrefix(comment, prefix)
	ok = ok && json.Unmarshal([]byte(data), &f) == nil
	return f, ok
}
