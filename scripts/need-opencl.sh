#!/bin/sh
# Makes sure that there is an OpenCL device, by installing PoCL if there is
# none: need-opencl.sh CLBINDGEN
set -eu

"$1" devices >/dev/null 2>&1 && exit 0
echo "No OpenCL platform found. PoCL runs kernels on the CPU." >&2
has() { command -v "$1" >/dev/null; }
if has apt-get; then
	# PoCL links each kernel with the system's linker and C library.
	"$(dirname "$0")/install.sh" pocl-opencl-icd ocl-icd-libopencl1 binutils libc6-dev
	exec "$1" devices
elif has dnf; then
	command="sudo dnf install pocl ocl-icd"
elif has pacman; then
	command="sudo pacman -S pocl ocl-icd"
elif has zypper; then
	command="sudo zypper install pocl libOpenCL1"
elif has brew; then
	command="brew install pocl && export CLBINDGEN_LIBRARY=\$(ls \$(brew --prefix opencl-icd-loader)/lib/libOpenCL.* | head -1)"
else
	exec "$1" devices # It says what this system needs.
fi
echo "Install it with this command, then try again:" >&2
echo "    $command" >&2
exit 1
