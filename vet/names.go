package vet

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// A label is what a parameter or an argument is called, as sets of words.
type label struct {
	// all holds the words of in.tileWidth, and last those of tileWidth.
	all, last []string
	// name is the last name in lower case, and joined is the last two as one, such as mx for
	// m[X]. A parameter that is spelled so cannot be split into words.
	name, joined string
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
	var lower string
	for _, word := range wordPattern.FindAllString(name, -1) {
		if word = strings.ToLower(word); !slices.Contains(fillers, word) {
			words = append(words, cmp.Or(synonyms[word], word))
			lower += word
		}
	}
	if len(words) == 0 {
		return l
	}
	return label{slices.Concat(l.all, words), words, lower, l.name + lower}
}

// label returns what an argument is called. One that is computed has no words.
func (c checker) label(e ast.Expr) label {
	switch e := c.unconverted(e).(type) {
	case *ast.Ident:
		return label{}.then(e.Name)
	case *ast.SelectorExpr:
		return c.label(e.X).then(e.Sel.Name)
	case *ast.IndexExpr:
		return c.labelOfElement(e.X, e.Index)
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
		method, ok := e.Fun.(*ast.SelectorExpr)
		if ok && len(e.Args) == 1 && c.TypesInfo.Selections[method] != nil && c.constantName(e.Args[0]) != "" {
			return c.labelOfElement(method.X, e.Args[0]) // m.Component(X)
		}
		if ok && len(e.Args) == 0 {
			// image.Rectangle has its own names for these.
			name := strings.NewReplacer("Dx", "Width", "Dy", "Height").Replace(method.Sel.Name)
			return c.label(method.X).then(name)
		}
	}
	return label{}
}

// labelOfElement returns what whole[index] is called. A named constant says which element it
// is, as a field's name does. With another index, the element is called like the whole.
func (c checker) labelOfElement(whole, index ast.Expr) label {
	l := c.label(whole)
	if name := c.constantName(index); name != "" {
		return l.then(name)
	}
	if number, ok := index.(*ast.BasicLit); ok {
		l.joined = l.name + number.Value
	}
	return l
}

// constantName returns the name of the constant that e is, or "".
func (c checker) constantName(e ast.Expr) string {
	name, _ := c.unconverted(e).(*ast.Ident)
	if selector, ok := c.unconverted(e).(*ast.SelectorExpr); ok {
		name = selector.Sel
	}
	if constant, ok := c.TypesInfo.Uses[name].(*types.Const); ok {
		return constant.Name()
	}
	return ""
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
	if arg.joined != "" && arg.joined == param.name {
		return 2
	}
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
