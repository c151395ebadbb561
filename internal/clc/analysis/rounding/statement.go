package rounding

import "github.com/clbindgen/clbindgen/internal/clc/syntax"

// reader builds the graph.
type reader struct {
	*graph
	// params holds those that would become constants, and uses each place that names one.
	params map[*syntax.Var]bool
	uses   map[*value]*syntax.Name

	variables  map[*syntax.Var]variable
	functions  map[*syntax.Function]*function
	unread     []*function
	sawBadCode bool
	sawGoto    bool
	// table stands for what the variables at file scope hold.
	table *value

	current *function
	// conditions holds those around the code that is being read, starting with current.runs.
	// loopDepth is the index there of the innermost loop's, or 0.
	conditions []*value
	loopDepth  int
}

// variable is one of the program's. A pointer's value stands for the memory that it points to.
type variable struct {
	*value
	// depth is the number of conditions around its declaration. Those do not decide what it holds.
	depth int
}

// function is shared by all calls of one.
type function struct {
	*syntax.Function
	result *value
	// runs stands for the conditions around its calls and its returns.
	runs *value
	// jumps controls each of its stores. With a goto, it stands for all of its conditions.
	jumps, allConditions *value
}

// function returns f's part of the graph. Its body is read later.
func (r *reader) function(f *syntax.Function) *function {
	if r.functions[f] == nil {
		r.functions[f] = &function{f, r.derived(choice), r.source(constant), r.source(constant), r.source(constant)}
		r.unread = append(r.unread, r.functions[f])
		for _, param := range f.Params {
			r.variables[param] = variable{r.derived(choice), 1}
		}
	}
	return r.functions[f]
}

func (r *reader) readBody(f *function) {
	r.current, r.conditions, r.loopDepth = f, []*value{f.runs}, 0
	r.statement(f.Body)
}

// statement reads s, which may be nil.
func (r *reader) statement(s syntax.Stmt) {
	switch s := s.(type) {
	case *syntax.BadStmt:
		r.sawBadCode = true
	case *syntax.Block:
		for _, inner := range s.List {
			r.statement(inner)
		}
	case *syntax.Decl:
		for _, v := range s.Vars {
			r.variables[v.Var] = variable{r.derived(choice), len(r.conditions)}
			if v.Init != nil {
				r.store(r.variables[v.Var], r.expression(v.Init), v.Var.Type)
			}
		}
	case *syntax.ExprStmt:
		r.expression(s.X)
	case *syntax.If:
		r.under(r.expression(s.Cond), func() { r.statement(s.Then); r.statement(s.Else) })
	case *syntax.Switch:
		r.under(r.expression(s.Tag), func() { r.statement(s.Body) })
	case *syntax.Loop:
		r.loop(s)
	case *syntax.Case:
		r.statement(s.Body)
	case *syntax.Labeled:
		r.statement(s.Body)
	case *syntax.Goto:
		r.sawGoto = true
		r.current.jumps.addControls(r.current.allConditions)
		r.current.runs.addControls(r.current.allConditions)
	case *syntax.Break, *syntax.Continue:
		r.leave(r.loopDepth)
	case *syntax.Return:
		if s.Value != nil {
			r.store(variable{r.current.result, 1}, r.expression(s.Value), s.Value.Type())
		}
		r.leave(0)
	}
}

func (r *reader) loop(s *syntax.Loop) {
	r.statement(s.Init)
	start, outer, goesOn := len(r.values), r.loopDepth, r.source(constant)
	r.loopDepth = len(r.conditions)
	r.under(goesOn, func() {
		goesOn.addControls(r.expression(s.Cond))
		r.statement(s.Body)
		r.expression(s.Post)
	})
	if r.loopDepth = outer; outer == 0 {
		r.repeatFrom(start)
	}
}

// repeatFrom notes that the code since some time may run again, so that its loads see all of its stores.
func (r *reader) repeatFrom(start time) {
	for _, v := range r.values[start:] {
		v.readAt = max(v.readAt, len(r.values))
	}
}

// under calls read for code that runs only as a value decides.
func (r *reader) under(decider *value, read func()) {
	condition := r.source(constant, decider)
	r.current.allConditions.addControls(condition)
	r.conditions = append(r.conditions, condition)
	read()
	r.conditions = r.conditions[:len(r.conditions)-1]
}

// leave notes a jump out of the conditions from some depth on. Those that lead to the jump then
// decide what else runs there.
func (r *reader) leave(depth int) {
	for i := depth; i+1 < len(r.conditions); i++ {
		r.conditions[i].addControls(r.conditions[i+1])
	}
}

// store notes that the code being read puts v, of some type, in a variable.
func (r *reader) store(to variable, v *value, t *syntax.Type) {
	pass(v, to.value, t)
	to.addControls(r.current.jumps).addControls(r.conditions[min(to.depth, len(r.conditions)):]...)
}

// pass notes that a value of some type is copied. If it may hold a pointer, what is later stored
// through the copy also shows through the original.
func pass(from, to *value, t *syntax.Type) {
	to.addOperand(from)
	if mayHoldPointer(t) {
		from.addOperand(to)
	}
}

func mayHoldPointer(t *syntax.Type) bool { return !t.IsNumber() && t.Kind != syntax.Vector }
