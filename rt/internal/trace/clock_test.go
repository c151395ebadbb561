package trace

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestClockFollowsADeviceThatDrifts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const slack = 20 * time.Microsecond // at most, between the host's times and the device's
	began := time.Now()
	for _, uptime := range []time.Duration{time.Second, time.Duration(began.UnixNano())} {
		for _, speed := range []float64{1, 1.0001, 0.9999} {
			var c clock
			onDevice := func(host time.Duration) time.Duration { return uptime + time.Duration(float64(host)*speed) }
			for queued := slack; queued < time.Minute; queued += 10 * time.Millisecond {
				start := queued + time.Millisecond
				end := start + time.Millisecond
				before, after := queued-time.Duration(random.Int64N(int64(slack))), end+time.Duration(random.Int64N(int64(slack)))
				c.fit(deviceTimes{onDevice(queued), onDevice(start), onDevice(end)}, began.Add(before), began.Add(after))
				require.WithinDuration(t, began.Add(start), c.zero.Add(onDevice(start)), slack+time.Microsecond)
			}
		}
	}
}
