package rttest_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/apptest"
	"github.com/clbindgen/clbindgen/internal/test/slow"
)

func TestStaleBindingsFailTheTest(t *testing.T) {
	slow.Test(t)
	app := apptest.New(t)
	app.Unpack(filepath.Join("testdata", "stale.txtar"))
	// go test caches no result that has read a file of the last seconds.
	age := time.Now().Add(-time.Hour)
	write := func(name, text string) {
		app.Write(name, text)
		age = age.Add(time.Second)
		require.NoError(t, os.Chtimes(app.Join(name), age, age))
	}
	inputs := map[string]string{"kernels/k.cl": "k.cl", "include/value.h": "../include/value.h", "kernels/k.directives": "k.directives"}
	for name := range inputs {
		write(name, app.Read(name))
	}
	app.Go("generate", "./...")

	for name, asNamed := range inputs {
		args := []string{"test", "-vet=off", "."}
		app.Go(args...)
		require.Contains(t, app.Go(args...), "(cached)")
		text := app.Read(name)
		write(name, text+"edited\n")
		out, err := app.Try("go", args...)
		require.Error(t, err)
		require.Regexp(t, `app_test.go:\d+: rttest: k_cl.go is stale, as `+asNamed+` has changed; run go generate in .*kernels\n`, out)
		write(name, "\uFEFF"+text+"\r\n")
	}

	write("include/value.h", "#define VALUE 2\n")
	out, _ := app.Try("go", "test", "-vet=off", "-trimpath", ".")
	require.Contains(t, out, "k_cl.go is stale, as ../include/value.h has changed")
	app.Go("generate", "./...")
	app.Go("test", "-vet=off", "-trimpath", ".")

	require.NoError(t, os.RemoveAll(app.Join("include")))
	app.Go("test", "-vet=off", ".")
}
