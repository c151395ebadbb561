// Service times rt.Queue.Do: how many requests it serves in a second, against the ways to serve them
// by hand, and how long after its deadline a call returns while a long kernel runs.
package main

//go:generate go tool clbindgen kernels.cl

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/clbindgen/clbindgen/rt"
)

type config struct {
	rounds   int
	turn     time.Duration
	sizes    []size
	deadline time.Duration
}

// size is the floats in each request, and how many goroutines make them.
type size struct{ floats, clients int }

func main() {
	cfg := config{sizes: []size{{256, 32}, {256, 1}, {64 << 10, 32}, {4 << 20, 4}}}
	flag.IntVar(&cfg.rounds, "rounds", 11, "how many turns each way gets")
	flag.DurationVar(&cfg.turn, "turn", 100*time.Millisecond, "how long a turn takes")
	flag.DurationVar(&cfg.deadline, "deadline", 50*time.Millisecond, "that of a job; the long kernel takes four times as long")
	flag.Parse()
	if err := run(os.Stdout, cfg); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, cfg config) (err error) {
	q, err := rt.Open()
	if err != nil {
		return err
	}
	defer closeInto(&err, q)
	if err := KernelsProgram.Build(context.Background(), q); err != nil {
		return err
	}
	fmt.Fprintf(out, "Device %s. Medians of %d turns.\n", q.Device(), cfg.rounds)
	for _, s := range cfg.sizes {
		if err := timeRequests(out, q, cfg, s); err != nil {
			return err
		}
	}
	return timeDeadlines(out, q, cfg)
}

// closeInto closes c, and adds a failure to *err.
func closeInto(err *error, c io.Closer) { *err = errors.Join(*err, c.Close()) }
