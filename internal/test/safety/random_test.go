package safety_test

import "math/rand/v2"

// randomKernel is what the writers of random kernels share.
type randomKernel struct {
	*rand.Rand
	// inLoop is set while they write the body of a loop, whose counter is k.
	inLoop bool
}

func (g *randomKernel) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// loop returns a loop of some rounds around two statements.
func (g *randomKernel) loop(rounds string, statement func() string) string {
	g.inLoop = true
	defer func() { g.inLoop = false }()
	return "for (int k = 0; k < " + rounds + "; k++) { " + statement() + " " + statement() + " }"
}
