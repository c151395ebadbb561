package mistakes

// The files that a mistake can be planted in.
const (
	host     = "program.go"
	kernels  = "kernels.cl"
	bindings = "clbindgen_types.go"
)

// mistake is one change to the correct program.
type mistake struct {
	name string
	// The text old, which file has once, becomes new. Bindings are generated again after a
	// change to the kernels, unless stale is set.
	file, old, new string
	stale          bool
	// caught gives each stage that must catch it, and a pattern for what that prints.
	caught catches
}

type catches map[stage]string

var table = []mistake{
	// The Go compiler.
	{
		name: "wrong element type", file: host,
		old: "b := get(rt.Upload(q, ones(n)))", new: "b := get(rt.Upload(q, make([]float64, n)))",
		caught: catches{compiler: `program.go:\d+:\d+: cannot use b .*Buffer\[float64\]`},
	},
	{
		name: "missing argument", file: host,
		old: "Add(q, a, b, n)", new: "Add(q, a, b)",
		caught: catches{compiler: `not enough arguments in call to Add`},
	},
	{
		name: "no work size", file: host,
		old: "Ramp(q.Over2D(w, h),", new: "Ramp(q,",
		caught: catches{compiler: `cannot use q .* as rt.Launch value in argument to Ramp`},
	},
	{
		name: "a field added in Go", file: bindings,
		old: "type Levels struct {", new: "type Levels struct {\n\tGamma float32",
		caught: catches{compiler: `clbindgen_types.go:\d+:\d+: `},
	},

	// clbindgen-vet.
	{
		name: "source and destination swapped", file: host,
		old: "Blur(q, src, dst,", new: "Blur(q, dst, src,",
		caught: catches{vet: `Blur gets dst for src and src for dst`},
	},
	{
		name: "width and height swapped", file: host,
		old: "int32(w), int32(h)", new: "int32(h), int32(w)",
		caught: catches{vet: `Blur gets h for width and w for height`},
	},
	{
		name: "Over2D(h, w)", file: host,
		old: "Over2D(w, h)", new: "Over2D(h, w)",
		caught: catches{vet: `Over2D gets h for w and w for h`},
	},
	{
		name: "a dropped error", file: host,
		old: "must(Add(q, a, b, n))", new: "Add(q, a, b, n)",
		caught: catches{vet: `error.* Add`},
	},
	{
		name: "a field left out of an Args literal", file: host,
		old: "Limit: 10, ", new: "",
		caught: catches{vet: `AdjustArgs leaves out Limit`},
	},
	{
		name: "a 1-D size for a 2-D kernel", file: host,
		old: "Over2D(w, h)", new: "Over(w * h)",
		caught: catches{vet: `Ramp is 2-D, but gets Over`, checked: `kernel ramp: .*dimension`},
	},

	// clbindgen check.
	{
		name: "stale bindings", file: kernels, stale: true,
		old: "a[i] += b[i]", new: "a[i] -= b[i]",
		caught: catches{check: `\+ +if \(i < n\) a\[i\] -= b\[i\];`},
	},

	// Errors that name the cause.
	{
		name: "use after Close", file: host,
		old: "must(Add(q, a, b, n))", new: "must(b.Close())\nmust(Add(q, a, b, n))",
		caught: catches{plain: `kernel add: parameter b: buffer is closed`},
	},
	{
		name: "a short buffer under require", file: host,
		old: "N: n}", new: "N: n + 1}",
		caught: catches{plain: `kernel adjust: requires len\(x\) >= n`},
	},
	{
		name: "a size that is no multiple of its group", file: host,
		old: "q.Over(n).Group(group)", new: "q.Over(n - 1).Group(group)",
		caught: catches{plain: `kernel group_sums: .*255.* multiple .*4`},
	},
	{
		name: "a read-only buffer as output", file: host,
		old: "a := get(rt.NewBuffer[float32](q, n))", new: "a := get(rt.NewBuffer[float32](q, n, rt.ReadOnly()))",
		caught: catches{plain: `kernel add: parameter a: .*read-only`},
	},
	{
		name: "the wrong Go element for an image", file: host,
		old: "[]int32{3, 4}", new: "[]float32{3, 4}",
		caught: catches{plain: `float32.*int32|int32.*float32`},
	},
	{
		name: "a typo in the kernel", file: kernels,
		old: "by.gain", new: "by.gian",
		caught: catches{plain: `kernels.cl:12:\d+: .*gian`},
	},

	// The check of bounds before a launch.
	{
		name: "n given in bytes", file: host,
		old: "Add(q, a, b, n)", new: "Add(q, a, b, int32(a.Size()))",
		caught: catches{plain: `kernel add: kernels.cl:3: work-item 1023 would write a\[1023\], but a has 256 elements`},
	},
	{
		name: "n far too large", file: host,
		old: "Add(q, a, b, n)", new: "Add(q, a, b, 1<<30)",
		caught: catches{plain: `kernel add: kernels.cl:3: work-item 1073741823 would write a\[1073741823\], but a has 256 elements`},
	},
	{
		name: "an empty buffer, with n > 0", file: host,
		old: "a := get(rt.NewBuffer[float32](q, n))", new: "a := get(rt.NewBuffer[float32](q, 0))",
		caught: catches{plain: `kernel add: kernels.cl:3: work-item 255 would write a\[255\], but a has 0 elements`},
	},
	{
		name: "a buffer four elements short", file: host,
		old: "b := get(rt.Upload(q, ones(n)))", new: "b := get(rt.Upload(q, ones(n-4)))",
		caught: catches{plain: `kernel add: kernels.cl:3: work-item 255 would read b\[255\], but b has 252 elements`},
	},
	{
		name: "local memory smaller than the group", file: host,
		old: "rt.Local[float32](group)", new: "rt.Local[float32](group/2)",
		caught: catches{plain: `kernel group_sums: kernels.cl:27: work-item \d+ would write partial\[3\], but partial has 2 elements`},
	},
	{
		name: "an index off by one", file: kernels,
		old: "a[i] += b[i]", new: "a[i] += b[i + 1]",
		caught: catches{plain: `kernel add: kernels.cl:3: work-item 255 would read b\[256\], but b has 256 elements`},
	},
	{
		name: "overlapping sub-buffers, one of them written", file: host,
		old: "whole.Sub(n, n)", new: "whole.Sub(n/2, n)",
		caught: catches{plain: `kernel add: kernels.cl:3: work-item \d+ would read b\[\d+\], which work-item \d+ writes as a\[\d+\]`},
	},
	{
		name: "one buffer as input and output of a stencil", file: host,
		old: "Blur(q, src, dst,", new: "Blur(q, src, src,",
		caught: catches{plain: `kernel blur: kernels.cl:22: work-item .* would read src\[\d+\], which work-item .* writes as dst`},
	},
	{
		name: "read_imagef on an integer image", file: kernels,
		old: "read_imagei", new: "read_imagef",
		caught: catches{plain: `kernel first_row: .*read_imagef`},
	},
	{
		name: "the number of groups given as the size of a guarded kernel", file: host,
		old: "Add(q, a, b, n)", new: "Add(q.Over(n/4).Group(4), a, b, n)",
		caught: catches{plain: `kernel add: work size 64 .*256`},
	},

	// The checks on the device.
	{
		name: "an index from memory that is too large", file: kernels,
		old: "a[i] += b[i]", new: "a[i] += b[(int)b[i] * n]",
		caught: catches{plain: `kernel add: kernels.cl:3: work-item \d+ tried to read b\[256\], but b has 256 elements`},
	},

	// rttest on Oclgrind.
	{
		name: "a missing barrier", file: kernels,
		old: "barrier(CLK_LOCAL_MEM_FENCE);", new: "",
		caught: catches{oclgrind: `kernel group_sums: kernels.cl:(27|30): read-write data race at local memory`},
	},
	{
		name: "uninitialised local memory", file: kernels,
		old: "partial[i] = x[", new: "partial[i] += x[",
		caught: catches{oclgrind: `kernel group_sums: kernels.cl:32: uninitialized value written to global memory`},
	},
	{
		name: "an Uninitialized buffer is read", file: host,
		old: "a := get(rt.NewBuffer[float32](q, n))", new: "a := get(rt.NewBuffer[float32](q, n, rt.Uninitialized()))",
		caught: catches{oclgrind: `kernel add: kernels.cl:3: uninitialized value written to global memory`},
	},
}
