package bounds

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Needs returns the number of elements that the buffer of each parameter must have, as
// text such as "w * h" or "n + 1", where that is simple. It is for documentation, and
// takes the launch to cover the kernel's guard, with no offset and no negative argument.
//
// elementSizes has an entry for each parameter. name returns the text for an input, or
// "" if it has none.
func (k *Kernel) Needs(elementSizes []int, name func(input Node) string) map[int]string {
	b, refined := refine(k)
	f := &formulas{Builder: b, name: name, known: map[Ref]polynomial{}}
	needs, failed := map[int]polynomial{}, map[int]bool{}
	for i, a := range k.Accesses {
		if a.Kind == Assumption {
			continue
		}
		need := f.need(&a, refined[i], elementSizes[a.Param])
		if earlier := needs[a.Param]; earlier != nil && need != nil {
			need = greater(earlier, need)
		}
		needs[a.Param], failed[a.Param] = need, failed[a.Param] || need == nil
	}
	texts := map[int]string{}
	for param, need := range needs {
		if text := need.String(); !failed[param] && text != "" {
			texts[param] = text
		}
	}
	return texts
}

// polynomial maps a product of names, sorted and joined by " * ", to its coefficient,
// which is not 0. The constant term is under "". A nil polynomial is one that is not known.
type polynomial map[string]int64

// maxTerms and maxCoefficient limit a polynomial. A larger one is not known.
const (
	maxTerms       = 8
	maxCoefficient = 1 << 30
)

func number(n int64) polynomial { return polynomial{}.plus(polynomial{"": n}) }

func (p polynomial) plus(q polynomial) polynomial {
	if p == nil || q == nil {
		return nil
	}
	sum := maps.Clone(p)
	for term, n := range q {
		if sum[term] += n; sum[term] == 0 {
			delete(sum, term)
		}
		if len(sum) > maxTerms || max(sum[term], -sum[term]) > maxCoefficient {
			return nil
		}
	}
	return sum
}

func (p polynomial) times(q polynomial) polynomial {
	if p == nil || q == nil {
		return nil
	}
	product := polynomial{}
	for a, m := range p {
		for b, n := range q {
			names := slices.DeleteFunc(strings.Split(a+" * "+b, " * "), func(name string) bool { return name == "" })
			if slices.Sort(names); len(names) > maxTerms {
				return nil
			}
			product = product.plus(polynomial{strings.Join(names, " * "): m * n})
		}
	}
	return product
}

// greater returns whichever of p and q has no coefficient below the other's, or nil.
func greater(p, q polynomial) polynomial {
	for range 2 {
		difference := p.plus(q.times(number(-1)))
		isNegative := func(n int64) bool { return n < 0 }
		if difference != nil && !slices.ContainsFunc(slices.Collect(maps.Values(difference)), isNegative) {
			return p
		}
		p, q = q, p
	}
	return nil
}

// String returns "" unless p is one product, a constant, or the two together.
func (p polynomial) String() string {
	constant, text := p[""], ""
	for term, n := range p {
		switch {
		case term == "":
		case text != "" || n < 0:
			return ""
		case n == 1:
			text = term
		default:
			text = strconv.FormatInt(n, 10) + " * " + term
		}
	}
	switch {
	case constant == 0:
		return text
	case text == "":
		return strconv.FormatInt(constant, 10)
	case constant < 0:
		return text + " - " + strconv.FormatInt(-constant, 10)
	}
	return text + " + " + strconv.FormatInt(constant, 10)
}

// formulas finds the greatest value of refined nodes, in terms of the inputs.
type formulas struct {
	*Builder
	name  func(Node) string
	known map[Ref]polynomial
}

// need returns the number of elements that an access needs.
func (f *formulas) need(a *Access, refined refinedAccess, elementSize int) polynomial {
	if elementSize == 0 || !f.onlyLimitsIDs(a.Reached) {
		return nil
	}
	need := f.greatest(refined.offset).plus(number(int64(a.Size)))
	for term, n := range need {
		if term == "" && n > 0 { // The access may end within an element.
			n += int64(elementSize) - 1
		} else if term != "" && n%int64(elementSize) != 0 {
			return nil
		}
		if need[term] = n / int64(elementSize); need[term] == 0 {
			delete(need, term)
		}
	}
	return need
}

// onlyLimitsIDs reports whether a condition only says that ids and loop counters are below
// their ends. Under any other, a launch might never make the access.
func (f *formulas) onlyLimitsIDs(cond Ref) bool {
	n := f.Nodes[cond]
	switch inner := f.Nodes[n.X]; {
	case n.Op == And && n.Type == Bool:
		return f.onlyLimitsIDs(n.X) && f.onlyLimitsIDs(n.Y)
	case n.Op == Not && inner.Op == Or:
		return f.onlyLimitsIDs(f.Not(inner.X)) && f.onlyLimitsIDs(f.Not(inner.Y))
	case n.Op == Less:
		return f.isID(n.X) && f.exact(n.Y) != nil
	}
	return cond == True
}

// isID reports whether a node takes every value from 0 up: it is an id or a loop's
// iteration, alone or plus a multiple of the work size or group size.
func (f *formulas) isID(ref Ref) bool {
	n := f.unconverted(ref)
	if n.Op != Add {
		return n.Op == Index || f.isLocalID(n)
	}
	return f.isID(n.X) && f.isStride(n.Y) || f.isID(n.Y) && f.isStride(n.X)
}

func (f *formulas) isLocalID(n Node) bool {
	return n.Op == Rem && f.Nodes[n.X].Op == Index && f.Nodes[n.Y].Op == GroupSize
}

func (f *formulas) isStride(ref Ref) bool {
	isSize := func(ref Ref) bool { return f.unconverted(ref).Op == GlobalSize || f.unconverted(ref).Op == GroupSize }
	n := f.unconverted(ref)
	return n.Op == GlobalOffset || n.Op == Mul && (isSize(n.X) || isSize(n.Y))
}

func (f *formulas) unconverted(ref Ref) Node {
	for f.Nodes[ref].Op == Convert {
		ref = f.Nodes[ref].X
	}
	return f.Nodes[ref]
}

// exact returns the value of a node that is the same for all work-items.
func (f *formulas) exact(ref Ref) polynomial {
	p := f.greatest(ref)
	for todo := []Ref{ref}; len(todo) > 0 && p != nil; todo = todo[1:] {
		n := &f.Nodes[todo[0]]
		if n.Op == Index || len(todo) > maxTerms {
			return nil
		}
		todo = append(todo, n.Operands()...)
	}
	return p
}

func (f *formulas) greatest(ref Ref) polynomial {
	p, ok := f.known[ref]
	if !ok {
		p = f.findGreatest(f.Nodes[ref])
		f.known[ref] = p
	}
	return p
}

func (f *formulas) findGreatest(n Node) polynomial {
	switch n.Op {
	case Const:
		return number(n.N)
	case GlobalOffset:
		return number(0)
	case Convert, Int24:
		if n.Type.Size() >= 4 {
			return f.greatest(n.X)
		}
	case atLeast:
		return f.greatest(n.X)
	case atMost:
		return f.exact(n.Y).plus(number(-n.N))
	case preimage:
		if n.Type == Int64 && f.greatest(n.Y) == nil {
			return f.greatest(n.X)
		}
		return f.greatest(n.Y).plus(number(-n.N))
	case unlessOverflow:
		return f.greatest(n.Y)
	case Index:
		if n.N < FirstLoop {
			return f.greatest(n.X).plus(number(-1))
		}
	case Rem:
		if f.isLocalID(n) {
			return f.greatest(n.Y).plus(number(-1))
		}
	case Add:
		return f.greatest(n.X).plus(f.greatest(n.Y))
	case Sub:
		return f.greatest(n.X).plus(f.exact(n.Y).times(number(-1)))
	case Mul:
		if f.ranges[n.Y].hi >= 0 {
			return f.greatest(n.X).times(f.greatest(n.Y))
		}
	}
	if n.Op.isInput() && f.name(n) != "" {
		return polynomial{f.name(n): 1}
	}
	return nil
}
