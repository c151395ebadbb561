//go:build linux

package rt_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/test/fakecl"
	"github.com/clbindgen/clbindgen/internal/test/slow"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
)

// TestEachCallFailing fails each OpenCL call of each scenario in turn.
func TestEachCallFailing(t *testing.T) {
	slow.Test(t)
	lib := fakecl.Load(t, 0)
	if lib == nil {
		return
	}
	t.Setenv("CLBINDGEN_CACHE", "off")
	t.Run("devices", func(t *testing.T) { sweepDevices(t, lib) })

	// Most scenarios share a context, which takes long to make on a GPU.
	base := openApart(t)
	require.NoError(t, errors.Join(basic.Build(t.Context(), base), imageProgram.Build(t.Context(), base)))
	download(t, base, zeroed[byte](t, base, 1<<20)) // makes the runtime's own queue, and on a GPU a pinned block
	buildCheckedSampling(t, base)
	g := newGatherer(t, base) // Its first launch builds what the context keeps.
	require.NoError(t, errors.Join(g.launch(base.Over(2), g.good), base.Finish(t.Context())))
	// This comes before any user event, after which kernels may be released in the background.
	t.Run("programs", func(t *testing.T) { sweepPrograms(t, lib, base) })
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			lib.Sweep(t, func(r *fakecl.Run) {
				q := fakecl.Value(base.Context().Open(base.Device(), rt.Profiling()))(r)
				s.play(t, r, q)
				r.Do(q.Finish(context.Background()))
			}, s.optional...)
		})
	}
	t.Run("contexts", func(t *testing.T) {
		rt.StageAlways(t, 64)
		// Without pinned blocks, a large transfer is left to the driver.
		lib.Sweep(t, func(r *fakecl.Run) { playContexts(t, r, base.Device()) }, "clCreateBuffer", "clEnqueueMapBuffer")
	})

	exempt := []string{
		"clSVMFree", // cannot fail
		// These need a device that takes SPIR-V.
		"clCreateProgramWithIL", "clGetExtensionFunctionAddressForPlatform",
		// The tests of package glshare fail these.
		"clCreateFromGLBuffer", "clCreateFromGLTexture", "clCreateFromGLRenderbuffer", "clEnqueueAcquireGLObjects", "clEnqueueReleaseGLObjects",
	}
	if !base.Device().Info().SVM.CoarseBuffer {
		exempt = append(exempt, "clSVMAlloc")
	}
	if info, err := sumKernel.Info(base); assert.NoError(t, err) && info.SubGroupSize == 0 {
		exempt = append(exempt, "clGetKernelSubGroupInfo")
	}
	for _, name := range lib.Names {
		assert.True(t, lib.Failed[name] || slices.Contains(exempt, name), "no scenario calls %s", name)
	}
}

// buildCheckedSampling makes the launch of playSamplers once. That may build a
// second program, which the context keeps.
func buildCheckedSampling(t *testing.T, q *rt.Queue) {
	row, err := rt.NewImage2D(q, rt.RFloat, 1, 1)
	require.NoError(t, err)
	s, err := rt.NewSampler(q, rt.Sampling{})
	require.NoError(t, err)
	x := zeroed[float32](t, q, 1)
	require.NoError(t, errors.Join(sample(q.After(), x, row, s), q.Finish(t.Context()), row.Close(), s.Close(), x.Close()))
}

func sweepDevices(t *testing.T, lib *fakecl.Library) {
	all, err := rt.Devices()
	require.NoError(t, err)
	var warnings bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&warnings, nil)))
	lib.Sweep(t, func(r *fakecl.Run) {
		warnings.Reset()
		// With other devices to offer, the one that failed is only a warning.
		if found := fakecl.Value(rt.FindDevices())(r); len(found) < len(all) {
			r.Do(errors.New(warnings.String()))
		}
	})
}

func playContexts(t *testing.T, r *fakecl.Run, d *rt.Device) {
	c := fakecl.Value(rt.NewContext(d))(r)
	q := fakecl.Value(c.Open(d))(r)
	r.Do(c.Close()) // Its last user frees it.
	b := fakecl.Value(rt.NewBuffer[int32](q, 64))(r)
	r.Do(b.Write(q, count(0, 64)))
	require.Equal(t, count(0, 64), fakecl.Value(rt.Download(q, b))(r))
}

func sweepPrograms(t *testing.T, lib *fakecl.Library, q *rt.Queue) {
	run := func(r *fakecl.Run, p *rt.Program, want int32) {
		// A queue keeps the memory for its launches' checks, but not after a failure, so each run has its own.
		q := fakecl.Value(q.Context().Open(q.Device()))(r)
		out := fakecl.Value(rt.NewBuffer[int32](q, 1))(r)
		r.Do(p.Build(t.Context(), q))
		r.Do(p.Kernel("answer").Launch(q.Over(1), rt.BufferArg(out)))
		require.Equal(t, []int32{want}, fakecl.Value(rt.Download(q, out))(r))
		r.Do(q.Finish(context.Background()))
		// A log that cannot be fetched fails no build, and says so itself.
		if log := fakecl.Value(p.Info(q))(r).Log; strings.Contains(log, "no log") {
			r.Do(errors.New(log))
		}
	}
	download(t, q, zeroed[int32](t, q, 1)) // On a GPU, the first small read pins a block that stays.
	var binary []byte
	t.Run("source", func(t *testing.T) {
		lib.Sweep(t, func(r *fakecl.Run) {
			p := fakecl.Value(storing(r, "#define N 1\n", "N").With("-DUNUSED"))(r)
			r.Do(p.Build(t.Context(), q))
			binary = fakecl.Value(p.Binary(t.Context(), q))(r)
			run(r, p, 1)
		}, "clGetProgramBuildInfo") // The log that users get is not that of the text with checks.
	})
	t.Run("binary", func(t *testing.T) {
		f, err := binfile.Decode(binary)
		require.NoError(t, err)
		var optional []string
		if len(f.Parts) > 1 { // PTX takes the place of machine code that is refused.
			optional = []string{"clCreateProgramWithBinary", "clBuildProgram"}
		}
		lib.Sweep(t, func(r *fakecl.Run) { run(r, fakecl.Value(rt.LoadBinaries(binary))(r), 1) }, optional...)
	})
	t.Run("cache", func(t *testing.T) {
		t.Setenv("CLBINDGEN_CACHE", t.TempDir())
		// The cache's faults fail no launch. The first run fills it.
		filler := source.Embed(storingSpec("", "2"))
		require.NoError(t, errors.Join(filler.Build(t.Context(), q), filler.Close()))
		lib.Sweep(t, func(r *fakecl.Run) { run(r, storing(r, "", "2"), 2) }, "clCreateProgramWithBinary", "clBuildProgram")
	})
	t.Run("link", func(t *testing.T) {
		lib.Sweep(t, func(r *fakecl.Run) {
			object := fakecl.Value(rt.NewObject("three.cl", "#include \"n.h\"\nint three(void) { return N; }", map[string]string{"n.h": "#define N 3"}))(r)
			p := storing(r, "int three(void);\n", "three()")
			r.Do(p.Link(fakecl.Value(rt.NewLibrary("numbers", object))(r)))
			run(r, p, 3)
		}, "clGetProgramBuildInfo") // An object's log is not the program's.
	})
}
