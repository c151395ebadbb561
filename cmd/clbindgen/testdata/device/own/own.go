// Package own has bindings that use its own types, and those of package geo.
package own

type Pair = complex64

type Cell struct {
	W      Word
	counts [Corners]int16
	Limit  int32
}

type Wire struct {
	Kind  int8
	Count [4]byte
}

type Span32 struct{ Low, High float32 }

type Span64 struct{ Low, High float64 }
