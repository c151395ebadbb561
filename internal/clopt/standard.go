package clopt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/suggest"
)

// standard lists the compiler options of the OpenCL specification that take no value.
var standard = []string{
	"-cl-denorms-are-zero",
	"-cl-fast-relaxed-math",
	"-cl-finite-math-only",
	"-cl-fp32-correctly-rounded-divide-sqrt",
	"-cl-kernel-arg-info",
	"-cl-mad-enable",
	"-cl-no-signed-zeros",
	"-cl-no-subgroup-ifp",
	"-cl-opt-disable",
	"-cl-single-precision-constant",
	"-cl-strict-aliasing",
	"-cl-uniform-work-group-size",
	"-cl-unsafe-math-optimizations",
	"-g",
	"-w",
	"-Werror",
}

// Standard reports whether a flag is the OpenCL specification's, not a vendor's.
func Standard(flag string) bool {
	return slices.Contains(standard, flag) || strings.HasPrefix(flag, "-cl-std=")
}

// IsAboutWarnings reports whether a flag only says what to do with the compiler's warnings.
func IsAboutWarnings(flag string) bool { return flag == "-w" || flag == "-Werror" }

// AllowsUnevenGroups reports whether a driver may make the last group of a launch smaller
// than the rest, as it may from OpenCL C 2.0.
func AllowsUnevenGroups(options []string) bool {
	isAfterVersion1 := func(option string) bool {
		version, ok := strings.CutPrefix(strings.ToUpper(option), "-CL-STD=")
		return ok && !strings.HasPrefix(version, "CL1.")
	}
	return slices.ContainsFunc(options, isAfterVersion1) && !slices.Contains(options, "-cl-uniform-work-group-size")
}

// CheckSpelling refuses a flag that is nearly a standard one. Any other unknown
// flag is taken to be a vendor's.
func CheckSpelling(flag string) error {
	if hint := suggest.Hint(flag, standard); hint != "" && !Standard(flag) {
		return fmt.Errorf("unknown compiler option %s%s", flag, hint)
	}
	return nil
}
