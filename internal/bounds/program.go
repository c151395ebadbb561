package bounds

// program is some nodes that are ready to be evaluated many times.
type program struct {
	nodes  []Node
	values []interval
	// inputs lists the nodes that come from the launch, and computed those that depend on
	// them. The values of the rest never change.
	inputs, computed []Ref
	// fields says where in the launch each of inputs lies.
	fields []field
	launch *Launch
}

// newProgram returns a program of all that c has copied.
func newProgram(c *Copier, l *Launch) program {
	p := program{nodes: c.Nodes, values: c.ranges, launch: l}
	for i, n := range p.nodes {
		if n.Op.isInput() {
			p.inputs, p.fields = append(p.inputs, Ref(i)), append(p.fields, l.fieldOf(&n))
		} else if n.Op >= Index {
			p.computed = append(p.computed, Ref(i))
		}
	}
	return p
}

// newRangeProgram returns a program that computes the interval of each access, and the
// same accesses in that program.
func newRangeProgram(b *Builder, accesses []refinedAccess, l *Launch) (program, []refinedAccess) {
	copier := NewCopier(b.Nodes, nil)
	copies := make([]refinedAccess, len(accesses))
	for i, a := range accesses {
		copies[i] = refinedAccess{copier.Copy(a.offset), copier.Copy(a.reached)}
	}
	return newProgram(copier, l), copies
}

// setInputs sets the inputs from intervals of their fields, in order.
func (p *program) setInputs(fields []interval) {
	for i, ref := range p.inputs {
		x := fields[i]
		if p.nodes[ref].Op == GroupSize && x.lo <= 0 { // The driver may pick it.
			x = interval{1, max(x.hi, int64(p.launch.maxGroup))}
		}
		p.values[ref] = x
	}
}

// run evaluates the nodes that are listed, in order.
func (p *program) run(refs []Ref) {
	for _, ref := range refs {
		p.values[ref] = evaluate(&p.nodes[ref], p.values)
	}
}
