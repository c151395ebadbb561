package binfile

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/clbindgen/clbindgen/internal/reading"
)

// The runtime indexes by the numbers in facts and checks, so those from a file must agree with
// each other and with its kernels. A kernel's accesses are checked when it is first launched.

// signatures returns the parameters of each kernel that can be launched.
func (h *Header) signatures() map[string][]Param {
	params := make(map[string][]Param, len(h.Kernels))
	for _, k := range h.Kernels {
		params[k.Name] = k.Params
	}
	return params
}

func (f *File) checkFacts(facts *reading.Facts) error {
	if facts == nil {
		if f.Reading.Unchecked == "" {
			return errors.New("they are missing, with no reason given")
		}
		return nil
	}
	signatures := f.signatures()
	for i := range facts.Kernels {
		k := &facts.Kernels[i]
		if err := checkKernelFacts(k, len(signatures[k.Name])); err != nil {
			return fmt.Errorf("kernel %s: %w", k.Name, err)
		}
	}
	return nil
}

func checkKernelFacts(k *reading.Kernel, params int) error {
	switch {
	case k.Dims < 0 || k.Dims > 3:
		return fmt.Errorf("it has %d dimensions", k.Dims)
	case len(k.Objects) < params && (len(k.Objects) > 0 || k.Accesses != ""):
		return errors.New("it has fewer objects than parameters")
	case k.PrivateSize < 0 || slices.ContainsFunc(k.Objects, hasNegativeSize):
		return errNegativeSize
	}
	return nil
}

var errNegativeSize = errors.New("an object has a negative size")

func hasNegativeSize(o reading.Object) bool { return o.Size < 0 || o.ElementSize < 0 }

func (f *File) checkChecks(checks *reading.Checks, facts *reading.Facts) error {
	signatures, objects := f.signatures(), map[string]int{}
	if facts != nil {
		for _, k := range facts.Kernels {
			objects[k.Name] = len(k.Objects)
		}
	}
	for name, checked := range checks.Kernels {
		count, hasFacts := objects[name]
		if !hasFacts {
			return fmt.Errorf("kernel %s has no facts", name)
		}
		for i, word := range checked {
			if word != 0 && 64*i+bits.Len64(word) > count {
				return fmt.Errorf("kernel %s checks an object that it lacks", name)
			}
		}
		for i, p := range signatures[name] {
			if checked.Has(i) && (p.Kind == "value" || p.Kind == "sampler_t") {
				return fmt.Errorf("kernel %s checks parameter %s, which is no memory", name, p.Name)
			}
		}
	}
	if slices.ContainsFunc(checks.Variables, hasNegativeSize) {
		return errNegativeSize
	}
	for _, site := range checks.Sites {
		if site.Dimension < 0 || site.Dimension > 3 {
			return fmt.Errorf("the one at %s is of dimension %d", site.Place, site.Dimension)
		}
	}
	return nil
}
