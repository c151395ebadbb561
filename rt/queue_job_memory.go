package rt

import (
	"slices"

	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
)

// jobMemory is a buffer, an image or a view that its job closes.
type jobMemory struct {
	*memory
	ref *lifetime.Ref[*memory] // nil once the garbage collector may close it too
}

// allocation returns how j allocates what the user has asked for. j may be nil.
func (j *job) allocation(bits optionBits, pool *Pool) (optionBits, *Pool) {
	if j == nil {
		return bits, pool
	}
	if !bits.has(overwritten) { // The memory may hold another job's data.
		bits &^= uninitialized
	}
	if bits&(pooled|zeroCopy|sharedVirtual) == 0 {
		bits, pool = bits|pooled, j.pool
	}
	return bits, pool
}

// minPrune is more memory than most jobs make.
const minPrune = 64

// adopt has j close some new memory. j may be nil.
func (j *job) adopt(ref *lifetime.Ref[*memory]) {
	if j != nil {
		j.addMemory(ref)
	}
}

func (j *job) addMemory(ref *lifetime.Ref[*memory]) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.isFreed { // A goroutine has outlived the job, and must close it.
		return
	}
	if len(j.memory) >= j.pruneAt {
		j.memory = slices.DeleteFunc(j.memory, jobMemory.Closed)
		for i := range j.memory { // A long job must not keep all that it has forgotten.
			j.memory[i].ref = nil
		}
		j.pruneAt = 2*len(j.memory) + minPrune
	}
	ref.State.job = j
	j.memory = append(j.memory, jobMemory{ref.State, ref})
}

// closeMemory closes j's memory, and returns what was open. The caller releases that.
func (j *job) closeMemory() []jobMemory {
	j.mu.Lock()
	all := j.memory
	j.memory, j.isFreed = nil, true
	j.mu.Unlock()
	return slices.DeleteFunc(all, func(m jobMemory) bool {
		if m.Acquire() != nil {
			return true
		}
		// Neither can fail, since the memory is in use.
		_, _ = m.ref.Close(), m.Close()
		return false
	})
}

func releaseJobMemory(all []jobMemory) {
	for _, m := range all {
		m.Release()
	}
}
