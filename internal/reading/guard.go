package reading

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Guard is a work size that a kernel's text shows, by a test such as "if (i < n)".
type Guard struct {
	Place Place `json:"place"`
	// Size is the same for guards that compute the same size from the same arguments, whatever
	// their names. It is words in postfix order, which leave a number for each dimension. A word
	// is a number, an [Operand], an operator of integer.Apply, or [Within]. So the guard
	// "x < w && y < h - 1" may have "i32#2 i32#3 1 - 0 max".
	Size string `json:"size"`
	// MaxID holds, for each dimension, the largest id that the guard treats correctly.
	MaxID [3]uint64 `json:"max_id"`
	// MaxGroupID is set if the kernel computes its ids from the id and size of its group. Its
	// groups must then all be of one size, and have no id above this.
	MaxGroupID uint64 `json:"max_group_id,omitempty"`
	// Strided is set if Size counts the iterations of a grid-stride loop. The last index plus the
	// launch's size must not exceed MaxID.
	Strided bool `json:"strided,omitempty"`
	// Idle is set if work-items past Size do nothing, and the others do the same in a launch of
	// any size, in groups of any size.
	Idle bool `json:"idle,omitempty"`
	// Loose is set if Size is the greatest of the bounds of several branches. A launch may take
	// only some of them, so a smaller size may still do all the work.
	Loose bool `json:"loose,omitempty"`
}

// Within is the word that takes a number and the two ends of a range. The guard has no size
// unless the number is in the range.
const Within = "within"

// Summary returns what a binding carries of a guard: its Size, and the limits on its ids for a
// program that cannot be read. An example is "i32#2 | 0x7fffffff".
func (g *Guard) Summary() string {
	limits := []uint64{g.MaxID[0], g.MaxID[1], g.MaxID[2], g.MaxGroupID}
	for len(limits) > 1 && limits[len(limits)-1] == 0 {
		limits = limits[:len(limits)-1]
	}
	return g.Size + summarySeparator + strings.Trim(fmt.Sprintf("%#x", limits), "[]")
}

const summarySeparator = " | "

// FromSummary is the inverse of [Guard.Summary].
func FromSummary(summary string) Guard {
	at := strings.LastIndex(summary, summarySeparator)
	if at < 0 {
		return Guard{Size: summary}
	}
	g := Guard{Size: summary[:at]}
	// The limits that are left out stay zero.
	_, _ = fmt.Sscan(summary[at+len(summarySeparator):], &g.MaxID[0], &g.MaxID[1], &g.MaxID[2], &g.MaxGroupID)
	return g
}

// Guard returns the guard of k that has some Size, or nil.
func (k *Kernel) Guard(size string) *Guard {
	if i := slices.IndexFunc(k.Guards, func(g Guard) bool { return g.Size == size }); i >= 0 {
		return &k.Guards[i]
	}
	return nil
}

// Operand is a number that comes from an argument.
type Operand struct {
	Param int
	// ImageQuery is the function of OpenCL C that gives it, such as get_image_width. If that is
	// empty, it is an integer that starts Offset bytes into the argument.
	ImageQuery   string
	Offset, Bits int
	Signed       bool
}

// String returns a word such as "i32#2", "u16#2+8" or "get_image_width#0".
func (o Operand) String() string {
	switch {
	case o.ImageQuery != "":
		return fmt.Sprintf("%s#%d", o.ImageQuery, o.Param)
	case o.Offset != 0:
		return fmt.Sprintf("%s+%d", Operand{Param: o.Param, Bits: o.Bits, Signed: o.Signed}, o.Offset)
	case o.Signed:
		return fmt.Sprintf("i%d#%d", o.Bits, o.Param)
	}
	return fmt.Sprintf("u%d#%d", o.Bits, o.Param)
}

// ParseOperand is the inverse of [Operand.String]. It allocates nothing for such a word.
func ParseOperand(word string) (o Operand, ok bool) {
	ok = true
	number := func(text string) int {
		n, err := strconv.ParseUint(text, 10, 31)
		ok = ok && err == nil
		return int(n)
	}
	kind, place, _ := strings.Cut(word, "#")
	param, offset, hasOffset := strings.Cut(place, "+")
	o.Param = number(param)
	if hasOffset {
		o.Offset = number(offset)
	}
	if strings.HasPrefix(kind, "i") || strings.HasPrefix(kind, "u") {
		o.Bits, o.Signed = number(kind[1:]), kind[0] == 'i'
	} else {
		o.ImageQuery = kind
	}
	return o, ok
}
