package gen

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/gen/internal/bind"
	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/analysis"
	"github.com/clbindgen/clbindgen/internal/format/tunefile"
	"github.com/clbindgen/clbindgen/internal/tuning"
)

// addChoices gives each program its entries in the -tuned file, and reports those that are stale.
func (c *Config) addChoices(programs []*bind.Program) error {
	if c.Tuned == "" {
		return nil
	}
	entries, err := tunefile.Read(c.Tuned)
	if errors.Is(err, fs.ErrNotExist) { // The program that writes it needs these bindings.
		c.notef("%s does not exist yet, so every device gets the defaults", c.Tuned)
		return nil
	} else if err != nil {
		return err
	}
	// Other go:generate lines may keep their programs in the same file.
	byProgram := map[string][]tunefile.Entry{}
	for _, e := range entries {
		byProgram[e.Program] = append(byProgram[e.Program], e)
	}
	for _, p := range programs {
		if len(byProgram[p.Spec.Name]) == 0 && len(p.Spec.Tunables) > 0 {
			c.notef("%s has no entry for %s, so every device gets the defaults", c.Tuned, p.Spec.Name)
		}
		for _, e := range byProgram[p.Spec.Name] {
			if err := e.Stale(&p.Spec); err != nil {
				c.notef("%s: the entry for %s is stale, as %v; that device gets the defaults until it is tuned again", e.Position, e.Key, err)
			} else {
				p.Spec.Choices = append(p.Spec.Choices, e.Choice())
			}
		}
		c.addAccesses(p)
	}
	return nil
}

// addAccesses reads a program again under each choice's macros, so that its launches are
// still checked for bounds on a device that has been tuned.
func (c *Config) addAccesses(p *bind.Program) {
	var affected []*clc.Kernel
	for i, k := range p.Spec.Kernels {
		if accesses, err := bounds.Decode(k.Accesses, 0); err == nil && accesses.UsesOptions {
			affected = append(affected, p.Kernels[i].Kernel)
		}
	}
	found := map[string]map[string]string{} // by the options, as devices often share them
	for i := range p.Spec.Choices {
		choice := &p.Spec.Choices[i]
		added := tuning.Options(&p.Spec, choice)
		if len(added) == 0 || len(affected) == 0 {
			continue
		}
		key := strings.Join(added, " ")
		if _, ok := found[key]; !ok {
			cfg := c.parserConfig(p.Variant)
			cfg.Options = slices.Concat(p.Spec.Options, added)
			if model, err := clc.Parse(cfg, p.Sources...); err != nil {
				found[key] = nil
				c.notef("with %s, launches of %s are not checked for bounds: %v", key, p.Spec.Name, err)
			} else {
				found[key] = accessesOf(affected, analysis.New(model))
			}
		}
		choice.Accesses = found[key]
	}
}

// accessesOf returns, by name, the accesses that some kernels have in another reading of their source.
func accessesOf(kernels []*clc.Kernel, model *analysis.Program) map[string]string {
	byName := map[string]*clc.Kernel{}
	for _, k := range model.Kernels {
		byName[k.Name] = k
	}
	accesses := map[string]string{}
	for _, k := range kernels {
		// The data counts lines from the kernel's own, so it must be the same definition.
		if again := byName[k.Name]; again != nil && again.Pos == k.Pos {
			accesses[k.Name] = model.Accesses(again).Data
		}
	}
	return accesses
}
