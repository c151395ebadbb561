package bounds

// program is some nodes that are ready to be evaluated many times.
type program struct {
	nodes  []Node
	values []interval
	// inputs lists the nodes that come from the launch, and computed those that
	// depend on them. The values of the rest never change.
	inputs, computed []Ref
}

// newProgram returns a program of all that c has copied.
func newProgram(c *Copier) program {
	p := program{nodes: c.Nodes, values: c.ranges}
	for i, n := range p.nodes {
		if n.Op.isInput() {
			p.inputs = append(p.inputs, Ref(i))
		} else if n.Op >= Index {
			p.computed = append(p.computed, Ref(i))
		}
	}
	return p
}

func (p *program) setInputs(l *Launch) {
	for _, ref := range p.inputs {
		p.values[ref] = l.input(&p.nodes[ref])
	}
}

// run evaluates the nodes that are listed, in order.
func (p *program) run(refs []Ref) {
	for _, ref := range refs {
		p.values[ref] = evaluate(&p.nodes[ref], p.values)
	}
}
