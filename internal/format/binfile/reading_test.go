package binfile_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/reading"
)

var (
	blurFacts     = &reading.Facts{Kernels: []reading.Kernel{{Name: "blur", Dims: 2, Objects: make([]reading.Object, 13)}}}
	generalChecks = reading.Checks{Kernels: map[string]bounds.ObjectSet{"blur": {2}}, Sites: []reading.Site{{Operand: "g", Write: true}}}
)

// sampleWith returns a file of version 3, whose general build has some checks.
func sampleWith(t testing.TB, facts *reading.Facts, checks reading.Checks) (f *binfile.File) {
	general, err := binfile.NewBuild([]byte("general"), checks)
	require.NoError(t, err)
	f = sample()
	f.Build, err = binfile.NewBuild([]byte("usual"), reading.Checks{})
	require.NoError(t, err)
	f.Reading, err = binfile.NewReading(facts, "")
	require.NoError(t, err)
	f.Reading.General = &general
	return f
}

func TestVersion3RoundTrip(t *testing.T) {
	want := sampleWith(t, blurFacts, generalChecks)
	f, err := binfile.Decode(encode(t, want))
	require.NoError(t, err)
	require.Equal(t, want, f)
	require.EqualValues(t, 3, f.Version())
	facts, err := f.Verify()
	require.NoError(t, err)
	require.Equal(t, blurFacts, facts)
	checks, err := f.Checks(f.Reading.General, facts)
	require.NoError(t, err)
	require.Equal(t, generalChecks, checks)
}

func TestInconsistentReading(t *testing.T) {
	checking := func(kernel string, set ...uint64) reading.Checks {
		return reading.Checks{Kernels: map[string]bounds.ObjectSet{kernel: set}}
	}
	for want, f := range map[string]*binfile.File{
		"with no reason given":     sampleWith(t, nil, reading.Checks{}),
		"kernel none has no facts": sampleWith(t, blurFacts, checking("none")),
		"an object that it lacks":  sampleWith(t, blurFacts, checking("blur", 0, 1)),
		"v, which is no memory":    sampleWith(t, blurFacts, checking("blur", 1)),
		"of dimension -1":          sampleWith(t, blurFacts, reading.Checks{Sites: []reading.Site{{Dimension: -1}}}),
		"a negative size":          sampleWith(t, blurFacts, reading.Checks{Variables: []reading.Object{{Size: -1}}}),
	} {
		_, err := f.Verify()
		require.ErrorContains(t, err, want)
	}
}

// A checksum that is right says nothing about the program that wrote the file.
func TestResealedDamageIsNoPanic(t *testing.T) {
	data := encode(t, sampleWith(t, blurFacts, generalChecks))
	refusals := 0
	for i := bytes.Index(data, []byte(`"reading"`)); i < len(data); i++ {
		for bit := range 8 {
			flipped := slices.Clone(data)
			flipped[i] ^= 1 << bit
			f, err := binfile.Decode(resealed(flipped))
			if err == nil {
				_, err = f.Verify()
			}
			if err != nil {
				require.ErrorContains(t, err, "malformed")
				refusals++
			}
		}
	}
	require.Greater(t, refusals, 1000)
}
