package rt

import "github.com/clbindgen/clbindgen/rt/internal/worksize"

// Groups runs so many work-groups, in up to three dimensions. Their size must come from
// [Launch.Group], or from the kernel's reqd_work_group_size or //clbindgen:group. The launch
// is then like one [Command.Over] the product.
func (c Command) Groups(x int, yz ...int) Launch {
	return Launch{command: c, work: worksize.Request{Size: worksize.NewExtent(x, yz, 1), CountsGroups: true}}
}

// Groups is [Command.Groups].
func (q *Queue) Groups(x int, yz ...int) Launch { return q.command().Groups(x, yz...) }
