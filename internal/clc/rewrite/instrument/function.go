package instrument

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// The names that every rewritten function has.
const (
	state      = "clbindgen_self"   // points to the work-item's clbindgen_state
	resultSpan = "clbindgen_result" // points to where the span of a returned pointer goes
)

// copyName returns the name of the copy of f that has checks. Overloads each get their own.
func (f *function) copyName() string {
	return f.Function.Name + "_clbindgen_" + strconv.Itoa(f.Header.Name)
}

// callHelper makes a call go to the copy of its function, and returns the span of the
// result if that is a pointer.
func (r *rewriter) callHelper(x *syntax.Call) (span string) {
	var args, companions []string
	for i, arg := range x.Args {
		switch x.Func.Params[i].Type.Kind {
		case syntax.Pointer:
			companions = append(companions, r.spanOf(arg))
		case syntax.Image:
			companions = append(companions, shapeOf(arg))
		default:
			r.visit(arg)
		}
		args = append(args, r.changed(arg))
	}
	// Compilers evaluate arguments from the left, so the spans are ready when they are read.
	args = append(append(args, state), companions...)
	if isPointer(x.T) {
		span = r.newSpanVariable()
		args = append(args, "&"+span)
	}
	r.replace(x, r.callees[x.Func].copyName()+"("+strings.Join(args, ", ")+")")
	return span
}

// finishHelper gives the rewritten body to a copy of the function, which follows the original.
func (r *rewriter) finishHelper() {
	f := r.function
	body := f.Body.Span
	r.insert(body.From, r.original(body)+r.laterPrototypes()+" "+r.copyHeader(f))
	r.insert(body.From+1, r.spanDeclarations())
	if f.mayLeaveLoop && f.Result.Kind != syntax.Void { // It may now reach its end, and then gives zero.
		zero := "0"
		if f.Result.IsRecord() {
			zero = "{}"
		}
		r.insert(body.From+1, r.declareAsResult(f, "clbindgen_zero", "")+" = "+zero+";")
		if isPointer(f.Result) {
			r.insert(body.To-1, "*"+resultSpan+" = "+noObject+";")
		}
		r.insert(body.To-1, "return clbindgen_zero;")
	}
}

// laterPrototypes declares the copies that the current function calls, and that come after it.
func (r *rewriter) laterPrototypes() string {
	var b strings.Builder
	declared := map[*function]bool{}
	for _, call := range r.function.calls {
		if callee := r.callees[call.Func]; callee.Start > r.function.Start && !declared[callee] {
			declared[callee] = true
			b.WriteString(" " + r.copyHeader(callee) + ";")
		}
	}
	return b.String()
}

// declareAsResult declares a name as the header of f does, with other text for its parameters.
// It leaves out attributes, and whatever else is not part of the type.
func (r *rewriter) declareAsResult(f *function, name, params string) string {
	var words []string
	for i := f.Start; i < f.Body.From; i++ {
		switch word := r.spelling(i); {
		case i == f.Header.Name:
			words = append(words, name)
		case i == f.ParamsStart:
			words, i = append(words, params), f.ParamsEnd
		case strings.Trim(word, "_") == "attribute":
			i = lex.ClosingBracket(r.Tokens, i+1)
		case !slices.Contains([]string{"kernel", "__kernel", "inline", "__inline", "__inline__", "static", "extern"}, word):
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

func (r *rewriter) copyHeader(f *function) string {
	var params []string
	if len(f.Params) > 0 {
		params = append(params, r.original(syntax.Span{From: f.ParamsStart + 1, To: f.ParamsEnd}))
	}
	params = append(params, "__private clbindgen_state *"+state)
	for i, param := range f.Params {
		switch param.Type.Kind {
		case syntax.Pointer:
			params = append(params, "clbindgen_span "+companion(param, i))
		case syntax.Image:
			params = append(params, "int4 "+companion(param, i))
		}
	}
	if isPointer(f.Result) {
		params = append(params, "__private clbindgen_span *"+resultSpan)
	}
	return r.declareAsResult(f, f.copyName(), "("+strings.Join(params, ", ")+")")
}

func (r *rewriter) spanDeclarations() string {
	var b strings.Builder
	for _, name := range r.function.spanVariables {
		fmt.Fprintf(&b, "clbindgen_span %s = %s; ", name, noObject)
	}
	return b.String()
}

// finishKernel adds the parameters that package reading lists to each declaration of
// the kernel, and sets up the state and the spans at the start of its body.
func (r *rewriter) finishKernel(paramsEnds []int) {
	f := r.function
	params := "__global clbindgen_record *clbindgen_records, uint clbindgen_record_number"
	var setUp strings.Builder
	setUp.WriteString("clbindgen_state clbindgen_own = {clbindgen_records + clbindgen_record_number};")
	fmt.Fprintf(&setUp, " __private clbindgen_state *%s = &clbindgen_own;", state)
	if r.findsPointers {
		setUp.WriteString(r.declareLists())
	}
	for i, param := range f.Params {
		if param.Type.Kind == syntax.Image && r.checked.Has(i) {
			params += ", int4 " + companion(param, i)
		} else if param.Type.Kind == syntax.Image {
			fmt.Fprintf(&setUp, " int4 %s = %s;", companion(param, i), anyShape)
		}
		if !isPointer(param.Type) {
			continue
		}
		size := "0"
		if r.checked.Has(i) {
			size = "clbindgen_size_" + strconv.Itoa(i)
			params += ", ulong " + size
		}
		if param.Index < 0 {
			continue
		}
		start := r.address(param.Name, param.Type.Space)
		fmt.Fprintf(&setUp, " clbindgen_span %s = %s;", companion(param, i), spanOfObject(start, size, i))
		setUp.WriteString(r.addToList(param.Type.Space, start, size, i))
	}
	for _, end := range paramsEnds {
		if len(f.Params) > 0 {
			r.insert(end, ", "+params)
			continue
		}
		if r.spelling(end-1) == "void" {
			r.replace(syntax.Span{From: end - 1, To: end}, "")
		}
		r.insert(end, params)
	}
	r.insert(f.Start, r.laterPrototypes())
	r.insert(f.Body.From+1, setUp.String()+" "+r.spanDeclarations())
}

// declareLists declares the arrays that hold the span of every object in global and local
// memory. The device searches them for a pointer whose object is not known.
func (r *rewriter) declareLists() string {
	room := len(r.out.Objects) + 1
	return fmt.Sprintf(" clbindgen_span clbindgen_globals[%d], clbindgen_locals[%[1]d];"+
		" clbindgen_own.globals = clbindgen_globals; clbindgen_own.locals = clbindgen_locals;", room)
}

// addToList returns the statement that lets clbindgen_find_and_check see an object, if it needs to.
func (r *rewriter) addToList(space syntax.Space, start, size string, object int) string {
	if !r.findsPointers || space != syntax.Global && space != syntax.Local {
		return ""
	}
	// The object keeps its number even if it is proved, as the proof was not about such pointers.
	return fmt.Sprintf(" clbindgen_%ss[clbindgen_own.%[1]s_count++] = %s;", spaceNames[space], spanValue(start, size, strconv.Itoa(object)))
}

var spaceNames = [...]string{syntax.Private: "private", syntax.Global: "global", syntax.Constant: "constant", syntax.Local: "local"}
