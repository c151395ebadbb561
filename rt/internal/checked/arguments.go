package checked

import (
	"encoding/binary"
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/rewrite/instrumented"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
)

// setExtraArguments sets the arguments that an instrumented kernel takes after its own.
func setExtraArguments(bound *command.Kernel, k *kernel, status cl.Mem, record int) error {
	index := len(bound.Spec.Params)
	set := func(size int, word uint64) {
		bound.Launcher.SetWord(index, size, word)
		index++
	}
	set(8, uint64(status))
	set(4, uint64(record))
	for i := range bound.Spec.Params {
		switch object := &k.Objects[i]; {
		case object.IsMemory:
			set(8, uint64(bound.Numbers.Size(i)))
		case object.IsImage:
			format, err := cl.Value[cl.Format](bound.Memory[i].Extent().Handle.Image(), cl.ImageFormat)
			if err != nil {
				return err
			}
			shape := slices.Clone(bound.Numbers.Image(i))
			bound.Launcher.SetBytes(index, binary.LittleEndian.AppendUint32(shape, channelClass(format)))
			index++
		}
	}
	return nil
}

func channelClass(format cl.Format) uint32 {
	// OpenCL numbers the types of 8, 16 and 32 bits in a row, from these.
	const signedInt8, unsignedInt8 = 0x10D7, 0x10DA
	switch format.Type {
	case signedInt8, signedInt8 + 1, signedInt8 + 2:
		return instrumented.SignedChannels
	case unsignedInt8, unsignedInt8 + 1, unsignedInt8 + 2:
		return instrumented.UnsignedChannels
	}
	return instrumented.FloatChannels
}
