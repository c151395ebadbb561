package rt

import (
	"fmt"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/quirk"
)

// noDeviceAdvice names the usual reason why an installed driver has no device.
const noDeviceAdvice = "PoCL finds none if it cannot write its cache folder, POCL_CACHE_DIR"

// installAdvice says how to get an OpenCL driver on an operating system.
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

// enablingAdvice names the variables that would make installed drivers list their
// devices. It is empty, or ends in "; ".
func enablingAdvice() (advice string) {
	platforms, _ := cl.Platforms() // Advice is not worth a second error.
	for _, platform := range platforms {
		name, _ := cl.String(platform, cl.PlatformName)
		variable := quirk.Of(quirk.Driver{Platform: name}).EnablingVariable
		if devices, _ := platform.Devices(); variable != "" && len(devices) == 0 {
			advice += fmt.Sprintf("%s is installed, but lists a device only if %s names its driver, such as radeonsi, iris or llvmpipe; ", name, variable)
		}
	}
	return advice
}
