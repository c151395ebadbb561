// Clbindgen-vet reports dropped launch errors, unused results of q.After and
// q.Over, arguments whose names show them swapped, sizes with too few
// dimensions, and fields left out of an Args literal.
//
//	go get -tool github.com/clbindgen/clbindgen/cmd/clbindgen-vet
//	go tool clbindgen-vet ./...
//
// It also runs under go vet, which caches its results:
//
//	go vet -vettool="$(go tool -n clbindgen-vet)" ./...
//
// With -fix it applies its suggestions, and with -fix -diff it prints them.
package main

import (
	"golang.org/x/tools/go/analysis/singlechecker"

	"github.com/clbindgen/clbindgen/vet"
)

func main() { singlechecker.Main(vet.Analyzer) }
