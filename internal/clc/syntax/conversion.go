package syntax

// Promoted returns t after C's integer promotions, which leave vectors alone.
func Promoted(t *Type) *Type {
	if t.IsInteger() && t.Size < IntType.Size {
		return IntType
	}
	return t
}

// CommonType returns the type in which an operator combines two numbers or
// vectors. It returns nil if there is none.
func CommonType(x, y *Type) *Type {
	switch {
	case x.IsNumber() && y.IsNumber():
		return HigherRanked(Promoted(x), Promoted(y))
	case x.Kind == Vector && (y == x || y.IsNumber()):
		return x
	case y.Kind == Vector && x.IsNumber():
		return y
	}
	return nil
}

// HigherRanked returns the one of two number types that C converts the other to.
func HigherRanked(x, y *Type) *Type {
	switch {
	case x.Kind == Float && y.Kind != Float:
		return x
	case y.Kind == Float && x.Kind != Float, y.Size > x.Size:
		return y
	case y.Size == x.Size && x.Signed:
		return y
	}
	return x
}

// TruthType returns the type of a comparison of values of type t: int, or for a
// vector one of signed integers as wide as its lanes.
func TruthType(t *Type) *Type {
	switch t.Kind {
	case Unknown:
		return t
	case Vector:
		return VectorOf(IntegerOf(t.Elem.Size, true), t.Len)
	}
	return IntType
}

// SpaceOf returns the address space of the object that x designates.
func SpaceOf(x Expr) Space {
	for {
		switch e := Unparen(x).(type) {
		case *Name:
			return e.Var.Space
		case *Deref:
			x = e.X
		case *Index:
			x = e.X
		case *Member:
			x = e.X
		case *Swizzle:
			x = e.X
		case *Builtin:
			if e.T.Kind == Array { // a string
				return Constant
			}
			return Private
		default:
			return Private
		}
		if t := x.Type(); t.Kind == Pointer {
			return t.Space
		}
	}
}

// SwizzleLanes returns the lanes that a selector such as "xy", "s3" or "hi" picks
// from a vector of a length. It returns nil if the selector is not valid.
func SwizzleLanes(selector string, length int) []int {
	half := (length + 1) / 2
	switch selector {
	case "lo":
		return laneSequence(0, 1, half)
	case "hi":
		return laneSequence(half, 1, half)
	case "even":
		return laneSequence(0, 2, half)
	case "odd":
		return laneSequence(1, 2, half)
	}
	lane := namedLane
	if selector[0] == 's' || selector[0] == 'S' {
		lane, selector = numberedLane, selector[1:]
	}
	if len(selector) == 0 || len(selector) > 16 {
		return nil
	}
	lanes := make([]int, len(selector))
	for i := range lanes {
		lanes[i] = lane(selector[i])
		if lanes[i] < 0 || lanes[i] >= 2*half {
			return nil
		}
	}
	return lanes
}

func laneSequence(first, step, count int) []int {
	lanes := make([]int, count)
	for i := range lanes {
		lanes[i] = first + i*step
	}
	return lanes
}

func namedLane(c byte) int {
	switch c {
	case 'x', 'r':
		return 0
	case 'y', 'g':
		return 1
	case 'z', 'b':
		return 2
	case 'w', 'a':
		return 3
	}
	return -1
}

func numberedLane(c byte) int {
	switch {
	case '0' <= c && c <= '9':
		return int(c - '0')
	case 'a' <= c && c <= 'f':
		return int(c-'a') + 10
	case 'A' <= c && c <= 'F':
		return int(c-'A') + 10
	}
	return -1
}
