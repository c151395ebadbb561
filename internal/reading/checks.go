package reading

import (
	"strings"
	"unsafe"

	"github.com/clbindgen/clbindgen/internal/bounds"
)

// Checks describes the checks in one build.
//
// A kernel with checks takes these arguments after its own: a buffer of records, the uint
// number of its [Record] there, and then one for each parameter that it checks or that is a
// sampler. For a pointer that is the ulong size in bytes, and for a sampler its [SamplerMode] as
// a ulong. For an image it is an int4 of the size and the class of the channels. The device could
// tell those, but some drivers mix up the formats of a kernel's images, or abort when asked for
// some sizes.
type Checks struct {
	// Kernels has an entry for each kernel with checks: the objects that it checks, which may
	// be none. Any other kernel takes only its own arguments.
	Kernels map[string]bounds.ObjectSet `json:"kernels,omitempty"`
	// Suffix follows the name of each of those kernels in the build. A linked program has one, as
	// its objects may call a kernel by the user's name, with only the user's arguments.
	Suffix string `json:"suffix,omitempty"`
	Sites  []Site `json:"sites,omitempty"`
	// Variables lists those that a [Record] can name. Kernels share them, as they share functions.
	Variables []Object `json:"variables,omitempty"`
}

// A buffer of records starts with spare memory, where bad accesses may go: SpareSize zeros for
// reads, and then as many bytes for writes. That is the size of the largest vector. FirstRecord is the
// number of the first record after them.
const (
	SpareSize   = 128
	FirstRecord = (2*SpareSize-1)/int(unsafe.Sizeof(Record{})) + 1
)

// FirstVariable is the number in a [Record] for the first of Checks.Variables.
const FirstVariable = 1 << 20

// Site is one check in the source.
type Site struct {
	Kind SiteKind `json:"kind,omitempty"`
	Place
	Write bool `json:"write,omitempty"`
	// Operand is the pointer, vector or image, as the source spells it.
	Operand string `json:"operand"`
	// Function is the built-in function, if the check is of a call.
	Function string `json:"function,omitempty"`
	// Dimension is that of a Coordinate.
	Dimension int `json:"dimension,omitempty"`
	// Lanes is the length of the vector of a Lane.
	Lanes int `json:"lanes,omitempty"`
	// Multiple is what the address of an Alignment must be a multiple of.
	Multiple int `json:"multiple,omitempty"`
	// Stride, unless it is 0, says that the check is of a 32-bit index, which may be Unsigned,
	// into elements of so many bytes.
	Stride   int  `json:"stride,omitempty"`
	Unsigned bool `json:"unsigned,omitempty"`
}

// SamplerMode is what the checks must know of a sampler.
type SamplerMode uint8

// The bits of a SamplerMode.
const (
	SamplerUnbounded  SamplerMode = 1 << iota // CLK_ADDRESS_NONE, so a coordinate must be inside the image
	SamplerNormalized                         // CLK_NORMALIZED_COORDS_TRUE
	SamplerLinear                             // CLK_FILTER_LINEAR
)

// SiteKind says what a check compares, and so what a [Fault] means.
type SiteKind uint8

// The kinds of check.
const (
	Memory     SiteKind = iota // Offset and Size are bytes of Object
	Lane                       // Offset is the subscript of a vector, and Size its lanes
	Coordinate                 // Offset is a coordinate in an image, and Size the image's
	Format                     // Offset is the class of an image's channels
	Alignment                  // as Memory, but the address is inside Object, and is not aligned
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

// Record is what a launch leaves in the buffer of records: its first fault, or zeros. The
// OpenCL C of the checks mirrors it.
type Record struct {
	// Site is 0 if nothing was wrong, and otherwise 1 more than an index into Checks.Sites.
	Site int32
	// Object is the index of a parameter, or FirstVariable plus one into Checks.Variables. It is
	// negative if the pointer came from no object.
	Object int32
	// Offset and Size are those of the [Fault], but Size is set only for a parameter, and Offset
	// counts elements if the site has a Stride. For a Coordinate, Offset is four times that plus
	// the dimension. A device may lose the high bits of an offset, but keeps at least 32.
	Offset, Size int64
	WorkItem     [3]int64
}
