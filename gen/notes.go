package gen

import "fmt"

// sourceNotes names each unknown function, and each kernel that has accesses which cannot be
// checked, with the first place and its cause. Variants that have the same note share it.
func (b *Bindings) sourceNotes() (notes []string) {
	isNoted := map[string]bool{}
	add := func(note string) {
		if !isNoted[note] {
			isNoted[note], notes = true, append(notes, note)
		}
	}
	for _, p := range b.bound.Programs {
		for _, note := range p.Notes {
			add(note)
		}
		for _, k := range p.Kernels {
			if len(k.Gaps) == 0 {
				continue
			}
			note := fmt.Sprintf("%s: kernel %s is not fully checked: %s", k.Gaps[0].Place, k.Name, k.Gaps[0].Reason)
			if len(k.Gaps) > 1 {
				note += fmt.Sprintf(" (and %d more)", len(k.Gaps)-1)
			}
			add(note + "; change that, or mark the kernel //clbindgen:unchecked")
		}
	}
	return notes
}
