//go:build !cgo && !windows && !noasm

#include "textflag.h"
#include "go_asm.h"

GLOBL ·launchAddress(SB), NOPTR|RODATA, $8
DATA ·launchAddress(SB)/8, $launch<>(SB)

// int32_t launch(launchRecord *), by the System V convention. It runs on a C
// stack. BX holds the record, and the frame holds the enqueue's last three
// arguments and the caller's BX; its size aligns the stack for calls.
TEXT launch<>(SB), NOSPLIT|NOFRAME, $0
	ADJSP $40
	MOVQ  BX, 24(SP)
	MOVQ  DI, BX
	MOVQ  $0, launchRecord_failed(BX)

next:
	MOVQ  launchRecord_failed(BX), AX
	CMPQ  AX, launchRecord_argCount(BX)
	JAE   enqueue
	IMULQ $pendingArg__size, AX
	ADDQ  launchRecord_args(BX), AX
	MOVQ  launchRecord_kernel(BX), DI
	MOVQ  pendingArg_index(AX), SI
	MOVQ  pendingArg_size(AX), DX
	MOVQ  pendingArg_value(AX), CX
	MOVQ  launchRecord_setArg(BX), AX
	CALL  AX
	TESTL AX, AX
	JNE   done
	INCQ  launchRecord_failed(BX)
	JMP   next

enqueue:
	MOVQ launchRecord_queue(BX), DI
	MOVQ launchRecord_kernel(BX), SI
	MOVQ launchRecord_dims(BX), DX
	MOVQ launchRecord_offset(BX), CX
	MOVQ launchRecord_global(BX), R8
	MOVQ launchRecord_local(BX), R9
	MOVQ launchRecord_waitCount(BX), AX
	MOVQ AX, 0(SP)
	MOVQ launchRecord_waits(BX), AX
	MOVQ AX, 8(SP)
	MOVQ launchRecord_done(BX), AX
	MOVQ AX, 16(SP)
	MOVQ launchRecord_enqueue(BX), AX
	CALL AX

done:
	MOVQ  24(SP), BX
	ADJSP $-40
	RET
