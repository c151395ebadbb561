package hazard_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clbindgen/clbindgen/rt"
)

// The model keeps, for every command, the whole set of commands that it follows.
type (
	modelCommand struct {
		follows       commandSet // with itself
		reads, writes cellSet
		event         *rt.Event
	}
	commandSet map[*modelCommand]bool
	// cellSet has a bit for each cell of the one buffer.
	cellSet uint64

	modelQueue struct {
		*rt.Queue
		outOfOrder   bool
		barrier, all commandSet
	}
	model struct {
		*rig
		random   *rand.Rand
		buffer   *rt.Buffer[byte]
		queues   []*modelQueue
		commands []*modelCommand
		waited   commandSet
		refused  int
	}
)

const (
	cellCount = 64
	cellSize  = 4 * part / cellCount
)

func cells(from, n int) cellSet { return (1<<n - 1) << from }

func TestAgreesWithModel(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := newRig(t)
			m := &model{rig: r, random: rand.New(rand.NewPCG(seed, 0)), buffer: r.buffer(), waited: commandSet{}}
			for i, q := range []*rt.Queue{r.q1, r.q2, r.outOfOrder(), r.outOfOrder()} {
				m.queues = append(m.queues, &modelQueue{q, i >= 2, commandSet{}, commandSet{}})
			}
			for range 200 {
				m.step()
			}
			if m.refused < 5 || len(m.commands) < 50 {
				t.Errorf("%d commands were refused and %d queued, which tests little", m.refused, len(m.commands))
			}
		})
	}
}

// recent returns one of the last few commands.
func (m *model) recent() *modelCommand {
	return m.commands[len(m.commands)-1-m.random.IntN(min(len(m.commands), 8))]
}

func (m *model) step() {
	q := m.queues[m.random.IntN(len(m.queues))]
	switch choice := m.random.IntN(40); {
	case choice == 0:
		m.ok(q.Finish(m.Context()))
		maps.Copy(m.waited, q.all)
	case choice == 1 && len(m.commands) > 0:
		c := m.recent()
		m.ok(c.event.Wait(m.Context()))
		maps.Copy(m.waited, c.follows)
	default:
		m.submit(q)
	}
}

func (m *model) submit(q *modelQueue) {
	c := &modelCommand{follows: maps.Clone(q.barrier), event: m.event()}
	target, waits := q.Record(c.event), min(m.random.IntN(3), len(m.commands))
	byEvents := commandSet{}
	for range waits {
		earlier := m.recent()
		target = target.After(earlier.event)
		maps.Copy(byEvents, earlier.follows)
	}
	maps.Copy(c.follows, byEvents)

	var err error
	from, n := m.random.IntN(cellCount/2-8), 1+m.random.IntN(8)
	to := cellCount/2 + m.random.IntN(cellCount/2-8)
	kind := []string{"fill", "fill", "fill", "copy", "copy", "copy", "column", "column", "read", "marker", "barrier"}[m.random.IntN(11)]
	switch kind {
	case "fill":
		c.writes, err = cells(from, n), m.buffer.FillAt(target, 1, from*cellSize, n*cellSize)
	case "copy":
		c.reads, c.writes = cells(from, n), cells(to, n)
		err = rt.CopyAt(target, m.buffer, to*cellSize, m.buffer, from*cellSize, n*cellSize)
	case "column": // of a grid of 8 × 8 cells, to the next column
		const column, x = cellSet(0x0101010101010101), cellSize
		at := from % 7
		grid := func(at int) rt.Grid { return rt.Grid{Width: 8 * x, Origin: [3]int{at * x}} }
		c.reads, c.writes = column<<at, column<<(at+1)
		err = rt.CopyRect(target, m.buffer, grid(at+1), m.buffer, grid(at), [3]int{x, 8, 1})
	case "read": // It waits for its events first, even if it is then refused.
		c.reads, err = cells(to, n), m.buffer.ReadAt(target, make([]byte, n*cellSize), to*cellSize)
		maps.Copy(m.waited, byEvents)
	case "marker":
		err = rt.Marker(target)
	case "barrier":
		err = rt.Barrier(target)
	}
	if c.reads|c.writes == 0 && waits == 0 {
		maps.Copy(c.follows, q.all)
	}

	if slices.ContainsFunc(m.commands, func(earlier *modelCommand) bool { return m.race(earlier, c) }) {
		m.races(err)
		m.refused++
		return
	}
	m.ok(err)
	c.follows[c] = true
	m.commands = append(m.commands, c)
	maps.Copy(q.all, c.follows)
	if !q.outOfOrder || kind == "barrier" {
		q.barrier = c.follows
	}
	if kind == "read" {
		maps.Copy(m.waited, c.follows)
	}
}

func (m *model) race(earlier, c *modelCommand) bool {
	conflict := earlier.writes&(c.reads|c.writes) != 0 || earlier.reads&c.writes != 0
	return conflict && !c.follows[earlier] && !m.waited[earlier]
}
