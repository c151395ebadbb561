package rt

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
