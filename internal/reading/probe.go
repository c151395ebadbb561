package reading

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A probe is a small program that makes a compiler answer questions.

// ListKernels builds a source with the program's flags, and returns the names of its kernels.
type ListKernels func(source string) ([]string, error)

// answersInName is how many answers the name of one kernel holds. Each kernel slows the build,
// and some drivers crash on a long name.
const answersInName = 64

// AskDevice implements [AskDevice], for any question but an [Expansion]. It launches nothing:
// the answers are digits in the names of kernels, as in clbindgen_0_1101.
func (list ListKernels) AskDevice(questions []Question) ([]string, error) {
	var source strings.Builder
	order := writeQuestions(&source, questions, func(i int, q Question) {
		fmt.Fprintf(&source, "#if %s\n#define clbindgen_answer%d 1\n#else\n#define clbindgen_answer%[2]d 0\n#endif\n", q.condition(), i)
	})
	source.WriteString("#define clbindgen_paste(a, b) a##b\n#define clbindgen_join(a, b) clbindgen_paste(a, b)\n")
	groups := slices.Collect(slices.Chunk(order, answersInName))
	for n, group := range groups {
		name := fmt.Sprintf("clbindgen_%d_", n)
		for _, i := range group {
			name = fmt.Sprintf("clbindgen_join(%s, clbindgen_answer%d)", name, i)
		}
		fmt.Fprintf(&source, "__kernel void %s(__global char *out) {}\n", name)
	}
	names, err := list(source.String())
	if err != nil {
		return nil, err
	}
	answers := make([]string, len(questions))
	for n, group := range groups {
		prefix := fmt.Sprintf("clbindgen_%d_", n)
		found := slices.IndexFunc(names, func(name string) bool {
			return strings.HasPrefix(name, prefix) && len(name) == len(prefix)+len(group)
		})
		if found < 0 {
			return nil, errors.New("the driver does not list the kernels that it built")
		}
		for digit, i := range group {
			answers[i] = string(names[found][len(prefix)+digit])
		}
	}
	return answers, nil
}

// RunProbe builds a source with the program's flags, and runs one work-item of a kernel.
// That takes one buffer, which is then read into output.
type RunProbe func(source, kernel string, output []byte) error

// expansionRoom is the bytes that an expansion may have, on average, beyond the few copies of
// its arguments that a macro makes.
const expansionRoom = 4096

// AskDevice implements [AskDevice]. It runs a kernel that writes a line for each answer.
func (run RunProbe) AskDevice(questions []Question) ([]string, error) {
	size := 1
	for _, q := range questions {
		size += len("1\n")
		if q.Kind == Expansion {
			size += expansionRoom + 16*len(q.Text)
		}
	}
	text, order := answerStrings(questions)
	source := text + fmt.Sprintf(`__kernel void clbindgen_macros(__global char *out) {
    for (int i = 0; i < sizeof(clbindgen_answers) && i < %d; i++) out[i] = clbindgen_answers[i];
}
`, size)
	output := bytes.Repeat([]byte{'?'}, size)
	if err := run(source, "clbindgen_macros", output); err != nil {
		return nil, err
	}
	output, _, isWhole := bytes.Cut(output, []byte{0})
	if !isWhole {
		return nil, errors.New("the driver's macros are too long")
	}
	return readAnswers(string(output), questions, order)
}

// Preprocess returns what a compiler's preprocessor makes of a source under the program's
// flags, as "clang -E" does.
type Preprocess func(source string) (string, error)

// AskDevice implements [AskDevice].
func (preprocess Preprocess) AskDevice(questions []Question) ([]string, error) {
	source, order := answerStrings(questions)
	output, err := preprocess(source)
	if err != nil {
		return nil, err
	}
	_, output, _ = strings.Cut(output, "clbindgen_answers")
	literalOrDirective := regexp.MustCompile(`(?m)^\s*#.*|"(?:[^"\\\n]|\\.)*"`)
	var text strings.Builder
	for _, match := range literalOrDirective.FindAllString(output, -1) {
		if value, err := strconv.Unquote(match); err == nil {
			text.WriteString(value)
		}
	}
	return readAnswers(text.String(), questions, order)
}

// answerStrings returns the definition of a string clbindgen_answers, which has a line for each
// answer. order lists the questions' indices in the order of those lines.
func answerStrings(questions []Question) (text string, order []int) {
	var source strings.Builder
	source.WriteString("#define clbindgen_quote(text) #text\n#define clbindgen_expand(text) clbindgen_quote(text)\n")
	// A pragma cannot stand inside a declaration, so each answer is first made a macro.
	order = writeQuestions(&source, questions, func(i int, q Question) {
		if q.Kind == Expansion {
			fmt.Fprintf(&source, "#define clbindgen_answer%d clbindgen_expand((%s))\n", i, q.Text)
		} else {
			fmt.Fprintf(&source, "#if %s\n#define clbindgen_answer%d \"1\"\n#else\n#define clbindgen_answer%[2]d \"0\"\n#endif\n", q.condition(), i)
		}
	})
	source.WriteString("__constant char clbindgen_answers[] = \"\"\n")
	for _, i := range order {
		fmt.Fprintf(&source, "clbindgen_answer%d \"\\n\"\n", i)
	}
	source.WriteString(";\n")
	return source.String(), order
}

// readAnswers takes apart the string that answerStrings defines.
func readAnswers(text string, questions []Question, order []int) ([]string, error) {
	lines := strings.Split(text, "\n")
	if len(lines) != len(order)+1 {
		return nil, errors.New("the compiler's answers are incomplete")
	}
	answers := make([]string, len(questions))
	for line, i := range order {
		answers[i] = lines[line]
		if questions[i].Kind == Expansion {
			answers[i] = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(answers[i], "("), ")"))
		}
	}
	return answers, nil
}

// writeQuestions calls write for each question, with its pragmas and macros in force. It returns
// the questions' indices in the order of the calls.
func writeQuestions(source *strings.Builder, questions []Question, write func(int, Question)) []int {
	order := make([]int, len(questions))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(questions[a].Pragmas), len(questions[b].Pragmas)) })
	obeyed := ""
	for _, i := range order {
		q := questions[i]
		source.WriteString(strings.TrimPrefix(q.Pragmas, obeyed) + q.Defines)
		obeyed = q.Pragmas
		write(i, q)
		for line := range strings.Lines(q.Defines) {
			definition := strings.TrimPrefix(line, "#define ")
			source.WriteString("#undef " + definition[:strings.IndexAny(definition, "( \n")] + "\n")
		}
	}
	return order
}
