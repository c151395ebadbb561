package rt_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func TestCStrings(t *testing.T) {
	chars := [5]int8{1, 1, 1, 1, 1}
	require.NoError(t, rt.SetCString(chars[:], "é"))
	require.Equal(t, [5]int8{-61, -87}, chars)
	require.Equal(t, "é", rt.GoString(chars[:]))

	refused(t, rt.SetCString(chars[:], "12345"), rt.ErrArgument, "5 bytes", "5 chars")
	refused(t, rt.SetCString(chars[:], "a\x00b"), rt.ErrArgument, "NUL at byte 1")
	refused(t, rt.SetCString(chars[:0], ""), rt.ErrArgument, "0 chars")
	require.Equal(t, [5]int8{-61, -87}, chars, "a refused string changes nothing")

	require.NoError(t, rt.SetCString(chars[:], "1234"))
	require.Equal(t, "1234", rt.GoString(chars[:]))
	require.Equal(t, "RIFF", rt.GoString([]uint8("RIFF")))
	require.Equal(t, "a", rt.GoString([]uint8("a\x00b")))
	require.Empty(t, rt.GoString([]int8(nil)))
}

func ExampleSetCString() {
	var material struct{ Name [8]int8 } // from struct { char name[8]; }
	exitOn(rt.SetCString(material.Name[:], "glass"))
	fmt.Println(rt.GoString(material.Name[:]))
	fmt.Println(rt.SetCString(material.Name[:], "aluminium"))
	// Output:
	// glass
	// a string of 9 bytes and its final NUL do not fit in 8 chars
}
