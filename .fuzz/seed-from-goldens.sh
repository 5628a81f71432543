#!/bin/sh
# Writes the goldens into the corpus of each target that takes them.
set -eu
cd "$(dirname "$0")"
mkdir -p corpus/bytes corpus/kinds corpus/records
cp seeds/* corpus/bytes

# TARGET CASE START
seed() {
	printf '%b\001%s\n\002%s\n\004%s\n' "$3" "$(cat "$2/O")" "$(cat "$2/A")" "$(cat "$2/B")" \
		>"corpus/$1/$(basename "${2%/*}")-${2##*/}"
}

# TARGET DRIVER...
seed_by_number() {
	target=$1 number=0
	shift
	for driver; do
		for case in ../goldens/"$driver"/*; do seed "$target" "$case" "$number"; done 2>/dev/null
		number=$((number + 1))
	done
}

seed_by_number bytes json jsonl yaml toml
seed_by_number records changelog traces event-log meta issue-matrix acceptance-matrix decision-index allowlist
for case in ../goldens/json/* ../goldens/yaml/* ../goldens/toml/* ../goldens/lines/*; do
	path=$(sed -n 's/.*"path": "\([^"]*\)".*/\1/p' "$case/case.json")
	[ -z "$path" ] || seed kinds "$case" "$path\n"
done 2>/dev/null
