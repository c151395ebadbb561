package rt

import (
	"cmp"

	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/worksize"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// WriteImage copies src to all of dst, row by row, and waits until it is done.
// T is the channels' type, such as float32 for [RGBAFloat]; or a pixel made of
// it, such as Vec4[float32]; or byte. Nothing is converted.
func WriteImage[T any](q Target, dst Image, src []T) error {
	return WriteImageAt(q, dst, boundsOf(dst), src, 0)
}

// WriteImageAt is [WriteImage] for a box. With a stride of 0, src holds exactly
// its pixels. Otherwise rows start stride elements apart, through all planes
// or layers, and src may be longer.
func WriteImageAt[T any](q Target, dst Image, box Box, src []T, stride int) (err error) {
	defer errs.Annotate(&err, "write image")
	return transferImage(q, toDevice, dst, box, src, stride)
}

// ReadImage fills dst with all of src, as [WriteImage] lays it out, and waits
// until it is done.
func ReadImage[T any](q Target, src Image, dst []T) error {
	return ReadImageAt(q, src, boundsOf(src), dst, 0)
}

// ReadImageAt is [ReadImage] for a box, as [WriteImageAt] lays it out. What lies
// between the rows of dst stays as it was.
func ReadImageAt[T any](q Target, src Image, box Box, dst []T, stride int) (err error) {
	defer errs.Annotate(&err, "read image")
	return transferImage(q, toHost, src, box, dst, stride)
}

// DownloadImage returns what [ReadImage] reads, once earlier commands have run.
func DownloadImage[T any](q Target, src Image) ([]T, error) {
	var dst []T
	if src != nil {
		l := src.layout()
		dst = make([]T, l.bytes()/max(sizeOf[T](), 1))
	}
	return delivered(dst, ReadImage(q, src, dst))
}

func transferImage[T any](t Target, dir direction, i Image, box Box, host []T, stride int) error {
	s, p, err := beginOnImage(t, i, box, dir.onDevice())
	if err != nil {
		return err
	}
	defer s.end()
	if err := checkPixelElement[T](&p.about); err != nil {
		return err
	}
	if err := p.checkRows(len(host), stride, p.about.pixelSize/sizeOf[T]()); err != nil {
		return err
	}
	if p.byteCount() == 0 {
		return s.runNothing()
	}
	if at, ok := p.inBuffer(); ok {
		return s.transfer(dir, at, bytesOf(host)[:p.byteCount()])
	}
	rowPitch, slicePitch := stride*sizeOf[T](), 0
	if p.region[1]*p.region[2] == 1 {
		rowPitch = 0 // The slice need not hold a whole stride.
	}
	if p.shape == spec.Image1DArray {
		// The specification steps between layers by the slice pitch, but some
		// drivers use the row pitch.
		slicePitch = rowPitch
	}
	c := command.Command{Kind: command.WriteImage, Size: p.region}
	if dir == toHost {
		c.Kind = command.ReadImage
	}
	c.Src, c.Dst = dir.order(p.place(), command.Place{Host: bytesOf(host), RowPitch: rowPitch, SlicePitch: slicePitch})
	rowSize := p.region[0] * p.about.pixelSize
	return s.runTransfer(&hostTransfer{
		dir: dir, whole: c, host: bytesOf(host), rowSize: rowSize, rowPitch: cmp.Or(rowPitch, rowSize),
		rowsInPlane: p.region[1], rows: p.region[1] * p.region[2],
	})
}

// checkRows refuses a slice of that length and stride that does not hold p.
func (p *imagePart) checkRows(length, stride, perPixel int) error {
	row, rows := p.region[0]*perPixel, p.region[1]*p.region[2]
	size := func() string { return worksize.Format(p.region, p.about.shape.dims) }
	switch {
	case stride == 0 && length != row*rows:
		return errs.BadArgument("%s pixels take %d elements, but the slice has %d", size(), row*rows, length)
	case stride == 0:
	case stride < row || stride%perPixel != 0:
		return errs.BadArgument("a stride of %d elements must be at least a row, %d, and whole pixels of %d", stride, row, perPixel)
	case row*rows > 0 && (length < row || (length-row)/stride < rows-1):
		return errs.BadArgument("%s pixels with a stride of %d pass the end of the slice's %d elements", size(), stride, length)
	}
	return nil
}
