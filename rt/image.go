package rt

import "github.com/clbindgen/clbindgen/rt/cl"

// Image is an image of any shape.
type Image interface {
	imageRef() *ref[*memory]
}

// Sampler says how a kernel reads an image.
type Sampler struct{ ref *ref[*samplerState] }

type samplerState struct {
	resource
	handle cl.Sampler
}

func (s *Sampler) reference() *ref[*samplerState] {
	if s == nil {
		return nil
	}
	return s.ref
}

// Image1D is an image.
type Image1D struct{ ref *ref[*memory] }

func (i *Image1D) imageRef() *ref[*memory] {
	if i == nil {
		return nil
	}
	return i.ref
}

// Image1DArray is an image.
type Image1DArray struct{ ref *ref[*memory] }

func (i *Image1DArray) imageRef() *ref[*memory] {
	if i == nil {
		return nil
	}
	return i.ref
}

// Image1DBuffer is an image.
type Image1DBuffer struct{ ref *ref[*memory] }

func (i *Image1DBuffer) imageRef() *ref[*memory] {
	if i == nil {
		return nil
	}
	return i.ref
}

// Image2D is an image.
type Image2D struct{ ref *ref[*memory] }

func (i *Image2D) imageRef() *ref[*memory] {
	if i == nil {
		return nil
	}
	return i.ref
}

// Image2DArray is an image.
type Image2DArray struct{ ref *ref[*memory] }

func (i *Image2DArray) imageRef() *ref[*memory] {
	if i == nil {
		return nil
	}
	return i.ref
}

// Image2DDepth is an image.
type Image2DDepth struct{ ref *ref[*memory] }

func (i *Image2DDepth) imageRef() *ref[*memory] {
	if i == nil {
		return nil
	}
	return i.ref
}

// Image2DArrayDepth is an image.
type Image2DArrayDepth struct{ ref *ref[*memory] }

func (i *Image2DArrayDepth) imageRef() *ref[*memory] {
	if i == nil {
		return nil
	}
	return i.ref
}

// Image3D is an image.
type Image3D struct{ ref *ref[*memory] }

func (i *Image3D) imageRef() *ref[*memory] {
	if i == nil {
		return nil
	}
	return i.ref
}
