//go:build cgo

package cl

/*
#include <stddef.h>
#include <stdint.h>

typedef struct { size_t index, size; const void *value; uintptr_t word; } clbindgen_arg;

typedef struct {
	int32_t (*set_arg)(void *, uint32_t, size_t, const void *);
	int32_t (*enqueue)(void *, void *, uint32_t, const size_t *, const size_t *,
		const size_t *, uint32_t, void *const *, void **);
	void *queue, *kernel;
	const clbindgen_arg *args;
	size_t arg_count, dims;
	const size_t *offset, *global, *local;
	size_t wait_count;
	void *const *waits;
	void **done;
	size_t failed;
	int64_t status;
} clbindgen_record;

static void clbindgen_launch(uintptr_t address) {
	clbindgen_record *r = (clbindgen_record *)address;
	for (r->failed = 0; r->failed < r->arg_count; r->failed++) {
		const clbindgen_arg *a = &r->args[r->failed];
		r->status = r->set_arg(r->kernel, (uint32_t)a->index, a->size, a->value);
		if (r->status != 0) return;
	}
	r->status = r->enqueue(r->queue, r->kernel, (uint32_t)r->dims, r->offset, r->global,
		r->local, (uint32_t)r->wait_count, r->waits, r->done);
}
*/
import "C"

import "unsafe"

// call makes the recorded calls from C. The record travels as an integer
// because cgo's pointer check would scan, and refuse, the Launcher around it. The
// status comes back in the record, because a result costs cgo two more calls.
func (l *Launcher) call() int32 {
	C.clbindgen_launch(C.uintptr_t(uintptr(unsafe.Pointer(&l.record))))
	return int32(l.record.status)
}

// Each line fails to compile unless Go and C agree on an offset or a size. C's
// record ends before the field event, which it reaches only through done.
var _ = [...]struct{}{
	[1]struct{}{}[unsafe.Offsetof(launchRecord{}.setArg)-unsafe.Offsetof(C.clbindgen_record{}.set_arg)],
	[1]struct{}{}[unsafe.Offsetof(launchRecord{}.enqueue)-unsafe.Offsetof(C.clbindgen_record{}.enqueue)],
	[1]struct{}{}[unsafe.Offsetof(launchRecord{}.queue)-unsafe.Offsetof(C.clbindgen_record{}.queue)],
	[1]struct{}{}[unsafe.Offsetof(launchRecord{}.kernel)-unsafe.Offsetof(C.clbindgen_record{}.kernel)],
	[1]struct{}{}[unsafe.Offsetof(launchRecord{}.args)-unsafe.Offsetof(C.clbindgen_record{}.args)],
	[1]struct{}{}[unsafe.Offsetof(launchRecord{}.argCount)-unsafe.Offsetof(C.clbindgen_record{}.arg_count)],
	[1]struct{}{}[unsafe.Offsetof(launchRecord{}.dims)-unsafe.Offsetof(C.clbindgen_record{}.dims)],
	[1]struct{}{}[unsafe.Offsetof(launchRecord{}.offset)-unsafe.Offsetof(C.clbindgen_record{}.offset)],
	[1]struct{}{}[unsafe.Offsetof(launchRecord{}.global)-unsafe.Offsetof(C.clbindgen_record{}.global)],
	[1]struct{}{}[unsafe.Offsetof(launchRecord{}.local)-unsafe.Offsetof(C.clbindgen_record{}.local)],
	[1]struct{}{}[unsafe.Offsetof(launchRecord{}.waitCount)-unsafe.Offsetof(C.clbindgen_record{}.wait_count)],
	[1]struct{}{}[unsafe.Offsetof(launchRecord{}.waits)-unsafe.Offsetof(C.clbindgen_record{}.waits)],
	[1]struct{}{}[unsafe.Offsetof(launchRecord{}.done)-unsafe.Offsetof(C.clbindgen_record{}.done)],
	[1]struct{}{}[unsafe.Offsetof(launchRecord{}.failed)-unsafe.Offsetof(C.clbindgen_record{}.failed)],
	[1]struct{}{}[unsafe.Offsetof(launchRecord{}.status)-unsafe.Offsetof(C.clbindgen_record{}.status)],
	[1]struct{}{}[unsafe.Offsetof(launchRecord{}.event)-C.sizeof_clbindgen_record],

	[1]struct{}{}[unsafe.Offsetof(pendingArg{}.index)-unsafe.Offsetof(C.clbindgen_arg{}.index)],
	[1]struct{}{}[unsafe.Offsetof(pendingArg{}.size)-unsafe.Offsetof(C.clbindgen_arg{}.size)],
	[1]struct{}{}[unsafe.Offsetof(pendingArg{}.value)-unsafe.Offsetof(C.clbindgen_arg{}.value)],
	[1]struct{}{}[unsafe.Offsetof(pendingArg{}.word)-unsafe.Offsetof(C.clbindgen_arg{}.word)],
	[1]struct{}{}[unsafe.Sizeof(pendingArg{})-C.sizeof_clbindgen_arg],
}
