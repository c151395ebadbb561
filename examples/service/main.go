// Service blurs the PNG pictures that are posted to it, each within a deadline:
//
//	service -listen 127.0.0.1:8080
//	curl --data-binary @IN.png -o OUT.png http://127.0.0.1:8080/blur
//	curl http://127.0.0.1:8080/stats
//
// Without -listen, it serves on a free port of the loopback address, and checks itself.
package main

import (
	"context"
	"flag"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/clbindgen/clbindgen/rt"
)

func main() {
	address := flag.String("listen", "", "the `address` to serve on")
	deadline := flag.Duration("deadline", time.Minute, "how long a request may take")
	flag.Parse()
	if err := run(*address, *deadline); err != nil {
		log.Fatal(err)
	}
}

func run(address string, deadline time.Duration) error {
	q, err := rt.Open()
	if err != nil {
		return err
	}
	defer q.Close()

	s, err := newService(context.Background(), q, deadline)
	if err != nil {
		return err
	}
	defer s.edges.Close()

	server := &http.Server{Addr: address, Handler: s.routes(), ReadTimeout: time.Minute}
	if address != "" {
		return server.ListenAndServe()
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer server.Close()
	go func() { _ = server.Serve(listener) }() // If it fails, so do the requests.
	return check("http://" + listener.Addr().String())
}
