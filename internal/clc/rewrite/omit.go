package rewrite

import (
	"maps"
	"slices"
	"sort"
	"strconv"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// A topLevel is a declaration at file scope.
type topLevel struct {
	// first and last are the indices of its tokens. name is that of a function's name,
	// or else equal to first.
	first, last, name int
	declares          []lex.Sym
	// kernel is set if it declares a kernel, and omitted if that is to be left out.
	kernel, omitted bool
	// cut is set while nothing that stays is known to need it.
	cut bool
}

// An omitter finds the declarations to leave out with some kernels.
type omitter struct {
	*clc.Parser
	editor *cpp.Editor
	decls  []*topLevel // in order
	byName map[lex.Sym][]*topLevel
}

// findOmissions returns the declarations that only the omitted kernels name, and those of them that
// no other value of a macro could name either. consts lists the constants that are checked.
func findOmissions(p *clc.Program, consts []*clc.Const) (unnamed, unneeded []*topLevel) {
	if len(p.Omitted) == 0 {
		return nil, nil
	}
	o := &omitter{Parser: p.Parser, editor: p.Parser.Unit.NewEditor(), byName: map[lex.Sym][]*topLevel{}}
	o.listDeclarations()

	// First cut all that the kernels reach, and then restore all that the rest reaches.
	var reached []lex.Sym
	for _, f := range p.Omitted {
		for _, d := range o.byName[o.Tokens[f.NameIndex].Sym] {
			if d.kernel {
				if why := o.obstacle(d); why != "" {
					lex.Fail(o.Tokens[d.name].Pos, "cannot omit kernel %s: %s; skip it instead", o.Set.Spelling(o.Tokens[f.NameIndex].Sym), why)
				}
				d.omitted, d.cut = true, true
				reached = o.appendNames(reached, d.first, d.last+1)
			}
		}
	}
	o.follow(reached, func(d *topLevel) bool {
		d.cut = d.cut || !d.kernel && o.obstacle(d) == ""
		return d.cut
	})
	unnamed = o.restore(append(o.namesThatStay(consts), o.namesOfTypes(p.Exported)...))
	o.checkNoCallers()
	return unnamed, o.restore(o.choosableNames())
}

// restore keeps the declarations that some names reach, and returns those that are still cut.
func (o *omitter) restore(names []lex.Sym) []*topLevel {
	o.follow(names, func(d *topLevel) bool {
		restored := d.cut && !d.omitted
		d.cut = d.omitted
		return restored
	})
	return slices.DeleteFunc(slices.Clone(o.decls), func(d *topLevel) bool { return !d.cut })
}

// listDeclarations fills in decls and byName.
func (o *omitter) listDeclarations() {
	byFirst := map[int]*topLevel{}
	add := func(name lex.Sym, first, last int) *topLevel {
		if byFirst[first] == nil {
			byFirst[first] = &topLevel{first: first, last: last, name: first}
		}
		d := byFirst[first]
		d.declares = append(d.declares, name)
		o.byName[name] = append(o.byName[name], d)
		return d
	}
	for _, n := range o.Outline.Names {
		add(n.Sym, n.From, n.To-1)
	}
	for _, f := range slices.Concat(o.Outline.Functions, o.Outline.Prototypes) {
		last := f.To - 1
		if o.TokenAt(f.Body).Sym != '{' {
			last = o.FindEither(f.Body, ';', ';')
		}
		d := add(f.Name, f.Start, last)
		d.name, d.kernel = f.From, d.kernel || o.Functions[f.Name].IsKernel
	}
	o.decls = slices.SortedFunc(maps.Values(byFirst), func(a, b *topLevel) int { return a.first - b.first })
}

// obstacle says why d cannot be cut, or returns "".
func (o *omitter) obstacle(d *topLevel) string {
	atName, atEnd := o.Unit.BranchAt(d.name), o.Unit.BranchAt(d.last)
	switch {
	case d.last >= len(o.Tokens):
		return "its declaration does not end"
	case atName != atEnd && (atName == nil || atEnd == nil || *atName != *atEnd):
		return "its name and its end are in different branches of an #if"
	case !o.editor.CanCut(d.first, d.last):
		return "a macro makes it together with other declarations, and cannot be written out"
	case d.kernel && len(d.declares) > 1:
		return "its declaration also declares something else"
	}
	return ""
}

// appendNames appends the identifiers among the tokens in [from, to), and in the
// skipped branches between them.
func (o *omitter) appendNames(names []lex.Sym, from, to int) []lex.Sym {
	names = appendIdentifiers(names, o.Tokens[from:to])
	for _, event := range o.Unit.BranchEventsIn(from+1, to) {
		names = appendIdentifiers(names, event.Text)
	}
	return names
}

func appendIdentifiers(names []lex.Sym, toks []lex.Token) []lex.Sym {
	for _, t := range toks {
		if t.Kind == lex.Ident {
			names = append(names, t.Sym)
		}
	}
	return names
}

// namesThatStay returns the identifiers outside the declarations that are cut, on this
// device or another.
func (o *omitter) namesThatStay(consts []*clc.Const) []lex.Sym {
	var names []lex.Sym
	for i, t := range o.Tokens {
		if t.Kind == lex.Ident && !o.isCut(i, i) {
			names = append(names, t.Sym)
		}
	}
	for _, event := range o.Unit.BranchEvents {
		if !o.isCut(int(event.Index)-1, int(event.Index)) {
			names = appendIdentifiers(names, event.Text)
		}
	}
	// Another device may expand a macro otherwise.
	for _, x := range o.Unit.Expansions {
		if !o.isCut(int(x.From), int(max(x.From, x.To-1))) {
			names = append(names, o.conditionalMacros(x)...)
		}
	}
	for _, c := range consts {
		names = append(names, o.Set.Intern(c.Name))
	}
	return names
}

// namesOfTypes returns the typedefs and tags of some types.
func (o *omitter) namesOfTypes(types []*clc.TypeNode) (names []lex.Sym) {
	for _, n := range types {
		names = append(names, o.Set.Intern(n.Name), o.Set.Intern(n.Tag))
	}
	return names
}

// conditionalMacros returns the macros of an expansion that have several definitions.
func (o *omitter) conditionalMacros(x cpp.Expansion) []lex.Sym {
	return slices.DeleteFunc(slices.Clone(x.Macros), func(name lex.Sym) bool {
		history := o.Unit.Histories[name]
		return history == nil || !history.Conditional || len(history.Defs) < 2
	})
}

// isCut reports whether the tokens at two indices lie in one declaration that is cut.
func (o *omitter) isCut(first, last int) bool {
	i := sort.Search(len(o.decls), func(i int) bool { return o.decls[i].last >= last })
	return i < len(o.decls) && o.decls[i].first <= first && o.decls[i].cut
}

// follow visits the declarations of names. Where visit returns true, it goes on to the
// names in that declaration. A macro leads to the names in all its definitions.
func (o *omitter) follow(names []lex.Sym, visit func(*topLevel) bool) {
	seen, visited := map[lex.Sym]bool{}, map[*topLevel]bool{}
	for len(names) > 0 {
		name := names[len(names)-1]
		names = names[:len(names)-1]
		if seen[name] {
			continue
		}
		seen[name] = true
		if history := o.Unit.Histories[name]; history != nil {
			for _, m := range history.Defs {
				names = appendIdentifiers(names, m.Body)
			}
		}
		for _, d := range o.byName[name] {
			if !visited[d] && visit(d) {
				names = o.appendNames(names, d.first, d.last+1)
				for _, x := range o.Unit.ExpansionsIn(d.first, d.last+1) {
					names = append(names, o.conditionalMacros(x)...)
				}
			}
			visited[d] = true
		}
	}
}

// checkNoCallers fails if text that stays calls a kernel that does not.
func (o *omitter) checkNoCallers() {
	isOmitted := func(d *topLevel) bool { return d.omitted }
	for i, t := range o.Tokens {
		if o.TokenAt(i+1).Sym == '(' && slices.ContainsFunc(o.byName[t.Sym], isOmitted) && !o.isCut(i, i) {
			lex.Fail(t.Pos, "cannot omit kernel %s, which is called here; omit its caller too, or skip it instead", o.Set.Spelling(t.Sym))
		}
	}
}

// cutFrom has an editor leave out the declarations. A function leaves a prototype
// behind, which takes any attribute that only another device sees before it.
func cutFrom(editor *cpp.Editor, omissions []*topLevel) {
	for i, d := range omissions {
		standIn := ""
		if d.name != d.first {
			standIn = "void clbindgen_omitted_" + strconv.Itoa(i+1) + "(void);"
		}
		if d.kernel {
			standIn = "__kernel " + standIn
		}
		editor.Cut(d.first, d.last, standIn)
	}
}
