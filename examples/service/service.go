package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"log"
	"net/http"
	"time"

	"github.com/clbindgen/clbindgen/examples/kernels"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/imaging"
)

const (
	radius    = 2
	maxBytes  = 32 << 20
	maxPixels = 16 << 20
)

// service holds what all requests share.
type service struct {
	queue    *rt.Queue
	edges    *rt.Sampler
	deadline time.Duration
}

func newService(ctx context.Context, q *rt.Queue, deadline time.Duration) (*service, error) {
	// Otherwise the first request would wait for the compiler.
	if err := kernels.FilterProgram.Build(ctx, q); err != nil {
		return nil, err
	}
	edges, err := rt.NewSampler(q, rt.Sampling{Address: rt.AddressClampToEdge})
	return &service{q, edges, deadline}, err
}

// blur runs one job. Do closes its images, and returns when ctx ends even if the kernel still runs.
func (s *service) blur(ctx context.Context, sharp image.Image) (soft image.Image, err error) {
	size := sharp.Bounds().Size()
	err = s.queue.Do(ctx, func(q *rt.Queue) error {
		src, err := imaging.Upload(q, sharp, rt.RGBA8, imaging.Premultiplied())
		if err != nil {
			return err
		}
		dst, err := rt.NewImage2D(q, rt.RGBA8, size.X, size.Y)
		if err != nil {
			return err
		}
		if err := kernels.Blur(q, dst, src, s.edges, radius, int32(size.X), int32(size.Y)); err != nil {
			return err
		}
		soft, err = imaging.Download(q, dst, imaging.Premultiplied())
		return err
	})
	return soft, err
}

func (s *service) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /blur", s.serveBlur)
	mux.HandleFunc("GET /stats", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		logFailure(json.NewEncoder(w).Encode(s.queue.Stats()))
	})
	return mux
}

// serveBlur takes a shorter deadline from the query, as in /blur?within=50ms.
func (s *service) serveBlur(w http.ResponseWriter, r *http.Request) {
	sharp, err := decode(http.MaxBytesReader(w, r.Body, maxBytes))
	within := s.deadline
	if text := r.URL.Query().Get("within"); text != "" && err == nil {
		within, err = time.ParseDuration(text)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), min(within, s.deadline))
	defer cancel()

	switch soft, err := s.blur(ctx, sharp); {
	case errors.Is(err, context.DeadlineExceeded):
		http.Error(w, "the picture was not ready in time", http.StatusServiceUnavailable)
	case err != nil:
		logFailure(err)
		http.Error(w, "the picture could not be blurred", http.StatusInternalServerError)
	default:
		w.Header().Set("Content-Type", "image/png")
		logFailure(png.Encode(w, soft))
	}
}

// decode looks at a picture's size first, since a small file may hold a huge one.
func decode(r io.Reader) (image.Image, error) {
	var header bytes.Buffer
	config, err := png.DecodeConfig(io.TeeReader(r, &header))
	if err != nil {
		return nil, err
	}
	if config.Width > maxPixels/config.Height {
		return nil, fmt.Errorf("the picture has more than %d pixels", maxPixels)
	}
	return png.Decode(io.MultiReader(&header, r))
}

func logFailure(err error) {
	if err != nil {
		log.Print(err)
	}
}
