package inspect

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc"
)

func TestWrite(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "k.cl"), []byte(`typedef struct { char a; float3 b; } s;
enum e { TOP = 0xffffffffffffffff };
kernel void k(constant s *p, enum e v, image2d_t img, ushort n) { if (get_global_id(0) >= n) return; }
kernel void odd(bool b) {}`), 0o644))
	t.Chdir(dir)
	p, err := clc.Parse(clc.Config{}, "k.cl")
	require.NoError(t, err)
	var out bytes.Buffer
	require.NoError(t, Write(&out, p))
	var got struct {
		Kernels []struct {
			Unsupported string
			Guard       json.RawMessage
			Params      []json.RawMessage
		}
	}
	require.NoError(t, json.Unmarshal(out.Bytes(), &got))
	k := got.Kernels[0]
	require.JSONEq(t, `[{"param": "n", "max_id": 18446744073709551615}]`, string(k.Guard))
	require.JSONEq(t, `{"name": "p", "pos": "k.cl:3:27", "space": "constant", "pointer": true, "const": true,
		"access": null, "type": "struct", "spelling": "s", "size": 32, "align": 16, "bounded": true, "fields": [
			{"name": "a", "spelling": "char", "offset": 0, "size": 1},
			{"name": "b", "spelling": "float3", "offset": 16, "size": 16}]}`, string(k.Params[0]))
	require.Contains(t, string(k.Params[1]), `"value": 18446744073709551615`)
	require.JSONEq(t, `{"name": "img", "pos": "k.cl:3:50", "space": "global", "pointer": false, "const": false,
		"access": "read_only", "type": "image2d_t", "spelling": "image2d_t", "size": null, "align": null,
		"fields": null}`, string(k.Params[2]))
	require.Contains(t, got.Kernels[1].Unsupported, "k.cl:4:22: kernel odd: parameter b")
}
