package inspect

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// WriteBinary prints the header of a binary file as indented JSON, and the gaps in its checks.
func WriteBinary(w io.Writer, name string) error {
	f, err := binfile.Read(name)
	if missing := new(fs.PathError); errors.As(err, &missing) {
		return err
	} else if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	facts, err := f.Verify()
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(struct {
		Name     string `json:"file"`
		Format   uint32 `json:"format"`
		CodeSize int    `json:"code_size"`
		SPIRV    string `json:"spirv_version,omitempty"`
		*binfile.File
		Gaps map[string][]reading.Gap `json:"gaps,omitempty"`
	}{filepath.ToSlash(name), f.Version(), len(f.Code), f.SPIRVVersion(), f, gapsIn(facts)})
}

// gapsIn returns, by kernel, what a file's builds do not check. facts may be nil.
func gapsIn(facts *reading.Facts) map[string][]reading.Gap {
	if facts == nil {
		return nil
	}
	gaps := map[string][]reading.Gap{}
	for _, k := range facts.Kernels {
		if len(k.Gaps) > 0 {
			gaps[k.Name] = k.Gaps
		}
	}
	return gaps
}
