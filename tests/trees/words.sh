# shellcheck shell=bash disable=SC2016
# The vocabulary of the tests of whole merges.

fail() { echo "$*" >&2 && exit 1; }
equal() { [ "$1" = "$2" ] || fail "expected '$2', found '$1'"; }
stops() { if "$@"; then fail "did not stop: $*"; fi; }
has() { grep -qF -- "$2" "$1" || fail "no '$2' in $1: $(cat "$1")"; }
status_is() { equal "$(git status --porcelain)" "$1"; }
# The command ends with this status, and says this.
says() {
	local status=0
	"${@:3}" >~/said 2>&1 || status=$?
	equal "$status: $(grep -qF -- "$2" ~/said || cat ~/said)" "$1: "
}
# The words of a file in a commit or a tree.
words() { git show "$1" | xargs; }

write() { mkdir -p "$(dirname "$1")" && printf '%b' "$2" >"$1"; }
save() { git add -A && git commit -qm "${1:-work}"; }
adopt() { git add -A && trueup trust >/dev/null && trueup init >/dev/null && trueup install >/dev/null && save base; }
# Runs each line and commits: the first on `main`, the second on `side`.
fork() {
	git switch -qC side
	eval "$2"
	save theirs
	git switch -q main
	eval "$1"
	save ours
}
to_server() { git clone -q --bare . ~/server.git && cd ~/server.git || exit; }

# INDEX lists the files in docs/. Each run of its generator is logged.
with_index() {
	write docs/a.md 'a\n'
	write make.sh 'echo run >>~/runs; ls docs\n'
	write .trueup.yml 'generators:\n- {output: INDEX, run: [sh, make.sh], tools: [make.sh], inputs: ["docs/*"]}\n'
}
# The same list stands between two marks in a README.
with_readme() {
	write docs/a.md 'a\n'
	write README 'Intro\n\nBEGIN\nEND\n\nOutro\n'
	write make.sh '{ sed /BEGIN/q README; ls docs; sed -n "/END/,\\$p" README; } >new && mv new README\n'
	write .trueup.yml 'generators:\n- {edits: [README], run: [sh, make.sh], tools: [make.sh], inputs: ["docs/*"]}\n'
}
add_doc() { write "docs/$1.md" "$1\n"; }

with_counter() {
	write .trueup.yml 'merge:\n- {paths: [n.json], rules: {/n: counter}}\n'
	write n.json '{"n": 46}\n'
}
# Another file changes too, so that git does not take two commits for the same patch.
count_to() { write n.json "{\"n\": $1}\n" && write "$2" "$2\n"; }
count_in() { git show "$1:n.json" | tr -dc 0-9; }

# Labels tell a driver what is being picked, from git 2.44 on.
git_has_labels() { [ "$(git version | cut -d. -f2)" -ge 44 ]; }
