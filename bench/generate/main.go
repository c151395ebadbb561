//go:build linux

// Generate times the generator: against clang on darktable's kernels, which
// "make corpus" downloads, and on input that grows tenfold.
//
//	generate CLBINDGEN
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const rounds = 7

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: generate CLBINDGEN")
	}
	work, err := os.MkdirTemp("", "generate")
	if err != nil {
		log.Fatal(err)
	}
	g := generator{os.Args[1], work}
	if err := errors.Join(g.versusClang(), g.scaling(), os.RemoveAll(work)); err != nil {
		log.Fatal(err)
	}
}

// cost is what processes took: seconds by the clock, seconds of CPU time, and the
// most MiB in use.
type cost struct{ seconds, cpuSeconds, mebibytes float64 }

func (c *cost) add(name string, args ...string) error {
	cmd, start := exec.Command(name, args...), time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	c.seconds += time.Since(start).Seconds()
	c.cpuSeconds += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	c.mebibytes = max(c.mebibytes, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024)
	return nil
}

type generator struct{ tool, work string }

// generate writes a file's bindings into a new package.
func (g generator) generate(c *cost, file string) error {
	dir, err := os.MkdirTemp(g.work, "")
	if err != nil {
		return err
	}
	return c.add(g.tool, "-pkg", "p", "-o", filepath.Join(dir, "p.go"), file)
}

// spread gives the median of some values, then the least and the most.
func spread(values []float64) string {
	slices.Sort(values)
	return fmt.Sprintf("%.2f (%.2f–%.2f)", values[len(values)/2], values[0], values[len(values)-1])
}

func (g generator) versusClang() error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	files, _ := filepath.Glob(filepath.Join(cache, "clbindgen-kernels/usr/share/darktable/kernels/*.cl"))
	if len(files) == 0 {
		return errors.New("darktable's kernels are missing; run make corpus first")
	}
	var ours, theirs, ratios, cpuRatios []float64
	for range rounds {
		var us, clang cost
		for _, file := range files {
			if err := errors.Join(g.generate(&us, file), clang.add("clang-15", "-fsyntax-only", "-w", "-cl-std=CL1.2", "-target", "spir64", file)); err != nil {
				return err
			}
		}
		ours, theirs, ratios = append(ours, us.seconds), append(theirs, clang.seconds), append(ratios, clang.seconds/us.seconds)
		cpuRatios = append(cpuRatios, clang.cpuSeconds/us.cpuSeconds)
	}
	fmt.Printf("%d files: clbindgen %s s, clang %s s: %s times as fast, and %s in CPU time\n",
		len(files), spread(ours), spread(theirs), spread(ratios), spread(cpuRatios))
	return nil
}

const unit = `
#define GAIN_@(x) ((x) * @.f)
typedef struct { float3 at; int id[@ % 7 + 1]; } item_@;
float soften_@(float x) { return sqrt(GAIN_@(x)); }
// It moves the items.
//clbindgen:require len(items) >= n
kernel void move_@(global item_@ *items, float4 by, int n) {
	int i = get_global_id(0);
	if (i < n) items[i].at.x += soften_@(by.x);
}
`

func (g generator) scaling() error {
	sizes := []int{100, 1000, 10000}
	name := func(kernels int) string { return filepath.Join(g.work, fmt.Sprint("k", kernels, ".cl")) }
	for _, kernels := range sizes {
		var source strings.Builder
		for i := range kernels {
			source.WriteString(strings.ReplaceAll(unit, "@", strconv.Itoa(i)))
		}
		if err := os.WriteFile(name(kernels), []byte(source.String()), 0o666); err != nil {
			return err
		}
	}
	for i, kernels := range sizes[1:] {
		var times, cpuTimes, memories []float64
		for range rounds {
			var small, large cost
			if err := errors.Join(g.generate(&small, name(sizes[i])), g.generate(&large, name(kernels))); err != nil {
				return err
			}
			times, memories = append(times, large.seconds/small.seconds), append(memories, large.mebibytes/small.mebibytes)
			cpuTimes = append(cpuTimes, large.cpuSeconds/small.cpuSeconds)
		}
		fmt.Printf("%d kernels against %d: %s times the time, %s times the CPU time, %s times the memory\n",
			kernels, sizes[i], spread(times), spread(cpuTimes), spread(memories))
	}
	return nil
}
