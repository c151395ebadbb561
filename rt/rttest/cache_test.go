//go:build linux

package rttest_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/apptest"
	"github.com/clbindgen/clbindgen/internal/test/slow"
	"github.com/clbindgen/clbindgen/rt/rttest"
)

// systemDrivers returns the text of the system's .icd files, by name.
func systemDrivers(t *testing.T) map[string]string {
	vendors := apptest.Checkout(t)
	vendors.Path = "/etc/OpenCL/vendors"
	if chosen := os.Getenv("OCL_ICD_VENDORS"); chosen != "" {
		vendors.Path = chosen
	}
	if dir, name := filepath.Split(vendors.Path); filepath.Ext(name) == ".icd" {
		vendors.Path = dir
		return map[string]string{name: vendors.Read(name)}
	}
	entries, err := os.ReadDir(vendors.Path)
	require.NoError(t, err)
	drivers := map[string]string{}
	for _, entry := range entries {
		drivers[entry.Name()] = vendors.Read(entry.Name())
	}
	return drivers
}

func TestAnotherDriverRunsTheTestsAgain(t *testing.T) {
	slow.Test(t)
	rttest.Open(t)
	outside := apptest.Empty(t)
	for name, text := range systemDrivers(t) {
		outside.Write("vendors/"+name, text)
		outside.Write("others/"+name, text)
	}
	outside.Write("vendors/spare.icd", "")
	outside.Write("empty.c", "int unused;")
	compile := func() { outside.Run("cc", "-shared", "-o", "libdriver.so", "empty.c") }
	compile()

	app := apptest.New(t).With("OCL_ICD_VENDORS="+outside.Join("vendors"), "CLBINDGEN_DEVICE=", "CLBINDGEN_LIBRARY=")
	app.Unpack(filepath.Join("testdata", "app.txtar"))
	cached := func(app apptest.Dir) bool {
		out, _ := app.Try("go", "test", "-vet=off", "-run", "TestOpen", ".")
		require.Regexp(t, `(?m)^(ok|--- FAIL)`, out)
		return strings.Contains(out, "(cached)")
	}
	require.False(t, cached(app))
	require.True(t, cached(app), "nothing has changed")

	for _, variable := range []string{
		"CLBINDGEN_DEVICE=0", "CLBINDGEN_DEVICE=oclgrind", "CLBINDGEN_LIBRARY=libOpenCL.so.1",
		"OCL_ICD_VENDORS=" + outside.Join("others"), "POCL_DEVICES=pthread pthread",
	} {
		require.False(t, cached(app.With(variable)), variable)
	}

	for _, step := range []struct {
		name   string
		change func()
	}{
		{"a driver's file is edited", func() { outside.Write("vendors/spare.icd", outside.Join("libdriver.so")) }},
		{"a driver is upgraded", compile},
		{"a driver is removed", func() { require.NoError(t, os.Remove(outside.Join("vendors/spare.icd"))) }},
	} {
		cached(app)
		require.True(t, cached(app), "before %s", step.name)
		step.change()
		require.False(t, cached(app), step.name)
	}
}
