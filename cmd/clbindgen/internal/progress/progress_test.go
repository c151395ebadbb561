package progress

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestProgress(t *testing.T) {
	for seconds, want := range []string{"", "\r  1s buil\r         \r", "\r  1s buil\r  2s buil\r         \r"} {
		ticks, done := make(chan time.Time), make(chan struct{})
		go func() {
			for range seconds {
				ticks <- time.Time{}
			}
			close(done)
		}()
		var out strings.Builder
		show(&out, 10, "building", ticks, done)
		require.Equal(t, want, out.String())
	}
}
