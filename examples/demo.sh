#!/bin/sh
# The same merge without and with trueup, in scratch repositories. Needs trueup and npm on PATH.
set -eu
for program in trueup npm; do
	command -v $program >/dev/null || { echo "demo: $program is not on PATH" >&2 && exit 2; }
done

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# Your own git settings and hooks play no part.
# shellcheck disable=SC2046
unset TRUEUP $(git rev-parse --local-env-vars)
export GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL="$scratch/gitconfig"
git config --global user.name Demo
git config --global user.email demo@example.com

# A feature brings a dependency, a changelog entry and a page, which the generated index lists.
add_feature() {
	npm install --silent --offline --package-lock-only "./libs/$1"
	echo "- Add $1" >>CHANGELOG.md
	echo "# $1" >"docs/$1.md"
	ls docs >INDEX
	git add .
	git commit -qm "Add $1"
}

diverge() {
	git init -q -b main "$scratch/$1"
	cd "$scratch/$1"
	for name in login search upload; do
		mkdir -p docs "libs/$name"
		echo "{\"name\": \"$name\", \"version\": \"1.0.0\"}" >"libs/$name/package.json"
	done
	echo '{"name": "app"}' >package.json
	printf '# Changelog\n\n## Unreleased\n\n' >CHANGELOG.md
	echo 'generators: [{output: INDEX, run: [ls, docs], inputs: ["docs/*"]}]' >.trueup.yml
	add_feature login
	git switch -qc search
	add_feature search
	git switch -q main
	add_feature upload
}

merge() {
	printf '\n$ git merge search    # %s\n' "$1"
	git merge --no-edit --no-stat search 2>&1 | grep -v '^Auto'
}

echo 'Two branches each add a dependency, a changelog entry and a page that INDEX lists.'
diverge without
merge 'without trueup'

diverge with
{ trueup trust && trueup init && trueup install && git commit -qm 'Set up trueup'; } >/dev/null 2>&1
merge 'with trueup'
echo "\$ xargs <INDEX"
xargs <INDEX
