package main

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"
	"text/tabwriter"

	"github.com/clbindgen/clbindgen/gen"
)

const helpAfterFlags = `
-name, -type, -export, -skip, -omit, -args and -const can be repeated, take
lists with commas, and apply to one file when written FILE.cl:NAME.

Directives, in comments above a kernel. Parameters may be patterns, such as src*:

`

const helpExamples = `
Examples:

  //go:generate go tool clbindgen *.cl
  //go:generate go tool clbindgen -I include -DTILE=16 -cl-std=CL1.2 matmul.cl
  //go:generate go tool clbindgen -program filters util.cl blur.cl sharpen.cl
  //go:generate go tool clbindgen -variant F32 -DT=float -variant F64 -DT=double scale.cl
  //go:generate go tool clbindgen -name blur_h=BlurRows -skip debug_* vendor/blur.cl
  //go:generate go tool clbindgen -type point=example.com/geo.Point -export cell mesh.cl
  //go:generate go tool clbindgen -binaries prebuilt blur.cl
  go tool clbindgen compile -binaries prebuilt blur.cl
  go tool clbindgen compile -binaries prebuilt -tuned tuned.json -arch all blur.cl
  go tool clbindgen check ./...
`

func runHelp(console, []string) error { return errHelp }

func writeHelp(w io.Writer) {
	fmt.Fprint(w, "clbindgen writes typed Go functions that launch the kernels in OpenCL C files.\n\nUsage:\n\n")
	t := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprint(t, "  clbindgen [flags] FILE.cl|GLOB...\twrite bindings into the current package\n")
	for _, cmd := range commands() {
		fmt.Fprintf(t, "  clbindgen %s %s\t%s\n", cmd.name, cmd.usage, cmd.summary)
	}
	fmt.Fprint(t, "\nFlags:\n\n")
	for _, f := range flags {
		if f.name == "program" {
			fmt.Fprint(t, "  -cl-OPTION\tpass an option to the device's compiler\n")
			fmt.Fprint(t, "  -w, -Werror\thave that compiler drop its warnings, or fail on them\n")
		}
		fmt.Fprintf(t, "  -%s %s\t%s\n", f.name, f.arg, strings.ReplaceAll(f.help, "\n", "\n\t"))
	}
	fmt.Fprint(t, helpAfterFlags)
	for _, d := range gen.Directives() {
		fmt.Fprintf(t, "  //clbindgen:%s %s\t%s\n", d.Name, d.Example, d.Summary)
	}
	fmt.Fprint(t, helpExamples)
	_ = t.Flush() // Nothing useful can be done if help cannot be printed.
}

func runVersion(c console, args []string) error {
	if len(args) > 0 {
		return usagef("version takes no arguments")
	}
	version := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
	}
	_, err := fmt.Fprintf(c.stdout, "clbindgen %s %s %s/%s\n", cmp.Or(version, "(devel)"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
