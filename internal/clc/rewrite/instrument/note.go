package instrument

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// A failed check sets a note; see prelude.cl. That is the work-item's own, which it reports when
// it ends, or the note of the carrier that a bad read goes into; see carriers. A carrier's note goes
// along with its value, and reaches the work-item's where the value is used.

const (
	faultNote  = "&" + state + "->fault" // points to the work-item's note
	resultNote = "clbindgen_result_note" // points to the note that a function's result goes with
	exitLabel  = "clbindgen_exit"
)

// notes holds the variables for the notes of one function.
type notes struct {
	names    map[*syntax.Var]string
	declared []string
	// before holds the note that a variable had before the assignment that is being rewritten.
	before map[*syntax.Var]string
}

// noteLayout returns the constants that divide the bits of a note, once all checks are written.
func (r *rewriter) noteLayout() string {
	const reserved = 2 // the negative numbers that stand for objects
	return fmt.Sprintf("enum { clbindgen_site_bits = %d, clbindgen_object_bits = %d, clbindgen_first_variable = %d, clbindgen_first_in_record = %d }; ",
		bits.Len(uint(len(r.out.Sites))), bits.Len(uint(reserved+r.firstVariable+len(r.out.Variables))), r.firstVariable, reading.FirstVariable)
}

func (r *rewriter) newNoteVariable() string {
	name := r.newName()
	r.function.notes.declared = append(r.function.notes.declared, name)
	return name
}

// noteOf returns the variable that holds the note of a noted carrier.
func (r *rewriter) noteOf(v *syntax.Var) string {
	if r.function.notes.names[v] == "" {
		r.function.notes.names[v] = r.newNoteVariable()
	}
	return r.function.notes.names[v]
}

// noteFor returns a pointer to the note that goes with the value of x.
func (r *rewriter) noteFor(x syntax.Node) string { return r.noteInto(r.carriers.into[x]) }

// noteInto returns a pointer to the note for the values that go into a carrier, which may be nil.
func (r *rewriter) noteInto(to *syntax.Var) string {
	switch {
	case !r.carriers.noted[to]:
		return faultNote
	case to == r.carriers.results[r.function.Function]:
		return resultNote
	default:
		return "&" + r.noteOf(to)
	}
}

// passNote makes x, which reads all or part of v, pass on the note of v. Here and below, a comma
// leaves a product where the compiler can fuse it with a sum, as a block would not.
func (r *rewriter) passNote(x syntax.Expr, v *syntax.Var) {
	if !r.carriers.noted[v] {
		return
	}
	from, isReplaced := r.function.notes.before[v]
	if !isReplaced {
		from = r.noteOf(v)
	}
	r.replace(x, fmt.Sprintf("__extension__ (clbindgen_pass(%s, %s), %s)", r.noteFor(x), from, r.changed(x)))
}

// visitNewValue visits a value, which may be nil, that replaces all of a carrier's.
func (r *rewriter) visitNewValue(x syntax.Expr, v *syntax.Var) {
	if x == nil || !r.carriers.noted[v] || r.spelling(x.Tokens().From) == "{" || v.Type != nil && v.Type.Kind == syntax.Array {
		r.visit(x)
		return
	}
	reset := r.noteOf(v) + " = 0"
	if syntax.Mentions(x, v) {
		r.function.notes.before[v] = r.newNoteVariable()
		reset = r.function.notes.before[v] + " = " + r.noteOf(v) + ", " + reset
	}
	r.visit(x)
	delete(r.function.notes.before, v)
	r.replace(x, "("+reset+", "+r.changed(x)+")")
}

// passesNote reports whether a call must go to a copy, so that a bad read among its arguments
// is a fault only if the callee uses it.
func (r *rewriter) passesNote(x *syntax.Call) bool {
	return x.Func != nil && slices.ContainsFunc(x.Args, func(arg syntax.Expr) bool { return r.carriers.noted[r.carriers.arguments[arg]] })
}

// noteArguments returns what a call, whose arguments have been visited, passes for noteParameters.
func (r *rewriter) noteArguments(x *syntax.Call) (args []string) {
	if !r.callees[x.Func].sharesNotes() {
		return nil
	}
	for i, param := range x.Func.Params {
		switch carrier := r.carriers.arguments[x.Args[i]]; {
		case r.carriers.noted[carrier]:
			args = append(args, r.noteOf(carrier))
		case r.carriers.noted[param]:
			args = append(args, "0")
		}
	}
	if r.carriers.noted[r.carriers.results[x.Func]] {
		args = append(args, r.noteFor(x))
	}
	return args
}

// noteParameters declares the parameters through which the copy of f shares notes with its caller.
func (r *rewriter) noteParameters(f *function) (params []string) {
	if !f.sharesNotes() {
		return nil
	}
	for i, param := range f.Params {
		if r.carriers.noted[param] {
			params = append(params, "clbindgen_note "+companion(param, i))
		}
	}
	if r.carriers.noted[r.carriers.results[f.Function]] {
		params = append(params, "__private clbindgen_note *"+resultNote)
	}
	return params
}

// visitBody rewrites the current function.
func (r *rewriter) visitBody() {
	f := r.function
	f.notes = notes{names: map[*syntax.Var]string{}, before: map[*syntax.Var]string{}}
	for i, param := range f.Params {
		if f.sharesNotes() && r.carriers.noted[param] {
			f.notes.names[param] = companion(param, i)
		}
	}
	r.visit(f.Body)
	if f.leavesKernel {
		r.insert(f.Body.To-1, exitLabel+": ;")
	}
}

func (r *rewriter) noteDeclarations() string {
	if len(r.function.notes.declared) == 0 {
		return ""
	}
	return "clbindgen_note " + strings.Join(r.function.notes.declared, " = 0, ") + " = 0; "
}

// leaveKernel makes a return from the kernel go by way of its report.
func (r *rewriter) leaveKernel(s *syntax.Return) {
	r.function.leavesKernel = true
	last := ""
	if s.Value != nil {
		r.visit(s.Value)
		last = r.changed(s.Value)
	}
	r.replace(s, "{ "+last+"; goto "+exitLabel+"; }")
}

// reportAtExit returns the statement that ends a kernel with checks. It looks up the size of the
// fault's object, for which a note has no room.
func reportAtExit(t Target) string {
	const fault = state + "->fault"
	var size strings.Builder
	for i, param := range t.Tree.Params {
		if !t.Checked.Has(i) {
			continue
		}
		value := sizeParameter(i)
		if param.Type.Kind == syntax.Image {
			value = "clbindgen_extent(" + companion(param, i) + ", clbindgen_offset_of(" + fault + ") & 3)"
		}
		fmt.Fprintf(&size, "clbindgen_object_of(%s) == %d ? %s : ", fault, i, value)
	}
	return fmt.Sprintf("if (__builtin_expect((uint)%s != 0, 0)) clbindgen_report(clbindgen_records + clbindgen_record_number, %[1]s, %s0);", fault, &size)
}
