//go:build !windows

package cl

import (
	"sync"
	"syscall"
	"unsafe"

	"github.com/ebitengine/purego"
)

var signals struct {
	sync.Mutex
	calls int // those under way; the first saves the handlers for all
	saved [32]sigaction
}

var sigactionAddress = sync.OnceValue(func() uintptr {
	address, _ := purego.Dlsym(purego.RTLD_DEFAULT, "sigaction")
	return address
})

func swapAction(signal syscall.Signal, action *sigaction) (old sigaction) {
	if address := sigactionAddress(); address != 0 {
		purego.SyscallN(address, uintptr(signal), uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(&old)))
	}
	return old
}

// keepSignals brackets a call that may start a compiler. LLVM, inside PoCL,
// replaces most signal handlers, which breaks os/signal and recovered panics.
func keepSignals() (restore func()) {
	signals.Lock()
	defer signals.Unlock()
	if signals.calls++; signals.calls == 1 {
		for s := 1; s < len(signals.saved); s++ {
			signals.saved[s] = swapAction(syscall.Signal(s), nil)
		}
	}
	return restoreSignals
}

func restoreSignals() {
	const ignore = 1 // SIG_IGN; SIG_DFL is 0
	signals.Lock()
	defer signals.Unlock()
	signals.calls--
	goHandler := signals.saved[syscall.SIGSEGV].handler
	for s := syscall.Signal(1); int(s) < len(signals.saved); s++ {
		now := swapAction(s, nil)
		switch {
		case now.handler == signals.saved[s].handler, now.handler == goHandler, now.handler <= ignore:
			// Unchanged, or changed meanwhile through os/signal.
		case s == syscall.SIGFPE:
			// PoCL needs its handler to survive a kernel that divides by zero.
			// Go checks its own divisions, and only asks for the signal stack.
			now.flags |= saOnStack
			swapAction(s, &now)
		default:
			swapAction(s, &signals.saved[s])
		}
	}
}
