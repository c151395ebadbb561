package device

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEncodersKeepUnionsAndPackedMembers(t *testing.T) {
	want := Record{Id: 7}
	want.Last.SetRaw(42)
	want.SetExact(0.25)
	want.Frames[1].SetCount(99)

	var fromJSON, fromGob, fromBinary Record
	text, err := json.Marshal(want)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &fromJSON))

	var stream bytes.Buffer
	require.NoError(t, gob.NewEncoder(&stream).Encode(want))
	require.NoError(t, gob.NewDecoder(&stream).Decode(&fromGob))

	require.NoError(t, binary.Write(&stream, binary.LittleEndian, want))
	require.Equal(t, 32, stream.Len(), "the size of the struct in OpenCL C")
	require.NoError(t, binary.Read(&stream, binary.LittleEndian, &fromBinary))

	same(t, []Record{want, want, want}, []Record{fromJSON, fromGob, fromBinary})
	require.Equal(t, uint32(42), fromJSON.Last.Raw())
}
