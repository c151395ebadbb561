package emit

// Variants of a program have almost the same source and line map, and programs
// in one file may include the same headers. This file finds the stretches that
// such lists have in common, so that each is written once, in a variable.

// A part is a stretch of a list.
type part[T any] struct {
	elements []T
	// variable names the variable that holds it, or is empty if it is written in place.
	variable string
}

// sharedLists holds lists that have been cut into parts.
type sharedLists[T any] struct {
	lists [][]part[T]
	// variables lists the parts that have a variable, once each.
	variables []part[T]
}

// share cuts the lists into parts. ids has a number above zero for each element,
// and elements with the same number must be equal. A stretch that repeats gets a
// variable if isLong says so, and newVariable names variable n, counting from 1.
// The time taken is linear in the number of elements.
func share[T any](lists [][]T, ids [][]int, isLong func([]T) bool, newVariable func(n int) string) sharedLists[T] {
	stretches := findStretches(ids)
	uses := map[int]int{}
	for _, list := range stretches {
		for _, s := range list {
			uses[s.id]++
		}
	}
	var out sharedLists[T]
	variables := map[int]string{}
	for i, list := range lists {
		var parts []part[T]
		done := 0
		for _, s := range stretches[i] {
			if uses[s.id] < 2 || !isLong(list[s.start:s.end]) || len(parts) >= maxOperands {
				continue
			}
			if variables[s.id] == "" {
				variables[s.id] = newVariable(len(variables) + 1)
				out.variables = append(out.variables, part[T]{list[s.start:s.end], variables[s.id]})
			}
			if done < s.start {
				parts = append(parts, part[T]{elements: list[done:s.start]})
			}
			parts = append(parts, part[T]{list[s.start:s.end], variables[s.id]})
			done = s.end
		}
		if done < len(list) {
			parts = append(parts, part[T]{elements: list[done:]})
		}
		out.lists = append(out.lists, parts)
	}
	return out
}

// A stretch is the elements from start up to end of one list. Its id is that of
// its first element, and all stretches with one id are equal.
type stretch struct{ start, end, id int }

// findStretches cuts each list between any two neighbors that are not neighbors
// everywhere. What is left between the cuts is whole wherever it occurs.
func findStretches(lists [][]int) [][]stretch {
	const unseen, edge, several = 0, -1, -2
	largest := 0
	for _, list := range lists {
		for _, id := range list {
			largest = max(largest, id)
		}
	}
	// The one id that follows, or precedes, each id everywhere.
	next, previous := make([]int, largest+1), make([]int, largest+1)
	note := func(neighbors []int, id, neighbor int) {
		if id == edge {
			return
		}
		if known := neighbors[id]; known != unseen && known != neighbor {
			neighbor = several
		}
		neighbors[id] = neighbor
	}
	for _, list := range lists {
		last := edge
		for _, id := range list {
			note(next, last, id)
			note(previous, id, last)
			last = id
		}
		note(next, last, edge)
	}
	stretches := make([][]stretch, len(lists))
	for i, list := range lists {
		start := 0
		for at, id := range list {
			continues := at+1 < len(list) && next[id] == list[at+1] && previous[list[at+1]] == id
			if !continues {
				stretches[i] = append(stretches[i], stretch{start, at + 1, list[start]})
				start = at + 1
			}
		}
	}
	return stretches
}

// A numbering gives each distinct key a number, counting from 1.
type numbering[K comparable] map[K]int

func (n numbering[K]) of(key K) int {
	id, ok := n[key]
	if !ok {
		id = len(n) + 1
		n[key] = id
	}
	return id
}
