package bind

import "fmt"

// readExports adds the types that -export names to the program's model.
func (b *binder) readExports() {
	if len(b.flags.exports.rules) == 0 {
		return
	}
	for _, name := range b.program.Model.TypeNames() {
		if b.flags.exports.match(&b.program.Input, name) == nil {
			continue
		}
		model, err := b.program.Model.Exporting(name)
		if err != nil {
			b.faults = append(b.faults, fmt.Errorf("-export: type %s: %w", name, err))
			continue
		}
		b.program.Model, b.program.Analysis.Program = model, model
	}
}
