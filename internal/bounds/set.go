package bounds

import "slices"

// ObjectSet is a set of a kernel's objects, with a bit for each. The zero value is empty.
type ObjectSet []uint64

// Has reports whether an object is in s.
func (s ObjectSet) Has(object int) bool {
	return object/64 < len(s) && s[object/64]>>(object%64)&1 != 0
}

// Add puts an object in s.
func (s *ObjectSet) Add(object int) {
	for len(*s) <= object/64 {
		*s = append(*s, 0)
	}
	(*s)[object/64] |= 1 << (object % 64)
}

// Contains reports whether every object of another set is in s.
func (s ObjectSet) Contains(other ObjectSet) bool {
	for i, word := range other {
		if i < len(s) {
			word &^= s[i]
		}
		if word != 0 {
			return false
		}
	}
	return true
}

// Union returns a new set of the objects in either.
func (s ObjectSet) Union(other ObjectSet) ObjectSet {
	if len(s) < len(other) {
		s, other = other, s
	}
	union := slices.Clone(s)
	for i, word := range other {
		union[i] |= word
	}
	return union
}
