package clc_test

import (
	"fmt"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// treePrinter writes trees in the notation that testdata/body/trees.txt explains.
type treePrinter struct{ *clc.Parser }

func (p treePrinter) print(n syntax.Node) string {
	switch n := n.(type) {
	case nil:
		return "_"
	case syntax.Expr:
		return p.expression(n)
	case *syntax.BadStmt:
		return "badstmt[" + p.Spell(n.From, n.To) + "]"
	case *syntax.Empty:
		return ";"
	case *syntax.Block:
		return "{" + strings.Join(printAll(p, n.List), " ") + "}"
	case *syntax.Decl:
		return p.declaration(n)
	case *syntax.ExprStmt:
		return p.print(n.X)
	case *syntax.If:
		return p.list("if", n.Cond, n.Then, n.Else)
	case *syntax.Loop:
		if n.TestsLast {
			return p.list("do", n.Body, n.Cond)
		}
		return p.list("for", n.Init, n.Cond, n.Post, n.Body)
	case *syntax.Switch:
		return p.list("switch", n.Tag, n.Body)
	case *syntax.Case:
		if n.Default {
			return p.list("default", n.Body)
		}
		return p.list(fmt.Sprint("case ", n.Low, n.High), n.Body)
	case *syntax.Labeled:
		return p.list(n.Label+":", n.Body)
	case *syntax.Goto:
		return p.list("goto " + n.Label)
	case *syntax.Return:
		return p.list("return", n.Value)
	}
	return strings.ToLower(strings.TrimPrefix(fmt.Sprintf("%T", n), "*syntax."))
}

func (p treePrinter) declaration(d *syntax.Decl) string {
	text := "decl"
	for _, v := range d.Vars {
		text += " " + v.Var.Name + ":" + v.Var.Type.String()
		if v.Init != nil {
			text += "=" + p.print(v.Init)
		}
	}
	return p.list(text)
}

func (p treePrinter) expression(x syntax.Expr) string {
	switch x := x.(type) {
	case *syntax.BadExpr:
		return "bad[" + p.Spell(x.From, x.To) + "]"
	case *syntax.Const:
		if x.T == syntax.IntType {
			return fmt.Sprint(x.Int)
		}
		return fmt.Sprint(float64(x.Int)+x.Float, ":", x.T)
	case *syntax.Builtin:
		return "?:" + x.T.String()
	case *syntax.Name:
		return x.Var.Name
	case *syntax.Cast:
		if x.Implicit {
			return "<" + x.T.String() + ">" + p.print(x.X)
		}
		return p.list("cast "+x.T.String(), x.X)
	case *syntax.Call:
		return p.call(x)
	case *syntax.VectorLiteral:
		if x.Braces {
			return p.list(x.T.String()+"{}", nodes(x.Elems)...)
		}
		return p.list(x.T.String(), nodes(x.Elems)...)
	case *syntax.InitList:
		var elems []string
		for _, e := range x.Elems {
			elems = append(elems, fmt.Sprint("@", e.Offset, "=", p.print(e.Value)))
		}
		return "{" + strings.Join(elems, " ") + "}"
	case *syntax.StmtExpr:
		return p.list("value", x.Body)
	}
	return p.operation(x)
}

func (p treePrinter) operation(x syntax.Expr) string {
	spelling := func(op lex.Sym) string { return p.Set.Spelling(op) }
	switch x := x.(type) {
	case *syntax.Paren:
		return p.list("paren", x.X)
	case *syntax.Unary:
		return p.list(spelling(x.Op), x.X)
	case *syntax.Deref:
		return p.list("*", x.X)
	case *syntax.AddressOf:
		return p.list("&", x.X)
	case *syntax.IncDec:
		if x.Postfix {
			return p.list("post"+spelling(x.Op), x.X)
		}
		return p.list(spelling(x.Op), x.X)
	case *syntax.Binary:
		return p.list(spelling(x.Op), x.X, x.Y)
	case *syntax.Assign:
		if x.Op == 0 {
			return p.list("=", x.X, x.Y)
		}
		return p.list(spelling(x.Op)+"= "+x.Common.String(), x.X, x.Y)
	case *syntax.Conditional:
		return p.list("?", x.Cond, x.Then, x.Else)
	case *syntax.Index:
		return p.list("index", x.X, x.I)
	case *syntax.Member:
		if x.Arrow {
			return p.list(fmt.Sprint("->", x.Name, "@", x.Offset), x.X)
		}
		return p.list(fmt.Sprint(".", x.Name, "@", x.Offset), x.X)
	case *syntax.Swizzle:
		return p.list(fmt.Sprint(x.Lanes), x.X)
	}
	return fmt.Sprintf("%T", x)
}

func (p treePrinter) call(c *syntax.Call) string {
	sort := "extern "
	if c.Func != nil {
		sort = "call "
	} else if c.IsBuiltin {
		sort = "builtin "
	}
	return p.list(sort+c.Name, nodes(c.Args)...)
}

func (p treePrinter) list(head string, operands ...syntax.Node) string {
	return "(" + strings.Join(append([]string{head}, printAll(p, operands)...), " ") + ")"
}

func printAll[N syntax.Node](p treePrinter, list []N) (texts []string) {
	for _, n := range list {
		texts = append(texts, p.print(n))
	}
	return texts
}

func nodes(list []syntax.Expr) (out []syntax.Node) {
	for _, x := range list {
		out = append(out, x)
	}
	return out
}
