package main

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// packages lists the Debian 12 packages that hold the kernels.
var packages = []string{"darktable", "libufo-data", "python3-silx", "ufo-filters-data"}

const (
	darktable = "usr/share/darktable/kernels"
	ufo       = "usr/share/ufo"
	silx      = "usr/lib/python3/dist-packages/silx/resources/opencl"

	// stubHeader is included by silx for the sake of an editor, and not shipped.
	stubHeader = "stubs/for_eclipse.h"
)

var folders = []string{darktable, ufo, silx, silx + "/codec", silx + "/image"}

// fragments lists files that hold no kernel, or that their applications
// complete at run time.
var fragments = []string{
	ufo + "/ocl-1liner-skel.cl", ufo + "/piv.cl",
	silx + "/doubleword.cl", silx + "/kahan.cl", silx + "/statistics.cl",
}

// options holds what the applications pass to the compiler for some files.
var options = map[string]string{
	ufo + "/bin-voxels.cl":            "-DEDGE=2",
	ufo + "/med-mad-reject-2d.cl":     "-DBOXSIZE=3",
	ufo + "/median.cl":                "-DMEDIAN_BOX_SIZE=3",
	silx + "/convolution_textures.cl": "-DIMAGE_DIMS=2 -DFILTER_DIMS=1",
	silx + "/medfilt.cl":              "-Istubs -DNIMAGE=1048576 -include " + silx + "/preprocess.cl -include " + silx + "/bitonic.cl",
	silx + "/preprocess.cl":           "-Istubs -DNIMAGE=1048576",
	silx + "/sparse.cl":               "-DIMAGE_WIDTH=1024 -DDTYPE=float -DIDX_DTYPE=int",
}

// listFiles returns the programs in the unpacked packages.
func listFiles(root fs.FS) ([]string, error) {
	var files []string
	for _, folder := range folders {
		found, err := fs.Glob(root, folder+"/*.cl")
		if err != nil || len(found) == 0 {
			return nil, fmt.Errorf("the packages have no kernels in %s; these are the paths of Debian 12", folder)
		}
		files = append(files, found...)
	}
	return slices.DeleteFunc(files, func(name string) bool { return slices.Contains(fragments, name) }), nil
}

// arguments returns clbindgen's arguments for a file.
func arguments(file string) []string {
	return append(strings.Fields(options[file]), "-I"+path.Dir(file), file)
}
