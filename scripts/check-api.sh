#!/bin/sh
# Compares the documented packages with those of the last release. It fails on a
# break that api/breaks.txt does not list, and on a listed one that is no break or
# that CHANGELOG.md does not explain. It needs apidiff, which .ci/run installs.
#
#	check-api.sh                  compare with the last release
#	check-api.sh list             print the breaks, as lines for api/breaks.txt
#	check-api.sh record RELEASE   make this checkout the last release
set -eu
cd "$(dirname "$0")/.."

api=scripts/api
export GOFLAGS=-trimpath # Export data holds the paths of source files.
export LC_ALL=C          # comm needs the order of sort.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# apidiff does not look into an alias, so the types of package parser are compared
# where they are defined, in internal/clc.
documented_packages() {
	go list -f '{{if ne .Name "main"}}{{.ImportPath}}{{end}}' ./... | cut -d/ -f4- | grep -Ev '^examples|(^|/)internal(/|$)'
	echo internal/clc
}

record() {
	for package in $(documented_packages); do
		apidiff -allow-internal -w "$work/$(echo "$package" | tr / .).export" "./$package"
	done
	rm -r "$api"/*/
	mkdir "$api/$1"
	mv "$work"/*.export "$api/$1"
	grep '^#' $api/breaks.txt >"$work/comments"
	cp "$work/comments" $api/breaks.txt
}

# Prints "PACKAGE NAME: WHAT CHANGED" for each incompatible change.
incompatible_changes() {
	for file in "$api"/*/*.export; do
		package=$(basename "$file" .export | tr . /)
		if [ ! -d "$package" ]; then
			echo "$package $package: removed"
			continue
		fi
		# apidiff exits with 0 even when it finds a break.
		apidiff -allow-internal -incompatible "$file" "./$package" >"$work/report"
		# "- (*Buffer[T]).Read, method set of X: removed" becomes "Buffer.Read: removed".
		sed -E "s/^- ([^:,]*)[^:]*:/\1:/; s/^\(\*([^)]*)\)/\1/; s/^([A-Za-z0-9_]*)\[[^]]*\]/\1/; s|^|$package |" "$work/report"
	done
}

# Filters out the changes to names that are not for users.
only_public() {
	awk -v rules=$api/public.txt '
		BEGIN {
			while ((getline <rules) > 0)
				if (NF > 0 && $1 !~ /^#/) { n++; package[n] = $1; kind[n] = $2; pattern[n] = "^(" $3 "):$" }
		}
		{
			verdict = "public"
			for (i = 1; i <= n; i++) if (package[i] == $1 && $2 ~ pattern[i]) verdict = kind[i]
			if (verdict == "public") print
		}'
}

find_breaks() {
	incompatible_changes >"$work/all"
	only_public <"$work/all" | sort -u >"$work/changes"
	cut -d: -f1 "$work/changes" | sort -u >"$work/found"
}

# Prints a line for each disagreement between the code, the list and the changelog.
disagreements() {
	sed '/^#/d; /^$/d' $api/breaks.txt >"$work/entries"
	awk '{ print $1, $2 }' "$work/entries" | sort -u >"$work/listed"
	comm -23 "$work/found" "$work/listed" | while read -r name; do
		awk -v name="$name:" '$1 " " $2 == name { print "not in breaks.txt:", $0 }' "$work/changes"
	done
	comm -13 "$work/found" "$work/listed" | sed 's/^/in breaks.txt, but no break: /'

	# The section is joined into one line, so that the words may be wrapped.
	awk '/^## / { inside = ($2 == "Unreleased") } inside' CHANGELOG.md | tr -s '\n ' ' ' >"$work/unreleased"
	while read -r package name words; do
		grep -Fwq -e "${words:-$name}" "$work/unreleased" ||
			echo "in breaks.txt, but Unreleased in CHANGELOG.md does not say \"${words:-$name}\": $package $name"
	done <"$work/entries"
}

case "$#:${1:-}" in
0:)
	find_breaks
	disagreements >"$work/problems"
	if [ -s "$work/problems" ]; then
		cat "$work/problems" >&2
		echo "Undo each break, or explain it in CHANGELOG.md and list it in $api/breaks.txt." >&2
		exit 1
	fi
	;;
1:list)
	find_breaks
	cat "$work/found"
	;;
2:record)
	record "$2"
	;;
*)
	echo "usage: $0 [list | record RELEASE]" >&2
	exit 2
	;;
esac
