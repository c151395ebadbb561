package rt_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clbindgen/clbindgen/rt"
)

func TestVectorsConvertToAndFromArrays(t *testing.T) {
	type position [3]float32 // as geometry packages define theirs

	assert.Equal(t, rt.Vec2[int8]{X: 1, Y: 2}, rt.Vec2Of([2]int8{1, 2}))
	assert.Equal(t, rt.Vec3[float32]{X: 1, Y: 2, Z: 3}, rt.Vec3Of(position{1, 2, 3}))
	assert.Equal(t, rt.Vec4[uint64]{X: 1, Y: 2, Z: 3, W: 4}, rt.Vec4Of([4]uint64{1, 2, 3, 4}))

	assert.Equal(t, [2]int8{1, 2}, rt.Vec2[int8]{X: 1, Y: 2}.Array())
	assert.Equal(t, position{1, 2, 3}, position(rt.Vec3[float32]{X: 1, Y: 2, Z: 3}.Array()))
	assert.Equal(t, [4]uint64{1, 2, 3, 4}, rt.Vec4[uint64]{X: 1, Y: 2, Z: 3, W: 4}.Array())
}
