package instrument

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// The names that every rewritten function has.
const (
	state      = "clbindgen_self"   // points to the work-item's clbindgen_state
	resultSpan = "clbindgen_result" // points to where the span of a returned pointer goes
)

// internalLinkage is "static", which OpenCL C 1.1 lacks. It keeps the functions that are added
// to two linked programs apart, and lets the compiler drop those that it has inlined.
const internalLinkage = "__attribute__((internal_linkage))"

// copyName returns the name of the copy of f that has checks. Overloads each get their own.
func (f *function) copyName() string { return f.Name + "_clbindgen_" + strconv.Itoa(f.name) }

// plainName returns the name of the copy of a kernel that has no checks.
func (f *function) plainName() string { return f.Name + "_clbindgen_plain" }

// copiesAreKernels reports that f declares variables which only a kernel may declare. A kernel
// can take no pointer to private memory, so its copy takes the address of the state as a number.
func (f *function) copiesAreKernels() bool { return f.isKernel && f.declaresShared }

// callHelper makes a call go to the copy of its function, and returns the span of the
// result if that is a pointer.
func (r *rewriter) callHelper(x *syntax.Call) (span string) {
	callee := r.callees[x.Func]
	r.rewriteLater(callee).isCopied, r.function.callsToCopies[x] = true, true
	var args, companions []string
	for i, arg := range x.Args {
		switch param := callee.Params[i]; {
		case isSampler(param.Type):
			companions = append(companions, r.modeArgument(arg))
		case !r.hasSpan(callee.pointers[param]):
			r.visitNewValue(arg, r.carriers.arguments[arg])
		case isPointer(param.Type):
			companions = append(companions, r.spanOf(arg))
		case r.hasSpan(r.function.arguments[x][i]):
			companions = append(companions, shapeOf(arg))
		default:
			companions = append(companions, anyShape)
		}
		args = append(args, r.changed(arg))
	}
	span = unchecked
	if r.hasSpan(callee.result) {
		span = r.newSpanVariable()
		companions = append(companions, "&"+span)
	}
	companions = append(companions, r.noteArguments(x)...)
	// Compilers evaluate arguments from the left, so the spans are ready when they are read.
	r.replace(x, callCopy(callee, args, companions))
	return span
}

func callCopy(f *function, args, companions []string) string {
	stateArgument := state
	if f.copiesAreKernels() {
		stateArgument = "(ulong)" + state
	}
	return f.copyName() + "(" + strings.Join(slices.Concat(args, []string{stateArgument}, companions), ", ") + ")"
}

// finishHelper gives the rewritten body to a copy of the function, which follows the original.
// Only one of the two can stay on its lines. That is the copy, unless the original runs too.
func (r *rewriter) finishHelper(originalRuns bool) {
	f := r.function
	start := r.startOfCopy()
	copyHeader := r.laterPrototypes() + r.copyHeader(f.function)
	switch {
	case f.declaresStatic:
		r.insert(f.start, r.copyHeader(f.function)+";")
		r.insert(f.Body.From, r.forwardingBody()+" "+copyHeader)
		r.startBlock(f.Body, start)
	case originalRuns:
		copied := copyHeader + " " + r.changedBlock(f.Body, start)
		r.undoChanges(f.Body)
		r.follow(f.Body, copied)
	default:
		r.insert(f.Body.From, r.unchanged(f.Body)+" "+copyHeader)
		r.startBlock(f.Body, start)
	}
}

// startOfCopy completes the body of the current function's copy, and returns its first statements.
func (r *rewriter) startOfCopy() string {
	f := r.function
	start := r.spanDeclarations()
	if f.copiesAreKernels() {
		start += fmt.Sprintf("__private clbindgen_state *%s = (__private clbindgen_state *)%[1]s_address; ", state)
	}
	if !f.mayLeaveLoop || f.Result.Kind == syntax.Void {
		return start
	}
	// Having left a loop, it may reach its end, and then gives zero.
	zero := "0"
	if f.Result.IsRecord() {
		zero = "{}"
	}
	if r.hasSpan(f.result) {
		r.insert(f.Body.To-1, "*"+resultSpan+" = "+noObject+";")
	}
	r.insert(f.Body.To-1, "return clbindgen_zero;")
	return start + r.declareAsResult(f.function, "clbindgen_zero", "") + " = " + zero + ";"
}

// forwardingBody returns a body that calls the copy of the current function, so that both use the
// same static variables. Only code without checks calls it, so it has nowhere to report a fault.
func (r *rewriter) forwardingBody() string {
	f := r.function
	var args, companions []string
	for _, param := range f.Params {
		args = append(args, param.Name)
		switch {
		case isSampler(param.Type):
			companions = append(companions, handlesAnyCoordinate)
		case !r.hasSpan(f.pointers[param]):
		case isPointer(param.Type):
			companions = append(companions, unchecked)
		default:
			companions = append(companions, anyShape)
		}
	}
	if r.hasSpan(f.result) {
		companions = append(companions, "&clbindgen_unused")
	}
	call := callCopy(f.function, args, companions)
	if f.Result.Kind != syntax.Void {
		call = "return " + call
	}
	return fmt.Sprintf("{ clbindgen_span clbindgen_unused; %s %s; }", declareState("0", "(__global char *)0"), call)
}

// laterPrototypes declares the copies that the current function calls, and that come after it.
func (r *rewriter) laterPrototypes() string {
	var b strings.Builder
	declared := map[*function]bool{}
	for _, call := range r.function.calls {
		if callee := r.callees[call.Func]; r.function.callsToCopies[call] && callee.start >= r.function.start && !declared[callee] {
			declared[callee] = true
			b.WriteString(r.copyHeader(callee) + "; ")
		}
	}
	return b.String()
}

// declareAsResult declares a name as the header of f does, with other text for its parameters.
// It leaves out attributes, and whatever else is not part of the type.
func (r *rewriter) declareAsResult(f *function, name, params string) string {
	var words []string
	for i := f.start; i < f.Body.From; i++ {
		switch word := r.spelling(i); {
		case i == f.name:
			words = append(words, name)
		case i == f.paramsStart:
			words, i = append(words, params), f.paramsEnd
		case strings.Trim(word, "_") == "attribute":
			i = lex.ClosingBracket(r.Tokens, i+1)
		case !slices.Contains([]string{"kernel", "__kernel", "inline", "__inline", "__inline__", "static", "extern"}, word):
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

// headerWith returns the header of a copy of f, which takes some more parameters.
func (r *rewriter) headerWith(f *function, name string, more ...string) string {
	if len(f.Params) > 0 {
		more = slices.Insert(more, 0, r.original(syntax.Span{From: f.paramsStart + 1, To: f.paramsEnd}))
	}
	linkage := internalLinkage
	if f.copiesAreKernels() {
		linkage = "__kernel"
	}
	// On a CPU, Mesa drops the image accesses of a function that it has not inlined, and
	// checks can make one too long for that.
	if slices.ContainsFunc(f.Params, func(param *syntax.Var) bool { return param.Type.Kind == syntax.Image }) {
		linkage += " __attribute__((always_inline))"
	}
	return linkage + " " + r.declareAsResult(f, name, "("+strings.Join(more, ", ")+")")
}

func (r *rewriter) plainHeader(f *function) string { return r.headerWith(f, f.plainName()) }

func (r *rewriter) copyHeader(f *function) string {
	params := []string{"__private clbindgen_state *" + state}
	if f.copiesAreKernels() {
		params[0] = "ulong " + state + "_address"
	}
	for i, param := range f.Params {
		switch {
		case isSampler(param.Type):
			params = append(params, "int "+companion(param, i))
		case !r.hasSpan(f.pointers[param]):
		case isPointer(param.Type):
			params = append(params, "clbindgen_span "+companion(param, i))
		default:
			params = append(params, "int4 "+companion(param, i))
		}
	}
	if r.hasSpan(f.result) {
		params = append(params, "__private clbindgen_span *"+resultSpan)
	}
	return r.headerWith(f, f.copyName(), append(params, r.noteParameters(f)...)...)
}

func (r *rewriter) spanDeclarations() string {
	var b strings.Builder
	for _, name := range r.function.spanVariables {
		fmt.Fprintf(&b, "clbindgen_span %s = %s; ", name, noObject)
	}
	return b.String() + r.noteDeclarations()
}

// declareState declares the state of a work-item. zero is an expression that gives 0, and spare
// one that points to spare global memory.
func declareState(zero, spare string) string {
	return fmt.Sprintf("clbindgen_state clbindgen_own = {0, %s, %s, %[2]s + %d}; __private clbindgen_state *%s = &clbindgen_own;",
		zero, spare, reading.SpareSize, state)
}

// finishKernel adds the parameters that package reading lists to each declaration of a kernel, and
// sets up the state and the spans at the start of its body. Any copies for its callers follow it.
func (r *rewriter) finishKernel(t Target, hasPlainCopy bool) {
	f := r.function
	var copies string
	if hasPlainCopy {
		copies = r.plainHeader(f.function) + " " + r.unchanged(f.Body)
	}
	if f.isCopied {
		copies += r.copyHeader(f.function) + " " + r.changedBlock(f.Body, r.startOfCopy())
	}
	if r.program.IsLinked {
		copies += r.keepForObjects(f.function)
	}
	params, setUp := r.addedParameters(t)
	for _, declared := range r.headersNamed(f.Name) {
		end := r.headerOf(declared).paramsEnd
		if len(f.Params) > 0 {
			r.insert(end, ", "+params)
			continue
		}
		if r.spelling(end-1) == "void" {
			r.replace(syntax.Span{From: end - 1, To: end}, "")
		}
		r.insert(end, params)
	}
	r.insert(f.start, r.laterPrototypes())
	if g := t.Group; g != [3]int{} {
		r.insert(f.start, fmt.Sprintf("__attribute__((reqd_work_group_size(%d, %d, %d)))", g[0], g[1], g[2]))
	}
	r.startBlock(f.Body, setUp+r.spanDeclarations())
	r.insert(f.Body.To-1, reportAtExit(t))
	r.follow(f.Body, copies)
}

// addedParameters returns those of a kernel with checks, and the statements that put them to use.
func (r *rewriter) addedParameters(t Target) (params, setUp string) {
	var list, statements strings.Builder
	list.WriteString("__global clbindgen_record *clbindgen_records, uint clbindgen_record_number")
	statements.WriteString(declareState("clbindgen_record_number >> 31", "(__global char *)clbindgen_records") + " ")
	spans := make([]string, len(t.Tree.Params))
	for i, param := range t.Tree.Params {
		hasSpan, name := r.hasSpan(t.function.pointers[param]), companion(param, i)
		switch {
		case isSampler(param.Type):
			list.WriteString(", ulong " + name)
		case !t.Checked.Has(i) && !hasSpan:
		case !t.Checked.Has(i) && isPointer(param.Type):
			fmt.Fprintf(&statements, "clbindgen_span %s = %s; ", name, unchecked)
		case !t.Checked.Has(i):
			fmt.Fprintf(&statements, "int4 %s = %s; ", name, anyShape)
		case !isPointer(param.Type):
			list.WriteString(", int4 " + name)
			fmt.Fprintf(&statements, "%s.s3 = (%[1]s.s3 & 3) + %d; ", name, 4*i)
		default:
			list.WriteString(", ulong " + sizeParameter(i))
			object := strconv.Itoa(i)
			if slices.Contains(r.program.Directives[t.Tree.Name].Overread, i) {
				object += ", .overread = 1"
			}
			spans[i] = spanValue(r.address(param.Name, param.Type.Space), sizeParameter(i), object)
			if hasSpan {
				fmt.Fprintf(&statements, "clbindgen_span %s = %s; ", name, spans[i])
			}
		}
	}
	if t.searches != 0 {
		statements.WriteString(r.startList(t.Kernel, spans))
	}
	return list.String(), statements.String()
}

// sizeParameter names the parameter that holds the size of another.
func sizeParameter(param int) string { return "clbindgen_size_" + strconv.Itoa(param) }
