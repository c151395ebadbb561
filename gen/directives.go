package gen

import "github.com/clbindgen/clbindgen/internal/bind"

// Directive describes one kind of //clbindgen: comment, for a help text.
type Directive struct {
	// Example is a sample of its arguments, and Summary says what it does.
	Name, Example, Summary string
}

// Directives lists every kind of directive.
func Directives() []Directive {
	all := make([]Directive, len(bind.Directives))
	for i, d := range bind.Directives {
		all[i] = Directive{d.Name, d.Example, d.Summary}
	}
	return all
}
