package rt_test

import (
	"fmt"
	"log"

	"github.com/clbindgen/clbindgen/rt"
)

func ExampleObserve() {
	q, err := rt.Open(rt.Observe(func(s rt.Span) {
		fmt.Println(s.Name, "of", s.Bytes, "bytes") // s.Duration is the device's time for it.
	}))
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = q.Close() }()

	b, err := rt.NewBuffer[float32](q, 256)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = b.Close() }()
	if _, err := rt.Download(q, b); err != nil {
		log.Fatal(err)
	}
	// Output: read buffer of 1024 bytes
}
