package rt_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/clbindgen/clbindgen/examples/kernels"
	"github.com/clbindgen/clbindgen/rt"
)

// orExit keeps the examples short.
func orExit[T any](value T, err error) T {
	exitOn(err)
	return value
}

func exitOn(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// VecAdd is generated from a kernel vec_add.
func Example() {
	q := orExit(rt.Open())
	a := orExit(rt.Upload(q, []float32{1, 2, 3}))
	b := orExit(rt.Upload(q, []float32{4, 5, 6}))
	exitOn(kernels.VecAdd(q, a, b, 3))
	fmt.Println(orExit(rt.Download(q, a)))

	exitOn(b.Close())
	err := kernels.VecAdd(q, a, b, 3)
	fmt.Println(err, errors.Is(err, rt.ErrClosed))
	// Output:
	// [5 7 9]
	// kernel vec_add: parameter b: buffer is closed true
}

// Two groups of four work-items each add up their share.
func ExampleQueue_Over() {
	q := orExit(rt.Open())
	x := orExit(rt.Upload(q, []float32{1, 2, 3, 4, 5, 6, 7, 8}))
	sums := orExit(rt.NewBuffer[float32](q, 2))
	exitOn(kernels.PartialSums(q.Over(8).Group(4), sums, x, 8, rt.Local[float32](4)))
	fmt.Println(orExit(rt.Download(q, sums)))
	// Output: [10 26]
}

// Commands that share memory run in the order of their calls, on any queues.
func ExampleQueue() {
	first := orExit(rt.Open())
	second := orExit(first.Device().Open())
	a := orExit(rt.Upload(first, []float32{1, 2}))
	b := orExit(rt.NewBuffer[float32](first, 2))

	exitOn(b.Fill(first, 10))
	exitOn(kernels.VecAdd(second, a, b, 2))
	fmt.Println(orExit(rt.Download(first, a)))
	// Output: [11 12]
}

// Events order commands with what shares no memory with them, such as your own code.
func ExampleEvent() {
	q := orExit(rt.Open())
	b := orExit(rt.NewBuffer[float32](q, 2))
	start := orExit(rt.NewUserEvent(q))

	var filled rt.Event
	exitOn(b.Fill(q.After(&start.Event).Record(&filled), 10))
	exitOn(start.Complete())
	exitOn(filled.Wait(context.Background()))
	fmt.Println(orExit(rt.Download(q, b)))
	// Output: [10 10]
}

func ExamplePinned() {
	q := orExit(rt.Open())
	b := orExit(rt.Upload(q, []int32{1, 2, 3}))
	host := orExit(rt.NewPinned[int32](q, 3))
	exitOn(b.ReadAsync(q, 0, host, 0, 3)) // returns at once
	exitOn(host.Access(context.Background(), func(values []int32) error {
		fmt.Println(values)
		return nil
	}))
	// Output: [1 2 3]
}

func ExampleBuffer_Stream() {
	q := orExit(rt.Open())
	s := orExit(rt.UploadFrom[byte](q, strings.NewReader("hello, device"))).Stream(q)
	orExit(s.WriteAt([]byte("H"), 0))
	orExit(io.Copy(os.Stdout, s))
	// Output: Hello, device
}
