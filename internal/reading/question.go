package reading

// AskDevice answers questions as one device's compiler does, under the program's flags. The
// result has an answer for each question, in order. [RunProbe], [ListKernels] and [Preprocess]
// each implement it.
type AskDevice func([]Question) ([]string, error)

// Suppose stands in for a device that cannot be asked. It is called once for each question that
// decides how the text is read, in the text's order, with the answer that the generator assumes.
// It returns the answer to go on with.
type Suppose func(q Question, assumed string) string

// Question asks a compiler about the macros that it has of its own.
type Question struct {
	Kind QuestionKind `json:"kind"`
	// Text is one line of tokens.
	Text string `json:"text"`
	// Pragmas holds the lines "#pragma OPENCL ..." that have been obeyed by then, as they may
	// define macros. Among the questions of one call, each such text starts the longer ones.
	Pragmas string `json:"pragmas,omitempty"`
	// Defines holds lines "#define ..." for the user's macros that Text may use.
	Defines string `json:"defines,omitempty"`
	// Expected, unless it is empty, is what nearly every compiler answers: Yes or No. One who
	// gives that answer without asking must have the compiler check it, by [Assert].
	Expected string `json:"expected,omitempty"`
}

// QuestionKind says what is asked about a [Question]'s Text.
type QuestionKind string

// The kinds of question.
const (
	// IsDefined asks whether a name is a macro. The answer is Yes or No.
	IsDefined QuestionKind = "defined"
	// Holds asks whether the expression of an #if holds. The answer is Yes or No.
	Holds QuestionKind = "holds"
	// Expansion asks what some tokens expand to.
	Expansion QuestionKind = "expansion"
)

// The answers to all but an [Expansion].
const (
	Yes = "1"
	No  = "0"
)

// GenericPointers asks whether a pointer with no address space is generic.
var GenericPointers = Question{Kind: Holds, Text: "__OPENCL_C_VERSION__ == 200 || defined(__opencl_c_generic_address_space)"}

// condition returns an expression for #if that holds if the answer is Yes.
func (q Question) condition() string {
	if q.Kind == IsDefined {
		return "defined(" + q.Text + ")"
	}
	return "(" + q.Text + ")"
}
