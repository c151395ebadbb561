package source_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/parser"
	"github.com/clbindgen/clbindgen/rt/source"
)

func TestOptionThatTheSourceOverrides(t *testing.T) {
	for name, c := range map[string]struct {
		option, text string
		line         int // of the override, or 0
	}{
		"another value":        {"-DGAIN=2", "#define GAIN 1", 1},
		"after an #undef":      {"-DGAIN=2", "#ifdef GAIN\n#undef GAIN\n#endif\n#define GAIN 1", 4},
		"in a branch":          {"-DGAIN=2", "#if 1\n#define GAIN 1\n#endif", 2},
		"after the same value": {"-DGAIN=2", "#define GAIN 2\n#define GAIN 1", 2},
		"the same value":       {"-DGAIN=1+1", "#define GAIN 1 + 1", 0},
		"a default":            {"-DGAIN=2", "#ifndef GAIN\n#define GAIN 1\n#endif", 0},
		"a flag":               {"-DGAIN", "#define GAIN", 0},
		"clamped":              {"-DGAIN=9", "#if GAIN > 4\n#undef GAIN\n#define GAIN 4\n#endif", 0},
		"used, and then reset": {"-DGAIN=2", "constant int first = GAIN;\n#undef GAIN\n#define GAIN 1", 0},
	} {
		t.Run(name, func(t *testing.T) {
			files := fstest.MapFS{"k.cl": {Data: []byte(c.text + "\nkernel void k(global int *a) {}")}}
			p, err := source.Load(files, source.Config{Options: []string{c.option}}, "k.cl")
			if c.line == 0 {
				require.NoError(t, err)
				require.NoError(t, p.Close())
				return
			}
			var fault *parser.Error
			require.ErrorAs(t, err, &fault)
			require.Equal(t, c.line, fault.Pos.Line)
			require.Equal(t, "this #define overrides -DGAIN; put it under #ifndef GAIN", fault.Msg)
		})
	}
}
