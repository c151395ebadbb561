package rt

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/clbindgen/clbindgen/rt/cl"
)

// Device is a GPU, CPU or accelerator. Each has one *Device for the life of
// the process, so pointers can be compared.
type Device struct {
	id       cl.Device
	platform cl.Platform
	info     DeviceInfo

	mu     sync.Mutex
	shared *Context // behind Open; never closed, so that programs stay built
}

// Devices returns every platform's devices, in the order that the system lists
// them. It fails with [ErrNoDevice] if there are none. A driver that fails
// while others work is left out, with a warning through log/slog.
func Devices() ([]*Device, error) {
	devices, err := allDevices()
	return slices.Clone(devices), err
}

var allDevices = sync.OnceValues(findDevices)

func findDevices() ([]*Device, error) {
	platforms, err := cl.Platforms()
	if err != nil {
		return nil, fmt.Errorf("%w: %w; %s", ErrNoDevice, err, installAdvice(runtime.GOOS))
	}
	if len(platforms) == 0 {
		return nil, fmt.Errorf("%w: the OpenCL library found no driver; %s", ErrNoDevice, installAdvice(runtime.GOOS))
	}
	var devices []*Device
	var faults []error
	for i, platform := range platforms {
		found, err := platformDevices(platform)
		if err != nil {
			faults = append(faults, fmt.Errorf("platform %d: %w", i, err))
		}
		devices = append(devices, found...)
	}
	err = errors.Join(faults...)
	switch {
	case len(devices) == 0 && err != nil:
		return nil, fmt.Errorf("%w: %w", ErrNoDevice, err)
	case len(devices) == 0:
		return nil, fmt.Errorf("%w: the installed drivers found none (PoCL finds none if it cannot write its cache folder, POCL_CACHE_DIR); %s",
			ErrNoDevice, installAdvice(runtime.GOOS))
	case err != nil:
		slog.Warn("clbindgen: leaving out an OpenCL driver that failed", "error", err)
	}
	return devices, nil
}

func platformDevices(platform cl.Platform) ([]*Device, error) {
	about, err := queryPlatform(platform)
	if err != nil {
		return nil, err
	}
	ids, err := platform.Devices()
	if err != nil {
		return nil, err
	}
	var devices []*Device
	var faults []error
	for _, id := range ids {
		if info, err := queryDevice(id, about); err != nil {
			faults = append(faults, err)
		} else {
			devices = append(devices, &Device{id: id, platform: platform, info: info})
		}
	}
	return devices, errors.Join(faults...)
}

func installAdvice(system string) string {
	switch system {
	case "darwin":
		return "macOS includes OpenCL; if it offers no device, run `brew install pocl` and set CLBINDGEN_LIBRARY to Homebrew's libOpenCL.dylib"
	case "windows":
		return "install your GPU's driver from its maker, or Intel's CPU Runtime for OpenCL"
	}
	return "install your GPU's OpenCL driver, or PoCL to run on the CPU: " +
		"`sudo apt-get install pocl-opencl-icd` on Debian and Ubuntu, `sudo dnf install pocl ocl-icd` on Fedora, `sudo pacman -S pocl ocl-icd` on Arch"
}

// Open returns a new queue on the best device: a discrete GPU, then any GPU,
// an accelerator, a CPU. CLBINDGEN_DEVICE overrides the choice with "gpu",
// "cpu", an index into [Devices], or part of a device's or platform's name.
func Open(options ...QueueOption) (*Queue, error) {
	devices, err := allDevices()
	if err != nil {
		return nil, err
	}
	d, err := choose(devices, strings.TrimSpace(os.Getenv("CLBINDGEN_DEVICE")))
	if err != nil {
		return nil, err
	}
	return d.Open(options...)
}

func choose(devices []*Device, wish string) (*Device, error) {
	var matches []*Device
	var names []string
	for i, d := range devices {
		names = append(names, fmt.Sprintf("%d: %s", i, d))
		if d.matches(i, strings.ToLower(wish)) {
			matches = append(matches, d)
		}
	}
	if len(matches) == 0 {
		return nil, fmt.Errorf("%w matches CLBINDGEN_DEVICE=%q; use gpu, cpu, an index or part of a name from: %s",
			ErrNoDevice, wish, strings.Join(names, "; "))
	}
	return slices.MinFunc(matches, func(a, b *Device) int { return cmp.Compare(a.rank(), b.rank()) }), nil
}

func (d *Device) matches(index int, wish string) bool {
	if wish == "gpu" || wish == "cpu" {
		return strings.EqualFold(string(d.info.Type), wish)
	}
	// Larger numbers are model numbers, as in "4090".
	if n, err := strconv.ParseUint(wish, 10, 64); err == nil && len(wish) <= 2 {
		return n == uint64(index)
	}
	names := d.String() + "\n" + d.info.Platform.Version // PoCL spells its short name there
	return wish == strconv.Itoa(index) || strings.Contains(strings.ToLower(names), wish)
}

// rank is lower for a better device.
func (d *Device) rank() int {
	switch {
	case !d.info.Available:
		return 5
	case d.simulated():
		return 4
	case d.info.Type == GPU && !d.info.Memory.Unified:
		return 0
	case d.info.Type == GPU:
		return 1
	case d.info.Type == Accelerator:
		return 2
	}
	return 3
}

// simulated reports whether d is Oclgrind, which claims to be every type of
// device and runs commands only inside a flush or a wait.
func (d *Device) simulated() bool { return d.info.Platform.Name == "Oclgrind" }

func (d *Device) pocl() bool   { return d.info.Platform.Name == "Portable Computing Language" }
func (d *Device) nvidia() bool { return strings.HasPrefix(d.info.Platform.Name, "NVIDIA") }

// valid refuses a Device that Devices did not return.
func (d *Device) valid() error {
	if d == nil || d.id == 0 {
		return badArgument("device is nil")
	}
	return nil
}

// Open returns a new queue on d. All queues opened this way share one context,
// and so their buffers, events and built programs.
func (d *Device) Open(options ...QueueOption) (*Queue, error) {
	c, err := d.sharedContext()
	if err != nil {
		return nil, err
	}
	return c.Open(d, options...)
}

func (d *Device) sharedContext() (*Context, error) {
	if err := d.valid(); err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.shared == nil {
		c, err := NewContext(d)
		if err != nil {
			return nil, err
		}
		c.shared, d.shared = true, c
	}
	return d.shared, nil
}

// String returns the names of the device and its platform.
func (d *Device) String() string {
	if d.valid() != nil {
		return "no device"
	}
	return fmt.Sprintf("%s (%s)", d.info.Name, d.info.Platform.Name)
}
