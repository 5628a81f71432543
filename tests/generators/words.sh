# shellcheck shell=bash disable=SC2016
# What the tests of generators say besides the words of whole merges.

# Each argument is the settings of one generator.
generators() { { echo generators: && printf -- '- {%s}\n' "$@"; } >.trueup.yml; }
files_are() { equal "$(git ls-tree -r --name-only HEAD "$1" | xargs)" "$2"; }
# So many runs were logged in ~/runs since the last look.
ran() { touch ~/runs && equal "$(xargs <~/runs)" "$1" && : >~/runs; }
forget_runs() { : >~/runs; }
is_true() { status_is '' && trueup check; }
# Until a process has made this file.
await() { for _ in $(seq 600); do [ -e "$1" ] && return || sleep 0.1; done && fail "no $1"; }

# gen/ has a copy in capitals of each file in src/.
with_copies() {
	write src/a 'a\n'
	write src/b 'b\n'
	write make.sh 'echo run >>~/runs; for file in src/*; do tr a-z A-Z <$file >gen/${file#src/}; done\n'
	generators 'writes: ["gen/**"], run: [sh, make.sh], tools: [make.sh], inputs: ["src/*"]'
}

# `setup` installs the version that deps.lock names, and `run` builds with it. Each step first
# runs the file of its name in ~, if there is one.
with_dependencies() {
	write src/a 'a\n'
	write deps.lock '1\n'
	write steps.sh 'step() { [ ! -e ~/$1 ] || . ~/$1; }\n'
	write setup.sh '. ./steps.sh; echo setup >>~/runs
		mkdir -p deps; step early-setup; cat deps.lock >deps/version; step late-setup\n'
	write make.sh '. ./steps.sh; echo run >>~/runs
		[ ! -e torn ] || echo torn >gen/torn; touch torn; step early-run
		cat deps/version src/* >gen/all; step late-run; rm torn\n'
	generators 'writes: ["gen/**"], setup: [sh, setup.sh], run: [sh, make.sh], tools: ["*.sh", deps.lock], inputs: ["src/*"]'
}
