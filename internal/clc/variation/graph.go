package variation

// effects is a set of things that code might do on some device.
type effects uint8

const (
	// dependsOnGroup means that the code asks about its work-item or group, uses
	// a barrier or local memory, or is not known well enough to rule that out.
	dependsOnGroup effects = 1 << iota
	// addsStatements means that a macro or branch in the code could end the
	// statement that it stands in.
	addsStatements
	// replaceable means that the code declares or calls a function whose
	// definition may come from another object. Only a strict analysis finds it.
	replaceable

	// callEffects are the effects that pass from a function to its callers.
	callEffects = dependsOnGroup | replaceable
	allEffects  = callEffects | addsStatements
)

// vertex is a node of the dependency graph: a name, a span, a macro invocation or a
// skipped block. Its effects include those of everything that it depends on.
type vertex struct {
	effects effects
	users   []edge
}

// edge leads from a vertex to one that depends on it.
type edge struct {
	user *vertex
	mask effects // the effects that the user inherits
}

// effectsOf explores everything that a vertex depends on, and returns its effects.
func (a *Analysis) effectsOf(root *vertex) effects {
	for len(a.worklist) > 0 {
		explore := a.worklist[len(a.worklist)-1]
		a.worklist = a.worklist[:len(a.worklist)-1]
		explore()
	}
	return root.effects
}

// add gives effects to v, and passes them on to everything that depends on v.
func (v *vertex) add(found effects) {
	for todo := []edge{{v, found}}; len(todo) > 0; {
		e := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if added := e.mask &^ e.user.effects; added != 0 {
			e.user.effects |= added
			for _, next := range e.user.users {
				todo = append(todo, edge{next.user, added & next.mask})
			}
		}
	}
}

// dependOn makes v inherit some kinds of effect from another vertex, including
// those that are found later.
func (v *vertex) dependOn(used *vertex, mask effects) {
	if n := len(used.users); n == 0 || used.users[n-1] != (edge{v, mask}) {
		used.users = append(used.users, edge{v, mask})
		v.add(used.effects & mask)
	}
}

// vertexFor returns the vertex for a key. A new vertex is put on the worklist
// instead of being explored at once, which keeps the stack shallow and allows
// cycles.
func vertexFor[K comparable](a *Analysis, known map[K]*vertex, key K, explore func(*vertex, K)) *vertex {
	if v := known[key]; v != nil {
		return v
	}
	v := &vertex{}
	known[key] = v
	a.worklist = append(a.worklist, func() { explore(v, key) })
	return v
}
