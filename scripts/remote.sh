#!/bin/sh
# Runs a command against two PoCL-Remote servers on this machine:
#
#	remote.sh POCL_PREFIX COMMAND...
#
# pocld has no authentication, and opens a port on every address whatever -a
# says. So all of it runs in new namespaces: a network with only a loopback,
# and a process tree that ends with this script.
set -eu

if [ "${1:-}" != --inside ]; then
	exec unshare --map-root-user --net --pid --fork --kill-child "$0" --inside "$@"
fi
prefix=$2
shift 2
ip link set lo up
export OCL_ICD_VENDORS="$prefix/etc/OpenCL/vendors"

index=0
for port in 11000 11100; do
	POCL_DEVICES=cpu "$prefix/bin/pocld" -a 127.0.0.1 -p $port &
	tries=0
	until ss -Hltn "sport = :$port" | grep -q .; do
		[ $((tries += 1)) -le 100 ] || { echo "pocld did not listen on port $port" >&2; exit 1; }
		sleep 0.1
	done
	export "POCL_REMOTE${index}_PARAMETERS=127.0.0.1:$port/0"
	index=$((index + 1))
done

# PoCL 7.1's client polls standard input by mistake, and hangs if that is ever
# ready, as /dev/null and files are. A pipe that nobody writes to never is.
idle=$(mktemp -d)
mkfifo "$idle/pipe"
exec <>"$idle/pipe"
rm -r "$idle"
POCL_DEVICES="remote remote" "$@"
