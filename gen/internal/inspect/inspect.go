// Package inspect prints a parsed program as JSON.
package inspect

import (
	"encoding/json"
	"io"
	"strconv"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/analysis"
)

type program struct {
	Kernels    []kernel    `json:"kernels"`
	Directives []directive `json:"directives,omitempty"`
}

type kernel struct {
	Name        string      `json:"name"`
	Pos         string      `json:"pos"`
	Signature   string      `json:"signature"`
	Doc         string      `json:"doc,omitempty"`
	Directives  []directive `json:"directives,omitempty"`
	Unsupported string      `json:"unsupported,omitempty"`
	ReqdGroup   []int       `json:"reqd_work_group_size"`
	workSize
	Params []param `json:"params"`
}

type directive struct {
	Name string `json:"name"`
	Args string `json:"args"`
	Pos  string `json:"pos"`
}

// param describes what a pointer points to, or else the parameter itself.
type param struct {
	Name        string       `json:"name"`
	Pos         string       `json:"pos"`
	Space       string       `json:"space"`
	Pointer     bool         `json:"pointer"`
	Const       bool         `json:"const"`
	Access      *string      `json:"access"`
	Type        string       `json:"type"`
	Spelling    string       `json:"spelling"`
	Size        *int         `json:"size"`
	Align       *int         `json:"align"`
	Fields      []field      `json:"fields"`
	Enumerators []enumerator `json:"enumerators,omitempty"`
	// Bounded is set for a pointer, and Unbounded says why it is false.
	Bounded   *bool  `json:"bounded,omitempty"`
	Unbounded *cause `json:"unbounded,omitempty"`
}

// cause says where and why something could not be proved.
type cause struct {
	Pos    string `json:"pos"`
	Reason string `json:"reason"`
}

type field struct {
	Name     string `json:"name"`
	Spelling string `json:"spelling"`
	Offset   int    `json:"offset"`
	Size     int    `json:"size"`
}

type enumerator struct {
	Name  string      `json:"name"`
	Value json.Number `json:"value"`
}

// Write prints the kernels of p, with their layouts, as indented JSON.
func Write(w io.Writer, model *clc.Program) error {
	p := analysis.New(model)
	out := program{Kernels: []kernel{}, Directives: directives(p.Directives)}
	for _, k := range p.Kernels {
		described := describeKernel(k, p.Accesses(k))
		if k.Err == nil {
			described.workSize = describeWorkSize(p, k)
		}
		out.Kernels = append(out.Kernels, described)
	}
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(out)
}

func directives(list []clc.Directive) []directive {
	var out []directive
	for _, d := range list {
		out = append(out, directive{d.Name, d.Args, d.Pos.String()})
	}
	return out
}

func describeKernel(k *clc.Kernel, accesses analysis.Accesses) kernel {
	out := kernel{
		Name: k.Name, Pos: k.Pos.String(), Signature: k.Signature, Doc: k.Doc,
		Directives: directives(k.Directives), Params: []param{},
	}
	if k.Err != nil {
		out.Unsupported = k.Err.Error()
	}
	if k.ReqdGroup[0] != 0 {
		out.ReqdGroup = k.ReqdGroup[:]
	}
	for i, p := range k.Params {
		described := describeParam(p)
		if p.Pointer && k.Err == nil {
			doubt := accesses.Unbounded[i]
			bounded := doubt == nil
			described.Bounded = &bounded
			if doubt != nil {
				described.Unbounded = &cause{doubt.Pos.String(), doubt.Msg}
			}
		}
		out.Params = append(out.Params, described)
	}
	return out
}

func describeParam(p clc.Param) param {
	t := p.Type
	out := param{
		Name: p.Name, Pos: p.Pos.String(), Space: p.Space.String(), Pointer: p.Pointer,
		Const: p.Const, Type: t.Kind.String(), Spelling: t.String(),
	}
	if p.Access != clc.NoAccess {
		access := p.Access.String()
		out.Access = &access
	}
	switch t.Kind {
	case clc.Vector:
		out.Type = t.String()
	case clc.Enum:
		out.Type = t.Elem.String()
	case clc.Incomplete:
		out.Type = clc.Struct.String()
	case clc.Struct, clc.Union:
		out.Fields = []field{}
	}
	if t.Align != 0 {
		out.Size, out.Align = &t.Size, &t.Align
	}
	for _, f := range t.Fields {
		out.Fields = append(out.Fields, field{f.Name, f.Type.String(), f.Offset, f.Type.Size})
	}
	for _, e := range t.Enumerators {
		value := strconv.FormatInt(e.Value, 10)
		if t.Elem.Kind == clc.ULong {
			value = strconv.FormatUint(uint64(e.Value), 10)
		}
		out.Enumerators = append(out.Enumerators, enumerator{e.Name, json.Number(value)})
	}
	return out
}
