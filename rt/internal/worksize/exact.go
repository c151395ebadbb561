package worksize

// This file finds the groups that suit a size which may not be rounded up.

// ExactGroup returns the group to try first for such a size. It divides the size, and is about
// as long in each dimension.
func (l *Limits) ExactGroup(size *[3]int) [3]int {
	room := max(min(l.SafeGroup, standardItems), 1)
	var group [3]int
	for i, n := range size {
		group[i] = largestDivisor(n, min(room, l.MaxGroupSizes[i]))
	}
	for volume(&group) > room {
		ShrinkGroup(&group, size)
	}
	return group
}

// ShrinkGroup makes a group the next smaller one that divides a size, by shortening its longest
// side. It reports false if the group is one work-item already.
func ShrinkGroup(group, size *[3]int) bool {
	longest := 0
	for i, n := range group {
		if n >= group[longest] {
			longest = i
		}
	}
	if group[longest] == 1 {
		return false
	}
	group[longest] = largestDivisor(size[longest], group[longest]-1)
	return true
}

// largestDivisor returns the largest divisor of n up to a limit, and at least 1.
func largestDivisor(n, limit int) int {
	divisor := max(min(n, limit), 1)
	for n%divisor != 0 {
		divisor--
	}
	return divisor
}
