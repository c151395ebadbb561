//go:build !cgo

package cl

// transferNow is transfer for a blocking call without events.
func transferNow(f *function, q Queue, m Mem, offset int, host []byte) error {
	return Sync{}.transferInFrame(f, q, m, true, offset, host)
}
