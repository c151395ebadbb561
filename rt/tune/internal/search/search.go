package search

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// randomStart is how many points are drawn at random, before a model has anything to go by.
	randomStart = 8
	// poolSize limits the points that are considered at each step, and modelSize the
	// measurements that predict their times. So each step takes bounded time.
	poolSize  = 2048
	modelSize = 160
)

// Search is Bayesian optimisation: it fits a model to the times so far, and picks the
// points where that expects the most improvement.
type Search struct {
	space    Space
	random   *rand.Rand
	taken    map[string]bool
	measured []measurement // fastest first
}

type measurement struct {
	point Point
	time  float64
}

// New returns a search of a space, none of whose axes is empty.
func New(space Space, seed uint64) *Search {
	return &Search{space: space, random: rand.New(rand.NewPCG(seed, 0)), taken: map[string]bool{}}
}

// Record notes the time at a point, which is positive, and infinite for a failure.
func (s *Search) Record(p Point, time float64) {
	s.taken[p.key()] = true
	i, _ := slices.BinarySearchFunc(s.measured, time, func(m measurement, time float64) int { return cmp.Compare(m.time, time) })
	s.measured = slices.Insert(s.measured, i, measurement{p, time})
}

// Next returns up to n points that have been neither returned nor recorded. It returns
// none if it finds no more.
func (s *Search) Next(n int) []Point {
	pool := s.pool()
	n = min(n, len(pool))
	picked := pool[:n]
	if len(s.measured) >= randomStart && !math.IsInf(s.measured[0].time, 1) {
		picked = s.mostPromising(pool, n)
	}
	for _, p := range picked {
		s.taken[p.key()] = true
	}
	return picked
}

// pool returns free points, in random order: all if they are few, and otherwise some near
// the leaders and some from anywhere.
func (s *Search) pool() (pool []Point) {
	inPool := map[string]bool{}
	add := func(p Point) {
		if key := p.key(); !s.taken[key] && !inPool[key] {
			inPool[key], pool = true, append(pool, p)
		}
	}
	if s.space.Size()-len(s.taken) <= poolSize {
		for p := range s.space.all() {
			add(p)
		}
	} else {
		for i := range poolSize {
			if i%2 == 0 || len(s.measured) < randomStart {
				add(s.space.random(s.random))
			} else {
				add(s.space.neighbour(s.measured[i/2%randomStart].point, s.random))
			}
		}
	}
	s.random.Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
	return pool
}

func (s *Search) mostPromising(pool []Point, n int) (picked []Point) {
	m, best := s.fit()
	predictions := make([]*prediction, len(pool))
	for i, p := range pool {
		predictions[i] = newPrediction(s.space.coordinates(p))
	}
	for range n {
		choice, most := 0, math.Inf(-1)
		for i, p := range predictions {
			p.update(m)
			if gain := p.improvement(best); gain > most {
				choice, most = i, gain
			}
		}
		// Believing the prediction keeps the next choice away from this one.
		p := predictions[choice]
		m.add(p.at, p.mean)
		picked, best = append(picked, pool[choice]), min(best, p.mean)
		pool, predictions = slices.Delete(pool, choice, choice+1), slices.Delete(predictions, choice, choice+1)
	}
	return picked
}

// fit returns a model of the measurements, and its value for the best of them.
func (s *Search) fit() (m *model, best float64) {
	sample := s.measured
	if len(sample) > modelSize { // Keep the leaders, and an even share of the rest.
		sample = slices.Clone(s.measured[:modelSize/2])
		for i, rest := 0, s.measured[modelSize/2:]; i < modelSize/2; i++ {
			sample = append(sample, rest[i*len(rest)/(modelSize/2)])
		}
	}
	// The model is of speed, negated so that less is better. Unlike time, that spreads the
	// leaders out, and makes all slow points and failures much alike.
	values := make([]float64, len(sample))
	var mean, variance float64
	for i, measured := range sample {
		values[i] = -sample[0].time / measured.time
		mean += values[i] / float64(len(sample))
	}
	for _, v := range values {
		variance += (v - mean) * (v - mean) / float64(len(sample))
	}
	spread := math.Sqrt(variance) + 1e-9
	m = new(model)
	for i, measured := range sample {
		m.add(s.space.coordinates(measured.point), (values[i]-mean)/spread)
	}
	return m, (values[0] - mean) / spread
}
