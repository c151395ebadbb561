#!/bin/sh
# Fails if a public package has changed in a way that breaks a program written
# against a release. It needs apidiff, which .ci/run installs.
#
#	check-api.sh                  compare with every release
#	check-api.sh record RELEASE   store this checkout's API as that of a release
set -eu
cd "$(dirname "$0")/.."

releases=internal/test/frozen/api
export GOFLAGS=-trimpath # Export data holds the paths of source files.

if [ "${1:-}" = record ]; then
	mkdir "$releases/$2"
	for package in $(go list -f '{{if ne .Name "main"}}{{.ImportPath}}{{end}}' ./... | cut -d/ -f4- | grep -Ev '^examples|(^|/)internal(/|$)'); do
		apidiff -w "$releases/$2/$(echo "$package" | tr / .).export" "./$package"
	done
	exit
fi

status=0
for file in "$releases"/*/*.export; do
	package=$(basename "$file" .export | tr . /)
	# apidiff exits with 0 even when it finds a break.
	breaks=$(apidiff -incompatible "$file" "./$package")
	if [ -n "$breaks" ]; then
		printf '%s breaks programs written against release %s:\n%s\n' "$package" "$(basename "$(dirname "$file")")" "$breaks" >&2
		status=1
	fi
done
exit $status
