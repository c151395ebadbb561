package vet

import (
	"cmp"
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"
)

// A label is what a parameter or an argument is called, as sets of words.
type label struct {
	// all holds the words of in.tileWidth, and last those of tileWidth.
	all, last []string
}

var wordPattern = regexp.MustCompile(`\p{Lu}?[\p{Ll}\p{Lo}]+|\p{Lu}+|\p{Nd}+`)

var synonyms = map[string]string{
	"w": "width", "h": "height",
	"source": "src", "in": "src", "input": "src",
	"dest": "dst", "destination": "dst", "out": "dst", "output": "dst",
	"row": "rows", "nrows": "rows", "col": "cols", "ncols": "cols", "columns": "cols",
}

// fillers say what sort of thing a value is, not which one.
var fillers = []string{"arg", "buf", "buffer", "data", "dev", "device", "gpu", "image", "img", "mem", "ptr"}

// then returns l followed by another name.
func (l label) then(name string) label {
	var words []string
	for _, word := range wordPattern.FindAllString(name, -1) {
		if word = strings.ToLower(word); !slices.Contains(fillers, word) {
			words = append(words, cmp.Or(synonyms[word], word))
		}
	}
	if len(words) == 0 {
		return l
	}
	return label{slices.Concat(l.all, words), words}
}

// label returns what an argument is called. One that is computed has no words.
func (c checker) label(e ast.Expr) label {
	switch e := c.unconverted(e).(type) {
	case *ast.Ident:
		return label{}.then(e.Name)
	case *ast.SelectorExpr:
		return c.label(e.X).then(e.Sel.Name)
	case *ast.StarExpr:
		return c.label(e.X)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return c.label(e.X)
		}
	case *ast.CallExpr:
		if c.isLen(e) {
			return c.label(e.Args[0]).then("len")
		}
		if method, ok := e.Fun.(*ast.SelectorExpr); ok && len(e.Args) == 0 {
			// image.Rectangle has its own names for these.
			name := strings.NewReplacer("Dx", "Width", "Dy", "Height").Replace(method.Sel.Name)
			return c.label(method.X).then(name)
		}
	}
	return label{}
}

// unconverted strips parentheses and conversions.
func (c checker) unconverted(e ast.Expr) ast.Expr {
	for {
		e = ast.Unparen(e)
		conversion, ok := e.(*ast.CallExpr)
		if !ok || !c.TypesInfo.Types[conversion.Fun].IsType() {
			return e
		}
		e = conversion.Args[0]
	}
}

func (c checker) isLen(e *ast.CallExpr) bool {
	name, ok := e.Fun.(*ast.Ident)
	return ok && name.Name == "len" && c.TypesInfo.Types[name].IsBuiltin()
}

// likeness says how well an argument's label suits a parameter's: 0 for not at
// all, 1 if one says more than the other, and 2 if they say the same.
func likeness(arg, param label) int {
	if !slices.ContainsFunc(arg.last, func(word string) bool { return slices.Contains(param.all, word) }) {
		return 0
	}
	covers, covered := subset(param.all, arg.all), subset(arg.last, param.all)
	switch {
	case covers && covered:
		return 2
	case covers || covered:
		return 1
	}
	return 0
}

func subset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(word string) bool { return !slices.Contains(all, word) })
}
