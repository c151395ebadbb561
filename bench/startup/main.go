// Startup measures how long a fresh process takes to build a program and get
// its first result: from source, from an embedded binary and from the disk
// cache, with the driver's own cache empty and warm. To show what safety costs, it
// also gives the driver the source unread, with no checks. It runs on the device
// that rt.Open picks, and needs nothing but its own executable.
//
// With -source it builds a file of yours. Its first result is then that of all the
// kernels that filter images, which must be the same in every process.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/clbindgen/clbindgen/rt"
)

var (
	runs       = flag.Int("runs", 5, "processes for each row")
	kernels    = flag.Int("kernels", 1, "kernels in the program, of which one is launched")
	sourceFile = flag.String("source", "", "an OpenCL C `file` to build, in place of those kernels")
	child      = flag.String("child", "", "run as one of the processes measured: source, plain, binary or compile")
	file       = flag.String("file", "", "the binary file of a child")
	skip       = flag.String("skip", "", "the filters that a child leaves out, with commas")
)

// A scenario is a series of processes that share their caches, which start empty.
type scenario struct {
	mode  string
	cache bool // ours is on
	steps []step
}

// A step is one process of a scenario, and one row of the results.
type step struct {
	name   string
	origin rt.Origin
}

var scenarios = []scenario{
	{"plain", false, []step{{"unread source, cold", rt.OriginSource}, {"unread source, warm", rt.OriginSource}}},
	{"source", false, []step{{"source, cold", rt.OriginSource}, {"source, warm", rt.OriginSource}}},
	{"binary", false, []step{{"embedded binary, cold", rt.OriginBinary}, {"embedded binary, warm", rt.OriginBinary}}},
	{"source", true, []step{{"our cache, first run", rt.OriginSource}, {"our cache, second run", rt.OriginCache}, {"our cache, later runs", rt.OriginCache}}},
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	run := compare
	if *child != "" {
		run = measure
	}
	if *runs < 1 || *kernels < 1 {
		log.Fatal("-runs and -kernels must be positive")
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func compare() (err error) {
	dir, err := os.MkdirTemp("", "startup")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	*file = filepath.Join(dir, "program.clbin")
	first, err := scenario{mode: "compile"}.process(filepath.Join(dir, "compile"), step{"compile", rt.OriginSource})
	if err != nil {
		return err
	}
	*skip = strings.Join(first.Faulty, ",")
	// Scenarios take turns, so that a busy moment does not fall on one of them.
	samples := map[string][]sample{}
	for run := range *runs {
		for i, s := range scenarios {
			for _, step := range s.steps {
				got, err := s.process(filepath.Join(dir, fmt.Sprint(run, "-", i)), step)
				if err != nil {
					return fmt.Errorf("%s: %w", step.name, err)
				}
				if got.Results != first.Results {
					return fmt.Errorf("%s: the results differ from those of the first build", step.name)
				}
				samples[step.name] = append(samples[step.name], got)
			}
		}
	}
	about := fmt.Sprint("kernels: ", *kernels)
	if *sourceFile != "" {
		about = fmt.Sprintf("%s, whose %d filters gave the same results each time", *sourceFile, first.Filters)
	}
	if *skip != "" {
		about += "; left out for their faults on made-up arguments: " + *skip
	}
	fmt.Printf("%s; %s; median (least to most) of %d processes, in ms\n", first.Device, about, *runs)
	info, err := os.Stat(*file)
	if err != nil {
		return err
	}
	fmt.Printf("The binary file has %d bytes. %s\n\n", info.Size(), samples["embedded binary, cold"][0].Code)
	return report(samples)
}

// process runs a child whose caches, the driver's included, are in one folder.
func (s scenario) process(caches string, step step) (got sample, err error) {
	self, err := os.Executable()
	if err != nil {
		return got, err
	}
	if err := os.MkdirAll(caches, 0o700); err != nil {
		return got, err
	}
	ours := "" // the default, which keeps a compiler's macros, and no program beside the variables for PoCL and Intel below
	if s.cache {
		ours = filepath.Join(caches, "clbindgen")
	}
	cmd := exec.Command(self, "-child", s.mode, "-file", *file, "-kernels", strconv.Itoa(*kernels), "-source", *sourceFile, "-skip", *skip)
	cmd.Env = append(os.Environ(), "CLBINDGEN_CACHE="+ours, "XDG_CACHE_HOME="+caches,
		"POCL_CACHE_DIR="+filepath.Join(caches, "pocl"), "CUDA_CACHE_PATH="+filepath.Join(caches, "nvidia"), "CL_CONFIG_USE_VECTORIZER=True")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return got, err
	}
	if err := json.Unmarshal(out, &got); err != nil {
		return got, err
	}
	got.CPU = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	if got.Origin != step.origin {
		return got, fmt.Errorf("built from %s, not from %s", got.Origin, step.origin)
	}
	return got, nil
}

// summary returns the median of one figure in ms, and its text with the range.
func summary(samples []sample, figure func(sample) time.Duration) (float64, string) {
	var ms []float64
	for _, s := range samples {
		ms = append(ms, figure(s).Seconds()*1000)
	}
	slices.Sort(ms)
	return ms[len(ms)/2], fmt.Sprintf("%.2f (%.2f to %.2f)", ms[len(ms)/2], ms[0], ms[len(ms)-1])
}

func report(samples map[string][]sample) error {
	build, result := map[string]float64{}, map[string]float64{}
	t := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(t, "\tbuild\tbuild and first result\trt.Open, before those\ta later launch\tprocessor time of the process")
	for _, s := range scenarios {
		for _, step := range s.steps {
			var cells [5]string
			row := samples[step.name]
			build[step.name], cells[0] = summary(row, func(s sample) time.Duration { return s.Build })
			result[step.name], cells[1] = summary(row, func(s sample) time.Duration { return s.FirstResult })
			_, cells[2] = summary(row, func(s sample) time.Duration { return s.Open })
			if cells[3] = "not timed"; *sourceFile == "" {
				_, cells[3] = summary(row, func(s sample) time.Duration { return s.Launch })
			}
			_, cells[4] = summary(row, func(s sample) time.Duration { return s.CPU })
			fmt.Fprintf(t, "%s\t%s\n", step.name, strings.Join(cells[:], "\t"))
		}
	}
	if err := t.Flush(); err != nil {
		return err
	}
	fmt.Printf("\nReading the source and adding checks makes the first result take %.2f times as long cold, and %+.1f ms warm.\n",
		result["source, cold"]/result["unread source, cold"], result["source, warm"]-result["unread source, warm"])
	fmt.Printf("Cold, a binary builds %.1f times as fast as source, and gives its first result %.1f times as fast.\n",
		build["source, cold"]/build["embedded binary, cold"], result["source, cold"]/result["embedded binary, cold"])
	fmt.Printf("Our cache changes the time to the first result by %+.1f ms in the first run, %+.1f in the second and %+.1f in later ones.\n",
		result["our cache, first run"]-result["source, cold"], result["our cache, second run"]-result["source, warm"],
		result["our cache, later runs"]-result["source, warm"])
	return nil
}
