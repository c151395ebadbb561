package bounds

import "math"

// Meter finds which bytes of its buffers a launch may touch, for one goroutine at a time.
type Meter struct {
	accesses []Access
	inRange  []refinedAccess // for each access, in ranges
	ranges   program
	inputs   []interval
}

// Footprint is what a launch may do to one buffer.
type Footprint struct{ Reads, Writes Bytes }

// Bytes is the offsets in [From, To), which may lie outside the buffer. The zero value is
// empty.
type Bytes struct{ From, To int }

// AllBytes holds every offset.
var AllBytes = Bytes{math.MinInt, math.MaxInt}

func (b Bytes) union(other Bytes) Bytes {
	if b == (Bytes{}) {
		return other
	}
	return Bytes{min(b.From, other.From), max(b.To, other.To)}
}

// NewMeter returns a meter for the launches of k, whose numbers it reads from l. It returns
// nil if k is for other parameters.
func NewMeter(k *Kernel, l *Launch) *Meter {
	if !l.suits(k) {
		return nil
	}
	b, refined := refine(k)
	m := &Meter{accesses: k.Accesses}
	m.ranges, m.inRange = newRangeProgram(b, refined, l)
	m.inputs = make([]interval, len(m.ranges.fields))
	return m
}

// Measure adds each access of the launch to the footprint at the index of its Param. The
// footprint of an image or of an unprovable object means nothing.
func (m *Meter) Measure(footprints []Footprint) {
	for i, f := range m.ranges.fields {
		m.inputs[i] = m.ranges.launch.read(f)
	}
	m.ranges.setInputs(m.inputs)
	m.ranges.run(m.ranges.computed)
	for i, a := range m.accesses {
		if !a.Kind.TouchesObject() || m.ranges.values[m.inRange[i].reached] == never {
			continue
		}
		offsets, touched := m.ranges.values[m.inRange[i].offset], AllBytes
		if offsets.hi <= int64(math.MaxInt-a.Size) {
			touched = Bytes{int(offsets.lo), int(offsets.hi) + a.Size}
		}
		if f := &footprints[a.Param]; a.Write {
			f.Writes = f.Writes.union(touched)
		} else {
			f.Reads = f.Reads.union(touched)
		}
	}
}
