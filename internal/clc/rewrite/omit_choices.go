package rewrite

import (
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// A choices finds the declarations that the text which stays could name, if a macro had another
// value. CAT(sum, WIDTH) may be sum4, although no token is. The values are not known until the
// program is built, so it goes by what is fixed in such a name.
type choices struct {
	*omitter
	// pieces holds the words that are pasted into names.
	pieces map[string]bool
	// arities holds the numbers of parameters of the functions that a macro stands for.
	arities map[int]bool
	// isSearched and pastes are by the name of a macro.
	isSearched, pastes map[lex.Sym]bool
}

// choosableNames returns the names of those declarations that are cut.
//
// One that uses half or double where the rest does not is left out all the same. It would fail the
// whole program on a device without that type, which is what omitting is for.
func (o *omitter) choosableNames() (names []lex.Sym) {
	c := &choices{omitter: o, pieces: map[string]bool{}, arities: map[int]bool{}, isSearched: map[lex.Sym]bool{}, pastes: map[lex.Sym]bool{}}
	for _, x := range o.Unit.Expansions {
		if x.To > x.From && !o.isCut(int(x.From), int(x.To-1)) && o.Variation.FromVaryingMacro(int(x.From)) {
			c.search(x.Source, nil)
		}
	}
	for _, event := range o.Unit.BranchEvents {
		if !o.isCut(int(event.Index)-1, int(event.Index)) {
			c.search(event.Text, nil)
		}
	}
	if len(c.pieces) == 0 && len(c.arities) == 0 {
		return nil
	}
	unportable := o.unportable()
	for _, d := range o.decls {
		if d.cut && !d.omitted && !unportable[d] && c.mayChoose(d) {
			names = append(names, d.declares...)
		}
	}
	return names
}

func (c *choices) mayChoose(d *topLevel) bool {
	if d.name != d.first && c.arities[c.arity(d)] {
		return true
	}
	return slices.ContainsFunc(d.declares, func(sym lex.Sym) bool {
		name := c.Set.Spelling(sym)
		for i := 1; i < len(name); i++ {
			if c.pieces[name[:i]] || c.pieces[name[i:]] {
				return true
			}
		}
		return false
	})
}

// search finds the pieces in some tokens and in the macros that they name, and reports whether any of
// those pastes. body is the macro that the tokens are the body of, or nil.
func (c *choices) search(toks []lex.Token, body *cpp.Macro) (pastes bool) {
	argumentsEnd := -1 // of a macro that pastes
	for i, t := range toks {
		pastes = pastes || t.Sym == lex.Paste
		if t.Kind != lex.Ident || body != nil && body.IsParam(i) {
			continue
		}
		if i < argumentsEnd || i > 0 && toks[i-1].Sym == lex.Paste || i+1 < len(toks) && toks[i+1].Sym == lex.Paste {
			c.addPiece(t.Sym)
		}
		if c.searchMacro(t.Sym) {
			pastes = true
			if i+1 < len(toks) && toks[i+1].Sym == '(' && i > argumentsEnd {
				argumentsEnd = lex.ClosingBracket(toks, i+1)
			}
		}
	}
	return pastes
}

// searchMacro is search for all the definitions of a name.
func (c *choices) searchMacro(name lex.Sym) (pastes bool) {
	history := c.Unit.Histories[name]
	if history == nil || c.isSearched[name] {
		return c.pastes[name]
	}
	c.isSearched[name] = true
	for _, m := range history.Defs {
		c.pastes[name] = c.search(m.Body, m) || c.pastes[name]
		if len(m.Body) == 1 && (history.SetByOption || c.Unit.TestedForDefinition(name)) {
			for _, d := range c.byName[m.Body[0].Sym] {
				if d.name != d.first {
					c.arities[c.arity(d)] = true
				}
			}
		}
	}
	return c.pastes[name]
}

// addPiece adds a word and, if it is a macro, those that it stands for.
func (c *choices) addPiece(sym lex.Sym) {
	word := c.Set.Spelling(sym)
	if c.pieces[word] {
		return
	}
	c.pieces[word] = true
	if history := c.Unit.Histories[sym]; history != nil {
		for _, m := range history.Defs {
			if len(m.Body) == 1 && m.Body[0].Kind == lex.Ident {
				c.addPiece(m.Body[0].Sym)
			}
		}
	}
}

// arity returns the number of commas in the parameter list of a function.
func (o *omitter) arity(function *topLevel) (commas int) {
	open := o.FindEither(function.name, '(', '(')
	for _, t := range o.Tokens[min(open, function.last):min(o.SkipToken(open), function.last)] {
		if t.Sym == ',' {
			commas++
		}
	}
	return commas
}

// unportable returns the declarations that are cut and that need, themselves or through others,
// a floating-point type which some devices lack and which the text that stays does not use.
func (o *omitter) unportable() map[*topLevel]bool {
	optionalType := func(t lex.Token) string {
		if element := strings.TrimRight(o.Set.Spelling(t.Sym), "0123456789"); element == "half" || element == "double" {
			return element
		}
		return ""
	}
	stays := map[string]bool{"": true}
	for i, t := range o.Tokens {
		if element := optionalType(t); !stays[element] && !o.isCut(i, i) {
			stays[element] = true
		}
	}
	var found []*topLevel
	users := map[lex.Sym][]*topLevel{}
	for _, d := range o.decls {
		if !d.cut {
			continue
		}
		toks := o.Tokens[d.first : d.last+1]
		for _, name := range appendIdentifiers(nil, toks) {
			users[name] = append(users[name], d)
		}
		if d.omitted || slices.ContainsFunc(toks, func(t lex.Token) bool { return !stays[optionalType(t)] }) {
			found = append(found, d)
		}
	}
	unportable := map[*topLevel]bool{}
	for i := 0; i < len(found); i++ {
		if d := found[i]; !unportable[d] {
			unportable[d] = true
			for _, name := range d.declares {
				found = append(found, users[name]...)
				delete(users, name)
			}
		}
	}
	return unportable
}
