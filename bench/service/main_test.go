package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func TestEachWayServesRequests(t *testing.T) {
	q, err := rt.Open()
	require.NoError(t, err)
	defer func() { require.NoError(t, q.Close()) }()
	var out strings.Builder
	require.NoError(t, timeRequests(&out, q, config{rounds: 1}, size{floats: 8, clients: 2}))
	require.Regexp(t, `(?s)8 FLOATS, FROM 2 GOROUTINES.*\nDo with a deadline +[1-9]\d* `, out.String())
}
