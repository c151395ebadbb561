//go:build cgo

package cl

/*
#include <stddef.h>
#include <stdint.h>

typedef struct { size_t index, size; const void *value; uint64_t word; } clbindgen_arg;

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
} clbindgen_record;

static int32_t clbindgen_launch(uintptr_t address) {
	clbindgen_record *r = (clbindgen_record *)address;
	for (r->failed = 0; r->failed < r->arg_count; r->failed++) {
		const clbindgen_arg *a = &r->args[r->failed];
		int32_t code = r->set_arg(r->kernel, (uint32_t)a->index, a->size, a->value);
		if (code != 0) return code;
	}
	return r->enqueue(r->queue, r->kernel, (uint32_t)r->dims, r->offset, r->global,
		r->local, (uint32_t)r->wait_count, r->waits, r->done);
}
*/
import "C"

import "unsafe"

// call makes the recorded calls from C. The record travels as an integer
// because cgo's pointer check would scan, and refuse, the Launcher around it.
func (l *Launcher) call() int32 {
	return int32(C.clbindgen_launch(C.uintptr_t(uintptr(unsafe.Pointer(&l.record)))))
}
