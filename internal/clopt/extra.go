package clopt

import (
	"fmt"
	"slices"
	"strings"
)

// typeWords are the words that layout checks spell types with, less any number
// of lanes. A macro by such a name would change a check along with what it checks.
var typeWords = strings.Fields(`bool char uchar short ushort int uint long ulong half float double void signed unsigned
	size_t ptrdiff_t intptr_t uintptr_t sampler_t image1d_t image1d_array_t image1d_buffer_t image2d_t image2d_array_t
	image2d_depth_t image2d_array_depth_t image3d_t struct union enum typedef const sizeof kernel global constant local
	private read_only write_only read_write attribute__ builtin_offsetof alignof__`)

// CheckExtra refuses options that cannot be added to a generated program.
func CheckExtra(options []string) error {
	if _, err := Parse(options); err != nil {
		return err
	}
	for _, option := range options {
		name, definition, _ := split(option)
		if slices.Contains(typeWords, strings.TrimRight(strings.TrimPrefix(name, "__"), "0123456789")) {
			return fmt.Errorf("option %q: redefining %s could change a signature unseen; generate a -variant instead", option, name)
		}
		if code, _ := bare(definition); strings.Contains(code[min(len(code), 1):], " -D") || strings.Contains(code, " -cl-") {
			return fmt.Errorf("option %q: give one option to a string", option)
		}
	}
	return nil
}
