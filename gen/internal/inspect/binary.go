package inspect

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
)

// WriteBinary prints the header of a binary file as indented JSON.
func WriteBinary(w io.Writer, name string) error {
	f, err := binfile.Read(name)
	if missing := new(fs.PathError); errors.As(err, &missing) {
		return err
	} else if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(struct {
		File     string `json:"file"`
		Format   uint32 `json:"format"`
		CodeSize int    `json:"code_size"`
		SPIRV    string `json:"spirv_version,omitempty"`
		binfile.Header
	}{filepath.ToSlash(name), f.Version(), len(f.Code), f.SPIRVVersion(), f.Header})
}
