package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/clbindgen/clbindgen/bench/internal/stats"
	"github.com/clbindgen/clbindgen/rt"
)

// longKernel fills the device for some time.
type longKernel struct {
	x      *rt.Buffer[float32]
	rounds int32
}

func (k *longKernel) launch(q *rt.Queue) error {
	return errors.Join(Spin(q, k.x, k.rounds, int32(k.x.Len())), q.Flush())
}

// calibrate makes k take about so long.
func (k *longKernel) calibrate(q *rt.Queue, length time.Duration) error {
	for k.rounds = 16; ; k.rounds *= 2 {
		start := time.Now()
		if err := errors.Join(k.launch(q), q.Finish(context.Background())); err != nil {
			return err
		}
		if took := time.Since(start); took > length/4 && k.rounds > 16 { // The first launch may compile.
			k.rounds = int32(float64(k.rounds) * length.Seconds() / took.Seconds())
			return nil
		}
	}
}

// wait is what a job does once it has started the long kernel, or while another queue runs that.
type wait struct {
	name      string
	isOnOther bool
	run       func(q *rt.Queue) error
}

func (k *longKernel) waits() []wait {
	large := slices.Repeat([]float32{1}, 16<<20)
	download := func(q *rt.Queue) error { return k.x.Read(q, large[:256]) }
	return []wait{
		{"the end of the job", false, func(*rt.Queue) error { return nil }},
		{"a small read", false, download},
		{"an upload of 64 MiB", false, func(q *rt.Queue) error {
			_, err := rt.Upload(q, large)
			return err
		}},
		{"a mapping", false, func(q *rt.Queue) error { return k.x.Map(q, rt.MapRead, func([]float32) error { return nil }) }},
		{"an image's download", false, func(q *rt.Queue) error {
			picture, err := rt.NewImage2D(q, rt.RGBA8, 512, 512)
			if err == nil {
				_, err = rt.DownloadImage[byte](q, picture)
			}
			return err
		}},
		{"launches without end", false, func(q *rt.Queue) (err error) {
			for err == nil {
				err = Scale(q, k.x, k.x, 1)
			}
			return err
		}},
		{"a read behind another queue's kernel", true, download},
		{"new memory beside another queue's kernel", true, func(q *rt.Queue) error {
			picture, err := rt.UploadImage2D(q, rt.RGBAFloat, 512, 512, large[:4*512*512])
			return errors.Join(err, picture.Close(), download(q))
		}},
	}
}

func timeDeadlines(out io.Writer, q *rt.Queue, cfg config) (err error) {
	k := new(longKernel)
	if k.x, err = rt.NewBuffer[float32](q, 4096*q.Device().Info().ComputeUnits); err != nil {
		return err
	}
	defer closeInto(&err, k.x)
	if err := k.calibrate(q, 4*cfg.deadline); err != nil {
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\nA DEADLINE OF %v, DURING\tRETURNS AFTER IT\tAT WORST\n", cfg.deadline)
	for _, w := range k.waits() {
		delays := make([]float64, cfg.rounds)
		for i := range delays {
			delay, err := k.delay(q.Device(), w, cfg.deadline)
			if err != nil {
				return fmt.Errorf("%s: %w", w.name, err)
			}
			delays[i] = delay.Seconds() * 1000
		}
		fmt.Fprintf(table, "%s\t%.1f ms\t%.1f ms\n", w.name, stats.Quantile(delays, 0.5), slices.Max(delays))
	}
	return table.Flush()
}

// delay returns how long after its deadline a job returns. It is the first of its queue, so
// that it has nothing to reuse.
func (k *longKernel) delay(d *rt.Device, w wait, limit time.Duration) (_ time.Duration, err error) {
	q, err := d.Open()
	if err != nil {
		return 0, err
	}
	defer closeInto(&err, q)
	if w.isOnOther {
		if err := k.launch(q); err != nil {
			return 0, err
		}
	}
	deadline := time.Now().Add(limit)
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	err = q.Do(ctx, func(q *rt.Queue) error {
		if w.isOnOther {
			return w.run(q)
		}
		return errors.Join(k.launch(q), w.run(q))
	})
	delay := time.Since(deadline)
	if !errors.Is(err, context.DeadlineExceeded) {
		return 0, errors.Join(errors.New("the job did not miss its deadline"), err)
	}
	for q.Stats().Abandoned > 0 {
		time.Sleep(time.Millisecond)
	}
	return delay, q.Finish(context.Background())
}
