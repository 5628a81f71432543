#!/bin/sh
# Writes each golden of the `records` target's drivers into its corpus.
set -eu
cd "$(dirname "$0")"
mkdir -p corpus/records
number=0
for driver in changelog traces event-log meta issue-matrix acceptance-matrix decision-index allowlist; do
	for case in ../goldens/"$driver"/*; do
		printf '%s\001%s\n\002%s\n\004%s\n' "$number" "$(cat "$case/O")" "$(cat "$case/A")" "$(cat "$case/B")" \
			>"corpus/records/$driver-${case##*/}"
	done 2>/dev/null
	number=$((number + 1))
done
