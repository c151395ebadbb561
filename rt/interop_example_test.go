package rt_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/cl"
)

func ExampleWithQueue() {
	q, err := rt.Open()
	if err != nil {
		log.Fatal(err)
	}
	b, err := rt.NewBuffer[byte](q, 4)
	if err != nil {
		log.Fatal(err)
	}
	mem, err := b.Export()
	if err != nil {
		log.Fatal(err)
	}
	err = rt.WithQueue(q, func(queue cl.Queue) error {
		return queue.FillBuffer(mem, []byte{7}, 1, 2, cl.Sync{}) // or any library's call
	})
	if err := errors.Join(err, mem.Release()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(rt.Download(q, b))
	// Output: [0 7 7 0] <nil>
}
