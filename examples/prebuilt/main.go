// Prebuilt runs a kernel on every device, and says what each built it from.
//
// A binary fits only the driver that made it, so none is committed, and the
// example builds from source. To ship it without source, run this in its
// folder, on each machine that it is meant for:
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
	if err != nil {
		return err
	}
	// A device that has no binary must not keep the others from running.
	var errs []error
	for _, d := range devices {
		if err := runOn(out, d); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", d, err))
		}
	}
	return errors.Join(errs...)
}

// runOn runs the kernel on one device, and checks every count.
func runOn(out io.Writer, d *rt.Device) error {
	const n = 10_000
	q, err := d.Open()
	if err != nil {
		return err
	}
	defer q.Close()

	steps, err := rt.NewBuffer[int32](q, n)
	if err != nil {
		return err
	}
	defer steps.Close()

	if err := Collatz(q, steps, n); err != nil {
		return err // rt.ErrNoBinary, if there is no source and no binary fits
	}
	got, err := rt.Download(q, steps)
	if err != nil {
		return err
	}
	for i, count := range got {
		want := stepsFrom(i + 1)
		if count != want {
			return fmt.Errorf("%d takes %d steps, want %d", i+1, count, want)
		}
	}

	info, err := CollatzProgram.Info(q)
	if err != nil {
		return err
	}
	most := slices.Max(got)
	slowest := slices.Index(got, most) + 1
	fmt.Fprintf(out, "%s, built from %s: %d takes the most steps, %d\n", d, info.Origin, slowest, most)
	return nil
}

// stepsFrom counts in Go what the kernel counts on the device.
func stepsFrom(x int) int32 {
	var count int32
	for x != 1 {
		if x%2 == 0 {
			x /= 2
		} else {
			x = 3*x + 1
		}
		count++
	}
	return count
}
