package guard

import (
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// uses is a set of the things that could make code behave otherwise in a launch of another size.
type uses uint8

const (
	// usesGroup is a query about the work-item, its group or the launch, a barrier, or local memory.
	usesGroup uses = 1 << iota
	// usesSize is a query for the launch's size or its number of groups.
	usesSize
	// usesLinked is a function that the program or OpenCL C defines, but for which a linked
	// object may supply another.
	usesLinked

	// usesAnything stands for code of which nothing is known.
	usesAnything = usesGroup | usesSize
)

// summary is what a function uses, with all that it calls.
type summary struct {
	uses    uses
	callers []*summary
}

// add gives some uses to s, and to each function that reaches it.
func (s *summary) add(found uses) {
	for todo := []*summary{s}; len(todo) > 0; todo = todo[1:] {
		if next := todo[0]; found&^next.uses != 0 {
			next.uses |= found
			todo = append(todo, next.callers...)
		}
	}
}

// IgnoresSize reports whether a kernel is known never to ask for the size of its launch, or for
// its number of groups. Its work-items then cannot make up for others that are left out.
func (p *Program) IgnoresSize(kernel *syntax.Function) bool {
	return p.usesOf(func(s *summary) { p.addCallee(s, kernel) })&(usesSize|usesLinked) == 0
}

// usesOf returns what fill adds to a summary, once the functions that it calls have been read.
// They wait in a queue, so that a long chain of calls needs no deep stack.
func (p *Program) usesOf(fill func(*summary)) uses {
	root := new(summary)
	fill(root)
	for len(p.unread) > 0 {
		f := p.unread[0]
		p.unread = p.unread[1:]
		s := p.summaries[f]
		if f.Weak {
			s.add(usesLinked)
		}
		syntax.Walk(f.Body, func(n syntax.Node) bool {
			p.addNode(s, n)
			return true
		})
	}
	return root.uses
}

func (p *Program) addCallee(caller *summary, f *syntax.Function) {
	callee := p.summaries[f]
	if callee == nil {
		callee = new(summary)
		p.summaries[f], p.unread = callee, append(p.unread, f)
	}
	callee.callers = append(callee.callers, caller)
	caller.add(callee.uses)
}

// addNode adds what n uses, apart from its children.
func (p *Program) addNode(s *summary, n syntax.Node) {
	switch n := n.(type) {
	case *syntax.Call:
		switch {
		case n.Func != nil:
			p.addCallee(s, n.Func)
		case n.IsBuiltin:
			s.add(libraryUses(n.Name))
		default:
			p.addUnresolvedCall(s, n.Name, n.IsDeclared)
		}
	case *syntax.Decl:
		if slices.ContainsFunc(n.Vars, isLocal) {
			s.add(usesGroup)
		}
	case *syntax.ExprStmt:
		// An unknown name that is a whole statement can only be a macro of the compiler's.
		if _, isBad := n.X.(*syntax.BadExpr); isBad && tokenCount(n.X) == 1 {
			s.add(usesAnything)
		}
	case *syntax.BadStmt, *syntax.BadExpr:
		p.addTokens(s, n.Tokens())
	}
}

func isLocal(v syntax.VarInit) bool { return v.Var.Space == syntax.Local }

// libraryUses returns what a call uses, if the program does not define a function of its name.
func libraryUses(name string) uses {
	switch f := builtin.Lookup(name); {
	case builtin.Classify(name) == builtin.PerItem:
		return 0
	case name == "get_global_size", name == "get_num_groups", name == "get_global_linear_id":
		return usesGroup | usesSize
	case f.Is(builtin.WorkItemQuery | builtin.Collective):
		return usesGroup
	}
	return usesAnything
}

// addUnresolvedCall adds a call that may be of any function of a name. isDeclared says that the
// program declares one.
func (p *Program) addUnresolvedCall(s *summary, name string, isDeclared bool) {
	sym := p.parser.Set.Intern(name)
	overloads := p.overloads[sym]
	if overloads == nil {
		overloads = new(summary)
		p.overloads[sym] = overloads
		definitions, isComplete := p.parser.Definitions(sym)
		for _, f := range definitions {
			p.addCallee(overloads, f)
		}
		if len(definitions) == 0 || builtin.Lookup(name) != nil {
			overloads.add(libraryUses(name))
		}
		if !isComplete {
			overloads.add(usesLinked)
		}
	}
	overloads.callers = append(overloads.callers, s)
	s.add(overloads.uses)
	if isDeclared && p.parser.Functions[sym] == nil { // Its prototype is in a block.
		s.add(usesLinked)
	}
}

// addTokens adds what some code may use that could not be read into a tree.
func (p *Program) addTokens(s *summary, span syntax.Span) {
	attributeEnd := -1
	for i := span.From; i < span.To; i++ {
		switch word := p.word(i); {
		case word == "":
		case word == "__attribute":
			attributeEnd = max(attributeEnd, p.skipToken(i+1))
		case i < attributeEnd:
			s.add(attributeUses[strings.Trim(word, "_")])
		case word == "local":
			s.add(usesGroup)
		case word == "asm", word == "__asm":
			s.add(usesAnything)
		case p.parser.Functions[p.sym(i)] != nil, p.sym(i+1) == '(' && !isKeyword(word):
			p.addUnresolvedCall(s, word, false)
		case builtin.Classify(word) == builtin.InvolvesGroup: // as in (barrier)(0)
			s.add(libraryUses(word))
		}
	}
}

// attributeUses holds the attributes that may ask for local memory, or that call a function.
var attributeUses = map[string]uses{"opencl_local": usesGroup, "address_space": usesGroup, "cleanup": usesAnything}

// keywords holds the words that may come before a parenthesis without being a call.
var keywords = strings.Fields(`if else for while do switch case return sizeof vec_step
typeof __typeof __alignof _Alignas _Static_assert _Generic _Pragma __extension__
void bool char uchar short ushort int uint long ulong half float double signed unsigned size_t
const volatile restrict global constant private generic`)

func isKeyword(word string) bool {
	_, lanes := lex.SplitVector(word)
	return lanes > 0 || slices.Contains(keywords, word)
}
