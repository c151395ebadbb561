#!/bin/sh
# Installs Debian packages that are missing: install.sh PACKAGE...
# On other systems it says what is needed, and fails.
set -eu

if ! command -v apt-get >/dev/null; then
	echo "Please install your system's counterparts of these Debian packages: $*" >&2
	exit 1
fi
missing=
for package; do
	[ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
echo "Installing:$missing" >&2
$sudo apt-get update -qq
# shellcheck disable=SC2086 # a list of names
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
