package analysis

import (
	"testing"

	"github.com/clbindgen/clbindgen/internal/clc/clctest"
)

func analyze(t testing.TB, text string, options ...string) *Program {
	t.Helper()
	return New(clctest.MustParse(t, text, options...))
}
