// Prebuilt runs a kernel on every device, and says what each built it from.
//
// As committed it embeds no binary, since one suits a single driver, and builds
// from source. To ship it without source, run this in its folder, on each
// machine that it is meant for:
//
//	go run ../../cmd/clbindgen compile -binaries binaries collatz.cl
//
// Then gather the files in one binaries folder, and:
//
//	go run ../../cmd/clbindgen -binaries binaries -no-source collatz.cl
//	go build
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"

	"github.com/clbindgen/clbindgen/rt"
)

//go:generate go run ../../cmd/clbindgen collatz.cl

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer) error {
	devices, err := rt.Devices()
	for _, d := range devices {
		err = errors.Join(err, runOn(out, d))
	}
	return err
}

func runOn(out io.Writer, d *rt.Device) (err error) {
	const n = 10_000
	q, err := d.Open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, q.Close()) }()
	steps, err := rt.NewBuffer[int32](q, n)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, steps.Close()) }()
	if err := Collatz(q, steps, n); err != nil {
		return err // rt.ErrNoBinary, if there is no source and no binary fits
	}
	got, err := rt.Download(q, steps)
	if err != nil {
		return err
	}
	for i, count := range got {
		if want := stepsFrom(i + 1); count != want {
			return fmt.Errorf("%s: %d takes %d steps, want %d", d, i+1, count, want)
		}
	}
	info, err := CollatzProgram.Info(q)
	if err != nil {
		return err
	}
	most := slices.Max(got)
	fmt.Fprintf(out, "%s, built from %s: %d takes the most steps, %d\n", d, info.Origin, slices.Index(got, most)+1, most)
	return nil
}

func stepsFrom(x int) (count int32) {
	for ; x != 1; count++ {
		if x%2 == 0 {
			x /= 2
		} else {
			x = 3*x + 1
		}
	}
	return count
}
