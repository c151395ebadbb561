package hazard

// region is a box of bytes or pixels in an allocation: planes of rows, which are each
// width long. A plain range is a single row.
type region struct {
	start                int
	width, rows, planes  int
	rowPitch, planePitch int
}

// span returns the range of n from start. n is not 0.
func span(start, n int) region { return region{start, n, 1, 1, n, n} }

// box returns a region of that width, height and depth. One without gaps is a plain range.
func box(start int, size [3]int, rowPitch, planePitch int) region {
	r := region{start, size[0], size[1], size[2], rowPitch, planePitch}
	if r.planes == 1 {
		r.planePitch = r.rows * r.rowPitch // The command's own may be anything.
	}
	if r.end()-start == volume(size) {
		return span(start, volume(size))
	}
	return r
}

func (r region) end() int {
	return r.start + (r.planes-1)*r.planePitch + (r.rows-1)*r.rowPitch + r.width
}

func (r region) isRange() bool { return r.rows == 1 && r.planes == 1 }

// covers reports whether r plainly holds all of other.
func (r region) covers(other region) bool {
	return r == other || r.isRange() && r.start <= other.start && other.end() <= r.end()
}

// next returns the first place in r that is not before from, which is less than r.end().
func (r region) next(from int) int {
	offset := max(from-r.start, 0)
	plane, inPlane := offset/r.planePitch, offset%r.planePitch
	row, column := inPlane/r.rowPitch, inPlane%r.rowPitch
	if column >= r.width {
		row, column = row+1, 0
	}
	if row >= r.rows {
		plane, row, column = plane+1, 0, 0
	}
	return r.start + plane*r.planePitch + row*r.rowPitch + column
}

// firstInBoth returns the first place that two regions share. It takes at most one step
// for each of their rows.
func firstInBoth(a, b region) (at int, ok bool) {
	for end := min(a.end(), b.end()); at < end; a, b = b, a {
		at = a.next(at)
		if at < end && b.next(at) == at {
			return at, true
		}
	}
	return 0, false
}
