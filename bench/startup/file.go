package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/rthook"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// programInFile describes the program of -source as generated code would.
func programInFile() (spec.Program, error) {
	p, err := source.Load(os.DirFS(filepath.Dir(*sourceFile)), source.Config{}, filepath.Base(*sourceFile))
	if err != nil {
		return spec.Program{}, err
	}
	return rthook.Spec(p), p.Close()
}

// imageSide is the width and height of the images that filters are run on.
const imageSide = 64

// isFilter reports whether a kernel writes an image, and takes only images and numbers.
func isFilter(k spec.Kernel) bool {
	for _, p := range k.Params {
		if p.Kind != spec.Image2D && (p.Kind != spec.Value || !slices.Contains([]string{"int", "float", "float4"}, p.Type)) {
			return false
		}
	}
	return slices.ContainsFunc(k.Params, func(p spec.Param) bool { return p.Access == spec.WriteOnly })
}

// runFilters runs the filters of a program on made-up arguments, but for those of -skip. It
// sets Filters and Results. The process that compiles the binary lists in Faulty those that
// such arguments do not suit, for the others to skip.
func runFilters(q *rt.Queue, p *rt.Program, got *sample) error {
	written, skipped := sha256.New(), strings.Split(*skip, ",")
	for _, k := range p.Kernels() {
		if !isFilter(k) || slices.Contains(skipped, k.Name) {
			continue
		}
		var pixels bytes.Buffer
		switch err := runFilter(q, p.Kernel(k.Name), k.Params, &pixels); {
		case *child == "compile" && (errors.As(err, new(*rt.AccessError)) || errors.Is(err, rt.ErrArgument)):
			got.Faulty = append(got.Faulty, k.Name)
			_ = q.Finish(context.Background()) // It may give the same fault.
		case err != nil:
			return err
		default:
			written.Write(pixels.Bytes())
			got.Filters++
		}
	}
	got.Results = fmt.Sprintf("%x", written.Sum(nil))
	return nil
}

func runFilter(q *rt.Queue, k *rt.Kernel, params []spec.Param, written io.Writer) (err error) {
	pixels := make([]float32, 4*imageSide*imageSide)
	for i := range pixels {
		pixels[i] = float32(i*i%251) / 251
	}
	side, one, half := int32(imageSide), int32(1), float32(0.5)
	var args []rt.Arg
	var images []*rt.Image2D
	for _, p := range params {
		switch {
		case p.Kind == spec.Image2D:
			image, createErr := rt.NewImage2D(q, rt.RGBAFloat, imageSide, imageSide)
			if createErr != nil {
				return createErr
			}
			defer func() { err = errors.Join(err, image.Close()) }()
			if err := rt.WriteImage(q, image, pixels); err != nil {
				return err
			}
			args, images = append(args, rt.ImageArg(image)), append(images, image)
		case p.Type == "float":
			args = append(args, rt.ValueArg(&half))
		case p.Type == "float4":
			args = append(args, rt.ValueArg(&[4]float32{0.2, 0.4, 0.6, 0.8}))
		case p.Name == "width" || p.Name == "height":
			args = append(args, rt.ValueArg(&side))
		default:
			args = append(args, rt.ValueArg(&one))
		}
	}
	// Half the image leaves room for the offsets that a filter may add.
	if err := k.Launch(q.Over2D(imageSide/2, imageSide/2).Offset(0, 0), args...); err != nil {
		return err
	}
	for _, image := range images {
		if err := errors.Join(rt.ReadImage(q, image, pixels), binary.Write(written, binary.LittleEndian, pixels)); err != nil {
			return err
		}
	}
	return nil
}
