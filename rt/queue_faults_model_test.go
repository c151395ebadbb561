package rt_test

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

const (
	// modelChecks is how many checks the model's kernels have. Each faulty launch fails another,
	// so that none is a repeat, and check i reads x[1000+i].
	modelChecks = 12
	// modelParts is how many parts a buffer has. Views and transfers cover whole parts.
	modelParts = 4
)

func modelSource() string {
	var reads strings.Builder
	for i := range modelChecks {
		fmt.Fprintf(&reads, "if (check == %d) v += x[index[%[1]d]];\n", i)
	}
	const params = "(global int *out, global const int *in, global const int *x, global const int *index, int check)"
	return fmt.Sprintf(`kernel void assign%[1]s { int v = in[0]; %[2]s out[0] = v; }
kernel void update%[1]s { int v = in[0]; %[2]s out[0] ^= v; }
kernel void exchange(global int *out, global int *in, global const int *x, global const int *index, int check) {
	int v = in[0]; %[2]s in[0] = out[0]; out[0] = v;
}
kernel void proved_exchange(global int *out, global int *in) { int v = in[0]; in[0] = out[0]; out[0] = v; }
kernel void proved_assign(global int *out, global const int *in) { out[0] = in[0]; }
kernel void proved_update(global int *out, global const int *in) { out[0] ^= in[0]; }`, params, reads.String())
}

// faultSet has bit i for the fault of check i.
type faultSet uint

var modelFault = regexp.MustCompile(`tried to read x\[10(\d\d)\]`)

func faultsIn(t *testing.T, err error) (set faultSet) {
	if err == nil {
		return 0
	}
	require.ErrorIs(t, err, rt.ErrOutOfBounds)
	for _, match := range modelFault.FindAllStringSubmatch(err.Error(), -1) {
		i, _ := strconv.Atoi(match[1])
		set |= 1 << i
	}
	return set
}

// modelView is a buffer or a sub-buffer, and the faults that each of its parts should report.
type modelView struct {
	*rt.Buffer[int32]
	parts []faultSet
}

func union(parts []faultSet) (set faultSet) {
	for _, part := range parts {
		set |= part
	}
	return set
}

// faultModel gives random commands to some queues, one after the other, and works out who
// should get each fault.
type faultModel struct {
	*testing.T
	*rand.Rand
	program    *rt.Program
	queues     []*rt.Queue
	outOfOrder *rt.Queue // one of them, or nil
	options    []rt.MemOption
	partSize   int // in elements

	x, index *rt.Buffer[int32]
	buffers  [4][]modelView // the whole buffer, and then its views
	current  int            // the queue of the last command
	fence    rt.Event

	made, told faultSet
	madeOn     [3]faultSet
	events     map[*rt.Event]faultSet
	order      []*rt.Event
}

func TestFaultsGoWhereASequentialModelSays(t *testing.T) {
	program := kept(parseProgram(modelSource()))(t)
	base := openApart(t)
	reports := 0
	for seed := range uint64(60) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &faultModel{T: t, Rand: rand.New(rand.NewPCG(seed, 0)), program: program, events: map[*rt.Event]faultSet{}}
			m.open(base, seed%2 == 0 && base.Device().Info().Queues.OutOfOrder)
			for range 150 {
				reports += bits.OnesCount(uint(m.step()))
			}
			for i := range m.queues {
				m.expect(m.madeOn[i]&^m.told, m.queues[i].Finish(t.Context()))
			}
			require.Equal(t, m.made, m.told)
		})
	}
	require.Greater(t, reports, 500)
}

// open gives m either an out-of-order queue or a pool.
func (m *faultModel) open(base *rt.Queue, hasOutOfOrder bool) {
	m.queues = []*rt.Queue{sibling(m.T, base), sibling(m.T, base)}
	if hasOutOfOrder {
		m.outOfOrder = sibling(m.T, base, rt.OutOfOrder())
		m.queues = append(m.queues, m.outOfOrder)
	} else {
		m.queues = append(m.queues, sibling(m.T, base))
		m.options = []rt.MemOption{rt.Pooled(kept(rt.NewPool(base, 1<<20))(m))}
	}
	m.partSize = base.Device().Info().Memory.Alignment / 4
	m.x, m.index = zeroed[int32](m, base, 1), upload(m, base, count(1000, modelChecks))
	closeLater(m, &m.fence)
	for i := range m.buffers {
		m.replace(i)
	}
}

func (m *faultModel) replace(i int) {
	for _, v := range m.buffers[i] {
		require.NoError(m, v.Close())
	}
	whole := modelView{zeroed[int32](m, m.queues[m.current], modelParts*m.partSize, m.options...), make([]faultSet, modelParts)}
	m.buffers[i] = []modelView{whole}
	for range 3 {
		from, n := m.someParts(whole)
		m.buffers[i] = append(m.buffers[i], modelView{subBuffer(m, whole.Buffer, from*m.partSize, n*m.partSize), whole.parts[from:][:n]})
	}
}

func (m *faultModel) someParts(v modelView) (from, n int) {
	from = m.IntN(len(v.parts))
	return from, 1 + m.IntN(len(v.parts)-from)
}

// target returns a queue, mostly the same as before, whose next command follows all so far.
func (m *faultModel) target() rt.Command {
	previous := m.current
	if m.IntN(5) == 0 {
		m.current = m.IntN(len(m.queues))
	}
	q := m.queues[m.current]
	if m.current != previous && m.queues[previous] != m.outOfOrder {
		require.NoError(m, rt.Marker(m.queues[previous].Record(&m.fence)))
	}
	switch {
	case q == m.outOfOrder:
		return q.After(&m.fence).Record(&m.fence)
	case m.current != previous:
		return q.After(&m.fence)
	}
	return q.After()
}

func (m *faultModel) expect(want faultSet, err error) faultSet {
	m.Helper()
	require.Equal(m, want, faultsIn(m.T, err), "%v", err)
	m.told |= want
	return want
}

// step gives one command, and returns the faults that it has reported.
func (m *faultModel) step() faultSet {
	order := m.Perm(len(m.buffers))
	dst, src := m.buffers[order[0]][m.IntN(4)], m.buffers[order[1]][m.IntN(4)]
	from, n := m.someParts(dst)
	parts, size := dst.parts[from:][:n], m.partSize
	switch kind := m.IntN(20); {
	case kind < 7:
		m.launch(dst, src, 4)
	case kind < 9:
		m.loop(dst, src)
	case kind < 12:
		start := m.IntN(len(src.parts))
		n = min(n, len(src.parts)-start)
		require.NoError(m, rt.CopyAt(m.target(), dst.Buffer, from*size, src.Buffer, start*size, n*size))
		for i := range n { // A copy is not followed byte by byte.
			parts[i] = union(src.parts[start:][:n])
		}
	case kind == 12:
		require.NoError(m, dst.FillAt(m.target(), 1, from*size, n*size))
		clear(parts)
	case kind == 13:
		require.NoError(m, dst.WriteAt(m.target(), make([]int32, n*size), from*size))
		clear(parts)
	case kind < 17:
		reported := m.expect(union(parts), dst.ReadAt(m.target(), make([]int32, n*size), from*size))
		for i := range dst.parts {
			dst.parts[i] &^= reported
		}
		return reported
	case kind == 17 && len(m.order) > 0:
		e := m.order[m.IntN(len(m.order))]
		return m.expect(m.events[e], e.Wait(m.Context()))
	case kind == 18:
		i := m.IntN(len(m.queues))
		return m.expect(m.madeOn[i]&^m.told, m.queues[i].Finish(m.Context()))
	case kind == 19:
		m.replace(order[0])
	}
	return 0
}

// loop launches on the same two views again and again, in both directions or in one. A few loops
// are longer than a buffer of records.
func (m *faultModel) loop(dst, src modelView) {
	launches, swaps := 2+m.IntN(8), m.IntN(2) == 0
	if m.IntN(20) == 0 {
		launches = 300
	}
	for range launches {
		m.launch(dst, src, 4*launches)
		if swaps {
			dst, src = src, dst
		}
	}
}

// launch gives one launch. About one in rarity has a fault, and one in rarity an event.
func (m *faultModel) launch(dst, src modelView, rarity int) {
	l, name, check := m.target().Over(1), []string{"assign", "assign", "update", "update", "exchange"}[m.IntN(5)], int32(-1)
	isUpdate, isExchange, own := name != "assign", name == "exchange", faultSet(0)
	args := []rt.Arg{rt.BufferArg(dst.Buffer), rt.BufferArg(src.Buffer)}
	if m.IntN(3) == 0 {
		name = "proved_" + name
	} else {
		if next := bits.OnesCount(uint(m.made)); next < modelChecks && m.IntN(rarity) == 0 {
			check, own = int32(next), 1<<next
		}
		args = append(args, rt.BufferArg(m.x), rt.BufferArg(m.index), rt.ValueArg(&check))
	}
	var e *rt.Event
	if m.IntN(rarity) == 0 {
		e = keptEvent(m)
		l, m.events[e], m.order = l.Record(e), own, append(m.order, e)
	}
	require.NoError(m, m.program.Kernel(name).Launch(l, args...))
	if q := m.queues[m.current]; e != nil && q == m.outOfOrder {
		require.NoError(m, rt.Marker(q.After(e).Record(&m.fence)))
	}

	m.made |= own
	m.madeOn[m.current] |= own
	inputs := own | union(src.parts)
	if isUpdate {
		inputs |= union(dst.parts)
	}
	for i := range dst.parts {
		dst.parts[i] = dst.parts[i]&^m.told | inputs
	}
	if isExchange {
		for i := range src.parts {
			src.parts[i] = inputs
		}
	}
}
