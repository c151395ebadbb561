package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/clbindgen/clbindgen/internal/suggest"
	"github.com/clbindgen/clbindgen/rt"
)

// A listedDevice is one row of the table, and one object of the JSON array.
type listedDevice struct {
	Index   int  // for CLBINDGEN_DEVICE
	Default bool // rt.Open picks it
	rt.DeviceInfo
}

func runDevices(c console, args []string) error {
	asJSON := false
	for _, arg := range args {
		switch {
		case arg == "-json" || arg == "--json":
			asJSON = true
		case isHelp(arg):
			return errHelp
		default:
			return usagef("devices does not take %q%s", arg, suggest.Hint(arg, []string{"-json"}))
		}
	}
	devices, err := rt.Devices()
	if err != nil {
		return err
	}
	// If no device can be chosen, the user needs the list all the more, so go on.
	q, err := rt.Open()
	if err = errors.Join(err, q.Close()); err != nil {
		c.notef("%v", err)
	}
	list := make([]listedDevice, len(devices))
	for i, d := range devices {
		list[i] = listedDevice{i, d == q.Device(), d.Info()}
	}
	if !asJSON {
		return writeDevices(c.stdout, list)
	}
	encoder := json.NewEncoder(c.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(list)
}

func writeDevices(w io.Writer, list []listedDevice) error {
	t := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(t, "#\tTYPE\tDEVICE\tPLATFORM\tDRIVER\tOPENCL\tUNITS\tMEMORY\tFEATURES")
	for _, d := range list {
		mark := ""
		if d.Default {
			mark = "*"
		}
		version, _, _ := strings.Cut(strings.TrimPrefix(d.Version, "OpenCL "), " ")
		fmt.Fprintf(t, "%d%s\t%s\t%s\t%s\t%s\t%s\t%d\t%.1f GiB\t%s\n", d.Index, mark, d.Type, d.Name, d.Platform.Name,
			d.DriverVersion, version, d.ComputeUnits, float64(d.Memory.Global)/(1<<30), features(&d.DeviceInfo))
	}
	fmt.Fprintln(t, "\n* is what rt.Open picks. CLBINDGEN_DEVICE chooses another.")
	return t.Flush()
}

func features(d *rt.DeviceInfo) string {
	var names []string
	for _, f := range []struct {
		name string
		has  bool
	}{
		{"images", d.Images.Supported}, {"fp16", d.Half.Supported}, {"fp64", d.Double.Supported},
		{"SVM", d.SVM.CoarseBuffer}, {"SPIR-V", strings.Contains(strings.Join(d.ILVersions, " "), "SPIR-V")},
	} {
		if f.has {
			names = append(names, f.name)
		}
	}
	return strings.Join(names, " ")
}
