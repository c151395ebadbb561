package worksize

import (
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/integer"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// Arguments returns an operand's value in one launch, and whether it has one.
type Arguments func(reading.Operand) (int64, bool)

// evaluate computes a reading.Guard's Size. There is none if an operation overflows, if a
// requirement fails, or if the text is malformed.
func evaluate(postfix string, args Arguments) (size Extent, ok bool) {
	stack := make([]int64, 0, 64) // This stays off the heap.
	for rest := postfix; rest != ""; {
		var word string
		word, rest, _ = strings.Cut(rest, " ")
		if stack, ok = step(stack, word, args); !ok {
			return size, false
		}
	}
	size = Extent{Values: [3]int{1, 1, 1}, Dims: len(stack)}
	if size.Dims < 1 || size.Dims > 3 {
		return size, false
	}
	for i, n := range stack {
		size.Values[i] = int(n)
	}
	return size, true
}

// step applies one word to the stack.
func step(stack []int64, word string, args Arguments) (_ []int64, ok bool) {
	var n int64
	switch top := len(stack) - 1; {
	case strings.Contains(word, "#"):
		if operand, isOperand := reading.ParseOperand(word); isOperand {
			n, ok = args(operand)
		}
	case strings.ContainsAny(word, "0123456789"):
		var err error
		n, err = strconv.ParseInt(word, 10, 64)
		ok = err == nil
	case word == reading.Within && top >= 2:
		x, low, high := stack[top-2], stack[top-1], stack[top]
		return stack[:top-2], low <= x && x <= high
	case top >= 1:
		n, ok = integer.Apply(stack[top-1], word, stack[top])
		stack = stack[:top-1]
	}
	return append(stack, n), ok
}
