#!/bin/sh
# The same merge without and with trueup, in scratch repositories. Needs trueup on PATH.
set -eu
command -v trueup >/dev/null || { echo "demo: trueup is not on PATH; run install.sh first" >&2; exit 2; }

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# Your own git settings and hooks play no part.
# shellcheck disable=SC2046
unset TRUEUP $(git rev-parse --local-env-vars)
export GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL="$scratch/gitconfig"
git config --global user.name Demo
git config --global user.email demo@example.com

# Each commit is made with a true count, as a pre-commit hook would see to.
add_test() {
	echo "echo $1" >"tests/test_$1.sh"
	git add .
	trueup write >/dev/null
	git commit -qm "Test $1"
}

diverge() {
	git init -q -b main "$scratch/$1"
	cd "$scratch/$1"
	mkdir tests
	echo 'inventory:' >.trueup.yml
	add_test login
	add_test logout
	git switch -qc search
	add_test search
	git switch -q main
	add_test upload
}

merge() {
	echo '  $ git merge search'
	git merge -q --no-edit search 2>&1 | sed 's/^/  /'
	echo "  $(trueup inventory count) tests, and the inventory says" \
		"$(git show HEAD:tests/test-inventory.json | sed 's/.*: //; s/}//')"
}

echo 'Two branches each add a test, and each raises the inventory from 2 to 3.'
printf '\nWithout trueup:\n'
diverge without
merge

printf '\nWith trueup:\n'
diverge with
trueup install >/dev/null 2>&1
merge
