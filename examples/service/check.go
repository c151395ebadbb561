package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"net/http"
	"sync"

	"github.com/clbindgen/clbindgen/rt"
)

const (
	clients = 8
	side    = 12 // of each picture
)

// check uses the service as its clients would.
func check(url string) error {
	var group sync.WaitGroup
	failures := make([]error, clients)
	for i := range clients {
		group.Go(func() { failures[i] = checkDot(url, uint8(i+1)) })
	}
	group.Wait()

	_, late := request(http.MethodPost, url+"/blur?within=0s", dot(1), http.StatusServiceUnavailable)
	_, garbled := request(http.MethodPost, url+"/blur", []byte("no picture"), http.StatusBadRequest)
	body, err := request(http.MethodGet, url+"/stats", nil, http.StatusOK)
	var stats rt.Stats
	if err := errors.Join(errors.Join(failures...), late, garbled, err, json.Unmarshal(body, &stats)); err != nil {
		return err
	}
	if stats.Jobs != clients || stats.MemoryInUse != 0 {
		return fmt.Errorf("after %d pictures, the figures are %+v", clients, stats)
	}
	fmt.Printf("blurred %d pictures at once and refused a late one, which is right\n", stats.Jobs)
	return nil
}

// dot returns a black PNG picture with one gray pixel, which blurs to a square of some level.
func dot(level uint8) []byte {
	picture := image.NewGray(image.Rect(0, 0, side, side))
	picture.SetGray(side/2, side/2, color.Gray{Y: level * (2*radius + 1) * (2*radius + 1)})
	var encoded bytes.Buffer
	logFailure(png.Encode(&encoded, picture))
	return encoded.Bytes()
}

func checkDot(url string, level uint8) error {
	body, err := request(http.MethodPost, url+"/blur", dot(level), http.StatusOK)
	if err != nil {
		return err
	}
	soft, err := png.Decode(bytes.NewReader(body))
	if err != nil {
		return err
	}
	square := image.Rect(side/2, side/2, side/2+1, side/2+1).Inset(-radius)
	for i := range side * side {
		at, want := image.Pt(i%side, i/side), color.Gray{}
		if at.In(square) {
			want.Y = level
		}
		if got := color.GrayModel.Convert(soft.At(at.X, at.Y)); got != want {
			return fmt.Errorf("pixel %v is %v, want %v", at, got, want)
		}
	}
	return nil
}

// request returns the body of an answer that has some status.
func request(method, url string, body []byte, status int) ([]byte, error) {
	r, err := http.NewRequestWithContext(context.Background(), method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	answer, err := http.DefaultClient.Do(r)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	if answer.StatusCode != status {
		return nil, fmt.Errorf("%s %s gave %s, want %d", method, url, answer.Status, status)
	}
	return io.ReadAll(answer.Body)
}
