package binfile

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/rt/spec"
)

// Identity is what a program is built from.
type Identity struct {
	// Source is the SHA-256 of the source, in hexadecimal. Adapting parameters does
	// not change it: a file's Kernels say which were adapted in its code.
	Source  string   `json:"source"`
	Options []string `json:"options,omitempty"`
}

// Identify returns the identity of a program as it was generated.
func Identify(p spec.Program) Identity {
	if digest := cmp.Or(p.Digest, p.OriginalDigest); digest != "" {
		return Identity{digest, p.Options}
	}
	return Identity{Digest(p.Source), p.Options}
}

// Digest returns the SHA-256 of a source, in hexadecimal.
func Digest(source string) string {
	sum := sha256.Sum256([]byte(source))
	return hex.EncodeToString(sum[:])
}

// Mismatch says why a file with this identity is not a build of want, or returns nil.
func (id Identity) Mismatch(want Identity) error {
	switch {
	case id.Source != want.Source:
		return errors.New("stale: built from other source")
	case !slices.Equal(id.Options, want.Options):
		return fmt.Errorf("stale: built with options %q, not %q", id.Options, want.Options)
	}
	return nil
}

// Target is a device and its driver, in the driver's words.
type Target struct {
	Platform        string `json:"platform"`
	Device          string `json:"device"`
	Driver          string `json:"driver"`
	PlatformVersion string `json:"platform_version"`
	DeviceVersion   string `json:"device_version"`
}

// NewTarget returns a target as it will read back from a file.
func NewTarget(platform, device, driver, platformVersion, deviceVersion string) Target {
	text := func(s string) string { return strings.ToValidUTF8(s, "?") }
	return Target{text(platform), text(device), text(driver), text(platformVersion), text(deviceVersion)}
}

// SameDevice reports whether two targets differ at most in their versions.
func (t Target) SameDevice(other Target) bool {
	return t.Platform == other.Platform && t.Device == other.Device
}

// Versions returns the three versions.
func (t Target) Versions() []string { return []string{t.Driver, t.PlatformVersion, t.DeviceVersion} }

func (t Target) String() string {
	return fmt.Sprintf("%s (%s, driver %s)", t.Device, t.Platform, t.Driver)
}

// Hash returns a SHA-256, in hexadecimal, that tells lists of strings apart.
func Hash(lists ...[]string) string {
	h := sha256.New()
	for _, list := range lists {
		fmt.Fprintf(h, "%d;", len(list))
		for _, s := range list {
			fmt.Fprintf(h, "%d:%s", len(s), s)
		}
	}
	return hex.EncodeToString(h.Sum(nil))
}

// Key names the build of a program for a target.
func (id Identity) Key(t Target) string {
	return Hash([]string{id.Source, t.Platform, t.Device}, t.Versions(), id.Options)
}

// Generated returns the identity of the program that the file was built from, without the
// options that were added to it.
func (h *Header) Generated() Identity { return Identity{h.Source, h.Options[:len(h.Options)-h.Added]} }

// AddedOptions returns those that were added.
func (h *Header) AddedOptions() []string { return h.Options[len(h.Options)-h.Added:] }

// Name returns the name of the file. It differs between programs, added options, devices and
// drivers, so that files lie side by side, but not between versions of the
// source, so that a new build replaces the old.
func (h *Header) Name() string {
	device := string(SPIRV)
	if h.Kind == Native {
		device = slug(h.Target.Device)
	}
	hash := Hash([]string{h.Program, h.Target.Platform, h.Target.Device}, append(h.Target.Versions(), h.AddedOptions()...))
	return strings.TrimPrefix(slug(h.Program)+"_", "_") + device + "_" + hash[:8] + Extension
}

// slug keeps what every file system and Go's modules allow.
func slug(s string) string {
	const longest = 48
	words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	s = strings.Join(words, "-")
	return s[:min(len(s), longest)]
}
