package parser_test

import (
	"errors"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/clbindgen/clbindgen/parser"
)

func ExampleParseFS() {
	files := fstest.MapFS{"move.cl": {Data: []byte(`
		#define TILE (4 * 4)
		typedef struct { char kind; float3 at; } body;
		kernel void move(global body *bodies, REAL by) {}`)}}
	program, err := parser.ParseFS(files, parser.Config{Options: []string{"-DREAL=double"}}, "move.cl")
	if err != nil {
		log.Fatal(err)
	}
	for _, param := range program.Kernels[0].Params {
		fmt.Println(param.Name, param.Space, param.Type, param.Type.Size)
		for _, field := range param.Type.Fields {
			fmt.Println("-", field.Name, "at byte", field.Offset)
		}
	}
	tile, err := program.Const("TILE")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tile.Name, tile.Value)
	// Output:
	// bodies global body 32
	// - kind at byte 0
	// - at at byte 16
	// by private double 8
	// TILE 16
}

func ExampleError() {
	files := fstest.MapFS{"move.cl": {Data: []byte("\n#error no precision is set\n")}}
	_, err := parser.ParseFS(files, parser.Config{}, "move.cl")
	var fault *parser.Error
	if errors.As(err, &fault) {
		fmt.Println(fault.Pos.File, fault.Pos.Line)
	}
	// Output: move.cl 2
}
