package emit

import (
	"go/ast"
	goparser "go/parser"
	"go/token"
	"go/types"

	"github.com/clbindgen/clbindgen/gen/internal/gopkg"
)

// A section is one shared declaration in an existing file of shared types: its
// text up to and including its stamp. See [gopkg.Stamp].
type section struct {
	fragment
	// declares lists its package-level names, starting with its own.
	declares    []string
	fingerprint string
	// instanceOf names the generic struct of which it is an alias, if it is one.
	instanceOf string
}

// parseSections returns the sections of a file of shared types, by Go name. A
// damaged file has none: every run puts its own back.
func parseSections(text []byte) map[string]*section {
	syntax, err := goparser.ParseFile(token.NewFileSet(), "", text, goparser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	imports, start := readImports(syntax)
	sections := map[string]*section{}
	current := newSection()
	for _, d := range syntax.Decls {
		current.noteImports(d, imports)
		current.noteAlias(d)
		if !current.noteNames(d) {
			continue
		}
		end := int(d.End() - syntax.FileStart)
		current.text = text[start:end]
		sections[current.declares[0]] = current
		current, start = newSection(), end
	}
	return sections
}

func newSection() *section { return &section{fragment: fragment{imports: map[string]string{}}} }

// noteImports records which of the file's imports d uses.
func (s *section) noteImports(d ast.Decl, imports map[string]string) {
	for n := range ast.Preorder(d) {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			if id, ok := selector.X.(*ast.Ident); ok && imports[id.Name] != "" {
				s.imports[id.Name] = imports[id.Name]
			}
		}
	}
}

// noteAlias sets s.instanceOf if d is of the form "type GainF32 = Gain[float32]".
func (s *section) noteAlias(d ast.Decl) {
	for n := range ast.Preorder(d) {
		if alias, ok := n.(*ast.TypeSpec); ok && alias.Assign.IsValid() {
			if instance, ok := alias.Type.(*ast.IndexExpr); ok {
				s.instanceOf = types.ExprString(instance.X)
			}
		}
	}
}

// noteNames records what d declares, and reports whether d is the section's stamp.
func (s *section) noteNames(d ast.Decl) (isStamp bool) {
	for _, id := range gopkg.Declared(d) {
		name, fingerprint, ok := gopkg.ParseStamp(id.Name)
		if !ok || len(s.declares) == 0 || name != s.declares[0] {
			s.declares = append(s.declares, id.Name)
			continue
		}
		s.fingerprint = fingerprint
		return true
	}
	return false
}
