package device

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

// A toucher is the binding of a random type's kernel. For each number in the
// view it copies that of records[1] and then of value to seen, and replaces
// both with the one in next. Then it stores value in records[2].
type toucher[T any] func(q rt.Target, records *rt.Buffer[T], value T, view int32, seen, next *rt.Buffer[uint64]) error

// layoutQueue is shared, so that the program of all the random types is built once.
var layoutQueue = sync.OnceValues(func() (*rt.Queue, error) { return rt.Open() })

// checkLayout goes through views, which are lists of paths such as "F1.2.X" to
// numbers that share no bytes. The types are random, hence reflection.
func checkLayout[T any](t *testing.T, touch toucher[T], views ...[]string) {
	q, err := layoutQueue()
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	fill := func(paths []string) (record T, bits []uint64) {
		for _, path := range paths {
			visit(reflect.ValueOf(&record).Elem(), strings.Split(path, "."), func(v reflect.Value) {
				setRandom(v, random)
			})
		}
		return record, numbers(record, paths)
	}
	for view, paths := range views {
		first, firstBits := fill(paths)
		second, secondBits := fill(paths)
		value, valueBits := fill(paths)
		_, nextBits := fill(paths)
		records, seen := upload(t, q, first, second, *new(T)), upload(t, q, make([]uint64, 2*len(paths))...)
		require.NoError(t, touch(q, records, value, int32(view), seen, upload(t, q, nextBits...)))

		read, written := download(t, q, seen), download(t, q, records)
		require.Equal(t, secondBits, read[:len(paths)], "read from a buffer: %q", paths)
		require.Equal(t, valueBits, read[len(paths):], "read by value: %q", paths)
		require.Equal(t, firstBits, numbers(written[0], paths), "the element before: %q", paths)
		require.Equal(t, nextBits, numbers(written[1], paths), "changed in a buffer: %q", paths)
		require.Equal(t, nextBits, numbers(written[2], paths), "changed by value: %q", paths)
	}
}

// visit calls f with the number at path, by way of a getter and setter where there is no field.
func visit(v reflect.Value, path []string, f func(reflect.Value)) {
	if len(path) == 0 {
		f(v)
	} else if i, err := strconv.Atoi(path[0]); err == nil {
		visit(v.Index(i), path[1:], f)
	} else if field := v.FieldByName(path[0]); field.IsValid() {
		visit(field, path[1:], f)
	} else {
		got := v.MethodByName(path[0]).Call(nil)[0]
		member := reflect.New(got.Type()).Elem()
		member.Set(got)
		visit(member, path[1:], f)
		v.Addr().MethodByName("Set" + path[0]).Call([]reflect.Value{member})
	}
}

func setRandom(v reflect.Value, random *rand.Rand) {
	switch {
	case v.CanInt():
		v.SetInt(int64(random.Uint64()))
	case v.CanUint():
		v.SetUint(random.Uint64())
	default:
		v.SetFloat(random.NormFloat64())
	}
}

// numbers returns the numbers at paths as the kernels widen them.
func numbers[T any](record T, paths []string) []uint64 {
	bits := make([]uint64, len(paths))
	for i, path := range paths {
		visit(reflect.ValueOf(&record).Elem(), strings.Split(path, "."), func(v reflect.Value) {
			switch {
			case v.CanInt():
				bits[i] = uint64(v.Int())
			case v.CanUint():
				bits[i] = v.Uint()
			case v.Kind() == reflect.Float32:
				bits[i] = uint64(math.Float32bits(float32(v.Float())))
			default:
				bits[i] = math.Float64bits(v.Float())
			}
		})
	}
	return bits
}
