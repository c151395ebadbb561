package frozen_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/apptest"
	"github.com/clbindgen/clbindgen/rt"
)

// A user of an earlier release upgrades, and generates again from unchanged
// source. Their program must still compile, and still use its binaries.
func TestReleasedAppAfterGeneratingAgain(t *testing.T) {
	app := apptest.New(t).With("CLBINDGEN_CACHE=off")
	require.NoError(t, os.CopyFS(app.Path, os.DirFS("testdata/app")))
	require.Empty(t, app.Go("generate"), "no binary may be reported as stale")

	// The binaries are Oclgrind's, because those do not depend on the processor.
	origin := "built from binary\nbinary for Oclgrind Simulator (Oclgrind, driver Oclgrind 21.10) used: true error: <nil>"
	if must(rt.Open())(t).Device().Info().DriverVersion != "Oclgrind 21.10" {
		// A binary is compared with the source before it is with the device.
		origin = "built from source\nbinary for Oclgrind Simulator (Oclgrind, driver Oclgrind 21.10) used: false error: for another device"
	}
	want := []string{"scale [1.5 3] [6 8]", "push 8", "unpack [7 9]", "total and count 17", origin, origin}
	require.Equal(t, strings.Join(want, "\n"), app.Go("run", "."))
}
