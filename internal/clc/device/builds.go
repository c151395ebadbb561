package device

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/rewrite/instrument"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// kernel says what the builds change in one kernel.
type kernel struct {
	*instrument.Kernel
	// canBeChecked is false if it runs as it was written, in every build.
	canBeChecked bool
	// usual holds the objects that every build checks, and general those that any can.
	usual, general bounds.ObjectSet
	// restricted lists the parameters that get restrict in the builds for buffers that do not overlap.
	restricted []int
	// unrestricted lists those that lose the user's own restrict in every build.
	unrestricted []int
	// longLoops lists those that its unrolled build changes.
	longLoops []instrument.LongLoop
}

// Usual implements [reading.Source].
func (s *source) Usual() reading.Text {
	if s.facts.HasState {
		return s.General()
	}
	changes := instrument.Changes{
		DropsRestrict: s.input.DropsRestrict, Restricted: map[*instrument.Kernel][]int{}, Unrestricted: map[*instrument.Kernel][]int{},
	}
	for _, k := range s.kernels {
		changes.Targets = k.appendTarget(changes.Targets, k.usual)
		k.addRestrictTo(&changes)
	}
	return s.survey.Build(changes)
}

// General implements [reading.Source].
func (s *source) General() reading.Text {
	changes := instrument.Changes{DropsRestrict: true}
	for _, k := range s.kernels {
		changes.Targets = k.appendTarget(changes.Targets, k.general)
	}
	return s.survey.Build(changes)
}

// Kernel implements [reading.Source].
func (s *source) Kernel(b reading.KernelBuild) reading.Text {
	index := slices.IndexFunc(s.kernels, func(k kernel) bool { return k.Tree.Name == b.Name })
	if index < 0 || s.facts.HasState {
		return s.General()
	}
	k := s.kernels[index]
	objects := slices.Clone(k.usual)
	for i := range k.Objects {
		if b.Checked.Has(i) && k.general.Has(i) {
			objects.Add(i)
		}
	}
	changes := instrument.Changes{
		Targets: k.appendTarget(nil, objects), DropsRestrict: b.InPlace || s.input.DropsRestrict, Alone: k.Kernel, Values: b.Values,
		Restricted: map[*instrument.Kernel][]int{}, Unrestricted: map[*instrument.Kernel][]int{},
	}
	if len(changes.Targets) > 0 {
		changes.Targets[0].Group = b.Group
	} else if b.Unrolled {
		changes.Unrolled = k.longLoops
	}
	if !b.InPlace {
		k.addRestrictTo(&changes)
	}
	if s.input.WidensAlignedLoads && len(b.Values) > 0 {
		changes.Aligned = k.plainInputs(s.facts.Kernels[index].Objects)
	}
	return s.survey.Build(changes)
}

// addRestrictTo notes where k gains and loses restrict in a build for buffers that do not overlap.
func (k kernel) addRestrictTo(changes *instrument.Changes) {
	changes.Restricted[k.Kernel] = k.restricted
	if len(k.unrestricted) > 0 {
		changes.Unrestricted[k.Kernel] = k.unrestricted
	}
}

// plainInputs lists the buffers that a kernel with added restrict only reads, and that get none
// themselves. A compiler that is told of an input's alignment no longer loads it early.
func (k kernel) plainInputs(objects []reading.Object) (params []int) {
	for i, param := range k.Tree.Params {
		if isGlobalPointer(param) && len(k.restricted) > 0 && objects[i].Reads && !slices.Contains(k.restricted, i) {
			params = append(params, i)
		}
	}
	return params
}

// appendTarget adds k to the kernels with checks, unless it would have none.
func (k kernel) appendTarget(targets []instrument.Target, checked bounds.ObjectSet) []instrument.Target {
	if !k.canBeChecked || len(checked) == 0 && !k.AlwaysChecks {
		return targets
	}
	return append(targets, instrument.Target{Kernel: k.Kernel, Checked: checked})
}

// The bytes that count against a device's limit for the arguments of a kernel.
const (
	leastParameterLimit = 1024
	wordSize            = 8 // of a pointer, an image or a size
	// recordArgumentsSize and shapeSize allow for padding.
	recordArgumentsSize = 2 * wordSize
	shapeSize           = 3 * wordSize
)

// chooseChecks decides which objects of a kernel the builds check. Each checked parameter costs an
// argument. Past the device's limit for those, it adds a gap to the facts instead.
func (s *source) chooseChecks(surveyed *instrument.Kernel, facts *reading.Kernel) kernel {
	k := kernel{Kernel: surveyed, canBeChecked: surveyed.CanBeChecked}
	if !k.canBeChecked {
		return k
	}
	facts.AlwaysChecks = surveyed.AlwaysChecks
	params := surveyed.Tree.Params
	room := cmp.Or(s.input.MaxParameterSize, leastParameterLimit) - sizeOfArguments(params) - recordArgumentsSize
	for _, param := range params {
		if param.Type.Name == "sampler_t" { // The checks are told its mode.
			room -= wordSize
		}
	}
	k.canBeChecked = room >= 0
	var leftOut []string
	for _, isUsual := range []bool{true, false} { // What every launch needs comes first.
		for i, object := range facts.Objects {
			size, isMemory := addedSize(params, i)
			if !isMemory || isUsual != (object.Unprovable || surveyed.Searched.Has(i)) {
				continue
			}
			if size > room {
				leftOut = append(leftOut, object.Name)
				continue
			}
			room -= size
			k.general.Add(i)
			if isUsual {
				k.usual.Add(i)
			}
		}
	}
	if len(leftOut) > 0 || !k.canBeChecked && k.AlwaysChecks {
		file, line := s.position(surveyed.Tree.Body.From)
		reason := "its parameters leave the device no room for the arguments of its checks"
		if k.canBeChecked {
			reason = "its parameters leave the device no room for the size of " + strings.Join(leftOut, ", ")
		}
		facts.Gaps = append(facts.Gaps, reading.Gap{Place: reading.Place{File: file, Line: line}, Reason: reason})
	}
	return k
}

// addedSize returns the bytes that the check of an object adds to a kernel's arguments.
func addedSize(params []*syntax.Var, object int) (size int, isMemory bool) {
	if object >= len(params) {
		return 0, true
	}
	if params[object].Type.Kind == syntax.Image {
		return shapeSize, true
	}
	return wordSize, params[object].Type.Kind == syntax.Pointer
}

// sizeOfArguments returns the most bytes that some parameters can take, with their padding.
func sizeOfArguments(params []*syntax.Var) (total int) {
	for _, param := range params {
		size := cmp.Or(param.Type.Size, wordSize)
		alignment := min(size&-size, 128)
		total = (total+alignment-1)/alignment*alignment + size
	}
	return (total + wordSize - 1) / wordSize * wordSize
}
