package clc

import (
	"cmp"
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// External is a function or a variable that a linker matches by its name alone.
type External struct {
	Name string
	// Index is that of its name in its definition, or else in its last declaration.
	Index     int
	IsDefined bool
	// Type is that of a variable, or of a function's result.
	Type       *syntax.Type
	IsFunction bool
	Params     []*syntax.Type
}

// Externals returns those that the program defines or uses, in source order.
func (p *Parser) Externals() (externals []External) {
	mentions := map[string]int{}
	for _, t := range p.Tokens {
		mentions[p.Set.Spelling(t.Sym)]++
	}
	for _, v := range p.FileVariables() {
		isDefined := !p.hasWord(v.Declaration.From, v.Index, "extern")
		if !p.hasWord(v.Declaration.From, v.Index, "static") && (isDefined || mentions[v.Name] > 1) {
			externals = append(externals, External{Name: v.Name, Index: v.Index, IsDefined: isDefined, Type: v.Type})
		}
	}
	p.swapLimits()
	defer p.swapLimits()
	isInternal := func(h *Header) bool {
		return p.hasWord(h.Start, h.NameIndex, "static", "inline", "__inline", "__inline__")
	}
	for _, f := range p.Functions {
		if f.attrs.overloadable || slices.ContainsFunc(f.Headers, isInternal) {
			continue
		}
		h := f.Headers[len(f.Headers)-1]
		if i := slices.IndexFunc(f.Headers, func(h *Header) bool { return h.Defines }); i >= 0 {
			h = f.Headers[i]
		}
		tree := p.signature(h)
		if h.incomplete || !h.Defines && mentions[tree.Name] == len(f.Headers) {
			continue
		}
		e := External{Name: tree.Name, Index: h.NameIndex, IsDefined: h.Defines, Type: tree.Result, IsFunction: true}
		for _, param := range tree.Params {
			e.Params = append(e.Params, param.Type)
		}
		externals = append(externals, e)
	}
	slices.SortFunc(externals, func(a, b External) int { return cmp.Compare(a.Index, b.Index) })
	return externals
}

// hasWord reports whether one of some words is among the tokens in [from, to).
func (p *Parser) hasWord(from, to int, words ...string) bool {
	for i := from; i < to; i++ {
		if slices.Contains(words, p.Set.Spelling(p.Tokens[i].Sym)) {
			return true
		}
	}
	return false
}
