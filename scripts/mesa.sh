#!/bin/sh
# Runs a command with Mesa's rusticl as the only OpenCL driver:
#
#	mesa.sh ROOT COMMAND...
#
# Debian 12's Mesa is too old, so ROOT holds a Debian 13 system, which is installed
# if it is missing (1.1 GB). The command runs there as root, in the current folder,
# and sees this machine's Go toolchain and temporary folder. The mounts are
# private, and end with the command.
set -eu

if [ "$(id -u)" != 0 ]; then
	echo "This needs root, to install and enter a second system." >&2
	exit 1
fi
if [ "$1" != --inside ]; then
	if [ ! -e "$1/etc/OpenCL/vendors/rusticl.icd" ]; then
		"$(dirname "$0")/install.sh" debootstrap
		debootstrap --variant=minbase --include=mesa-opencl-icd,gcc,libc6-dev trixie "$1"
	fi
	exec unshare --mount --propagation private "$0" --inside "$@"
fi
root=$2
shift 2

GOROOT=$(go env GOROOT) GOMODCACHE=$(go env GOMODCACHE) GOCACHE=$(go env GOCACHE)
for folder in /proc /dev /sys "${TMPDIR:-/tmp}" "$GOROOT" "$GOMODCACHE" "$GOCACHE" "$PWD"; do
	mkdir -p "$root$folder"
	mount --rbind "$folder" "$root$folder"
done
export GOROOT GOMODCACHE GOCACHE PATH="$GOROOT/bin:/usr/sbin:/usr/bin"
export OCL_ICD_VENDORS=/etc/OpenCL/vendors/rusticl.icd RUSTICL_ENABLE=llvmpipe RUSTICL_FEATURES=fp64
exec chroot "$root" env --chdir="$PWD" "$@"
