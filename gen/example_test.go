package gen_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/clbindgen/clbindgen/gen"
	"github.com/clbindgen/clbindgen/parser"
)

// This does what the following command does, and then checks that nothing is stale.
//
//	clbindgen -pkg kernels -variant F32 -DREAL=float -variant F64 -DREAL=double scale.cl
func Example() {
	dir, err := os.MkdirTemp("", "kernels")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	source := filepath.Join(dir, "scale.cl")
	if err := os.WriteFile(source, []byte("kernel void scale(global REAL *x, REAL by) { *x *= by; }"), 0o666); err != nil {
		log.Fatal(err)
	}

	bindings, err := gen.Load(gen.Config{
		Files:   []string{source},
		Dir:     dir,
		Package: "kernels",
		Variants: []gen.Variant{
			{Name: "F32", Compiler: parser.Config{Options: []string{"-DREAL=float"}}},
			{Name: "F64", Compiler: parser.Config{Options: []string{"-DREAL=double"}}},
		},
		Note: func(text string) { log.Print(text) },
	})
	if err != nil {
		log.Fatal(err)
	}
	if err := bindings.Write(); err != nil {
		log.Fatal(err)
	}

	changes, err := bindings.Changes()
	if err != nil {
		log.Fatal(err)
	}
	for _, p := range bindings.Programs() {
		fmt.Println(p.Name, p.Options)
	}
	fmt.Println(len(changes), "stale files")
	// Output:
	// scale_F32 [-DREAL=float]
	// scale_F64 [-DREAL=double]
	// 0 stale files
}
