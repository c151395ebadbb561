package gen

import (
	"errors"
	"io/fs"

	"github.com/clbindgen/clbindgen/internal/bind"
	"github.com/clbindgen/clbindgen/internal/format/tunefile"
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
	}
	return nil
}
