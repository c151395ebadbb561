// Package progress tells the user at a terminal what is taking long.
package progress

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"
)

// Start shows a label and the seconds that have passed, until stop is called. It
// prints only if w is a terminal, and leaves nothing there.
func Start(w io.Writer, format string, args ...any) (stop func()) {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return func() {}
	}
	width, _, err := term.GetSize(int(f.Fd()))
	if err != nil || width < 2 {
		width = 80
	}
	ticker := time.NewTicker(time.Second)
	done, cleared := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(cleared)
		show(f, width, fmt.Sprintf(format, args...), ticker.C, done)
	}()
	return func() {
		ticker.Stop()
		close(done)
		<-cleared
	}
}

// show rewrites one line at each tick, which stands for a second. The
// line is cut to width, since a carriage return cannot undo one that wrapped.
func show(w io.Writer, width int, label string, ticks <-chan time.Time, done <-chan struct{}) {
	shown := 0
	for seconds := 1; ; seconds++ {
		select {
		case <-ticks:
			line := []rune(fmt.Sprintf("%3ds %s", seconds, label))
			shown = min(len(line), width-1)
			fmt.Fprintf(w, "\r%s", string(line[:shown]))
		case <-done:
			if shown > 0 {
				fmt.Fprintf(w, "\r%*s\r", shown, "")
			}
			return
		}
	}
}
