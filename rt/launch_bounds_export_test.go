package rt

import "testing"

// PretendAddressBits makes the runtime take d for a device with another size_t, until the test ends.
func PretendAddressBits(t *testing.T, d *Device, bits int) {
	old := d.info.AddressBits
	d.info.AddressBits = bits
	t.Cleanup(func() { d.info.AddressBits = old })
}
