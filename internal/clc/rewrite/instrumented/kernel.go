// Package instrumented describes a kernel whose accesses are checked on the device. Package
// instrument makes one from source, and the runtime's checked mode builds and launches it.
//
// Beside each pointer the kernel keeps a span: the address and size of the object that
// the pointer came from. Each access is compared with that span. A bad one is left out,
// and the first of a launch is written to a status buffer.
package instrumented

import (
	_ "embed" // for the prelude
	"fmt"
	"strings"

	"github.com/clbindgen/clbindgen/internal/bounds"
)

// Input is a program as one device is given it.
type Input struct {
	// Text has all includes inlined, and its options' macros at the top.
	Text string
	// Flags lists the other options.
	Flags []string
	// AskDevice returns the macros that the device defines, among some names. Each name in
	// the result has its replacement text, if the question maps it to true.
	AskDevice func(wantsText map[string]bool) (map[string]string, error)
}

// Program instruments its kernels one at a time. It is not safe for concurrent use.
type Program interface {
	Kernel(name string) (*Kernel, error)
}

// Kernel is one kernel, and the functions that it calls, with checks. It takes these
// arguments after its own: the status buffer, the uint number of its [Record] there, and then
// one for each pointer or image. For a pointer it is the ulong size in bytes. For an image it
// is an int4 of the size and the class of the channels. The device could tell those, but some
// drivers mix up the formats of a kernel's images, or abort when asked for some sizes.
//
// Lines count from the top of Input.Text.
type Kernel struct {
	// Text is the program without the prelude. Everything stays on its line.
	Text string
	// Objects starts with an entry for each parameter, pointer or not.
	Objects []Object
	Sites   []Site
	// Gaps lists what could not be checked.
	Gaps []Gap

	// Accesses, unless it is nil, has an index into Objects as the Param of each access.
	Accesses *bounds.Kernel
	// AlwaysChecks reports checks that are needed even if every object is proved.
	AlwaysChecks bool
	// Dims is the number of dimensions that the kernel is written for.
	Dims int
}

// Object is a buffer or a variable.
type Object struct {
	Name string
	// IsMemory is false for a parameter that is no pointer.
	IsMemory, IsImage bool
	// Size is in bytes. It is 0 for a parameter, and if it is not known.
	Size int
	// ElementSize is that of the elements, through all dimensions, or 0 if it has none.
	ElementSize int
	// IsComplete reports that Kernel.Accesses holds all accesses to it.
	IsComplete bool
}

// Site is one check in the source.
type Site struct {
	Kind  SiteKind
	Line  int
	Write bool
	// Operand is the pointer, vector or image, as the source spells it.
	Operand string
	// Function is the built-in function, if the check is of a call.
	Function string
	// Dimension is that of a Coordinate.
	Dimension int
}

// SiteKind says what a check compares, and so what a [Record] means.
type SiteKind uint8

// The kinds of check.
const (
	Memory     SiteKind = iota // Offset and Size are bytes of Object
	Lane                       // Offset is the subscript of a vector, and Size its lanes
	Coordinate                 // Offset is a coordinate in an image, and Size the image's
	Format                     // Offset is the class of an image's channels
)

// The classes of an image's channels.
const (
	FloatChannels = iota
	SignedChannels
	UnsignedChannels
)

// channelClasses holds the endings of the functions that suit each class.
var channelClasses = [...]string{FloatChannels: "f", SignedChannels: "i", UnsignedChannels: "ui"}

// ChannelClass returns the class that suits a function such as read_imageui.
func ChannelClass(function string) int {
	_, ending, _ := strings.Cut(function, "_image")
	for class, e := range channelClasses {
		if e == ending {
			return class
		}
	}
	return FloatChannels // as for read_imageh
}

// FunctionFor returns the function that does what another does, for a class of channel.
func FunctionFor(function string, class int) string {
	verb, _, _ := strings.Cut(function, "_image")
	return verb + "_image" + channelClasses[class]
}

// Gap is a place whose accesses are not checked. As an error, it keeps a whole kernel or
// program from being checked.
type Gap struct {
	Line   int
	Reason string
}

func (g *Gap) Error() string { return g.Reason }

// Record is what a launch leaves in the status buffer. The prelude mirrors it.
type Record struct {
	// Site is 0 if nothing was wrong, and otherwise 1 more than an index into Sites.
	Site int32
	// Object is an index into Objects, or negative if the pointer came from none.
	Object       int32
	Offset, Size int64
	WorkItem     [3]int64
}

//go:embed prelude.cl
var prelude string

// Source returns the program in which the accesses to some of k.Objects are checked. The
// others must be proved to stay inside. The device's compiler removes their checks.
func (k *Kernel) Source(isChecked []bool) string {
	var b strings.Builder
	b.WriteString("enum {")
	for i := range k.Objects {
		value := fmt.Sprint(i)
		if !isChecked[i] {
			value = "-1"
		}
		fmt.Fprintf(&b, " clbindgen_object_%d = %s,", i, value)
	}
	b.WriteString(" clbindgen_proved = -1 }; ")
	// All of this goes on the first line, so that no line of the program moves.
	for line := range strings.Lines(prelude) {
		code, _, _ := strings.Cut(line, "//")
		b.WriteString(strings.TrimSpace(code) + " ")
	}
	return b.String() + k.Text
}
