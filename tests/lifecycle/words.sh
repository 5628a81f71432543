# shellcheck shell=bash
# The vocabulary of the life-cycle tests.

export COUNT=tests/test-inventory.json

# A module, and a test of it that also imports two modules which other branches bring in.
add_test() {
	mkdir -p src/app tests/unit
	seq -f "$1_%g = 0" 5 >"src/app/$1.py"
	{ echo "import app.$1, app.main1, app.topic1" && seq -f "test_$1_%g = 0" 9; } >"tests/unit/test_$1.py"
	git add "src/app/$1.py" "tests/unit/test_$1.py"
}
add_file() { echo "$1" >"$1.txt" && git add "$1.txt"; }
commit_test() { add_test "$1" && git commit -qm "$1"; }
commit_file() { add_file "$1" && git commit -qm "$1"; }
set_title() { echo "$1" >title && git add title; }
# Without the hooks, the driver of generated files would leave its conflicts.
without_hooks() {
	TRUEUP=0 GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=merge.trueup-generated.driver GIT_CONFIG_VALUE_0=true "$@"
}

# An interactive rebase whose list is changed by a sed script.
rebase_with() {
	# shellcheck disable=SC2016
	EDITS=$1 GIT_SEQUENCE_EDITOR='edit() { sed "$EDITS" "$1" >~/todo && mv ~/todo "$1"; }; edit' \
		git rebase -i "${@:2}"
}

# A hook of somebody else's, which runs before trueup's.
hook_first() {
	{ printf '#!/bin/sh\n%s\n' "$2" && cat ".git/hooks/$1"; } >~/hook
	cat ~/hook >".git/hooks/$1"
}

disable_hook() {
	rm ".git/hooks/$1"
	git config "hook.trueup-$1.enabled" false
	keep_our_generated_files
}

# Git does not tell a driver what a patch is merged with, so the real one leaves its conflicts.
keep_our_generated_files() { git config merge.trueup-generated.driver true; }
# Before 2.44, that holds for a pick too.
allow_for_an_old_git() { [ "$(git version | cut -d. -f2)" -ge 44 ] || keep_our_generated_files; }

# Signs commits and tags with a key id and a checksum, through a stand-in for gpg. ~/no-key makes it fail.
sign_commits() {
	cat >~/gpg <<'END'
#!/bin/sh
sum=$(cksum)
for key; do :; done
case $key in *@*) key=1 ;; esac
while [ $# -gt 0 ] && [ "$1" != --verify ]; do shift; done
if [ $# -gt 0 ]; then
	grep -q "$sum" "$2" && printf '\n[GNUPG:] GOODSIG %s Dev\n[GNUPG:] TRUST_FULLY 0 pgp\n' "$(sed -n 's/^Key: //p' "$2")"
elif [ "$TRUEUP" = 0 ] && [ -e "$HOME/no-key" ]; then
	exit 2
else
	printf '%s\n' '-----BEGIN PGP SIGNATURE-----' "Key: ${key%!}" '' "$sum" '-----END PGP SIGNATURE-----'
	printf '\n[GNUPG:] SIG_CREATED \n' >&2
fi
END
	chmod +x ~/gpg
	git config gpg.program ~/gpg
	git config commit.gpgSign true
}

# The commits that exist now are not the test's concern.
begin() { git rev-parse --branches HEAD | sed 's/^/^/' >~/old; }
new_commits() { git rev-list --branches HEAD --stdin <~/old; }

fail() { echo "$*" >&2 && exit 1; }
equal() { [ "$1" = "$2" ] || fail "expected '$2', found '$1'"; }
same() { equal "$(git rev-parse "$1")" "$(git rev-parse "$2")"; }
stops() { if "$@"; then fail "did not stop: $*"; fi; }
status_is() { equal "$(git status --porcelain)" "$1"; }
subjects_are() { equal "$(git log --reverse --format=%s "$1" | xargs)" "$2"; }
is_true() { trueup check --rev "$1" && is_counted_rightly "$1"; }
# `check` and the hooks share one plan, so they would share its faults. This asks only git.
is_counted_rightly() {
	# It knows only the usual inventory.
	git grep -qF 'include: ["tests/**/test_*.py"]' "$1" -- :/.trueup.yml || return 0
	! git grep -qE '^  (exclude|output):' "$1" -- :/.trueup.yml || return 0
	local tests
	tests=$(git ls-tree -r --full-tree --name-only "$1" tests | awk '/\/test_[^\/]*\.py$/ { n++ } END { print n + 0 }')
	equal "$(git show "$1:$COUNT")" "{\"schema_version\": 1, \"test_file_count\": $tests}"
}
is_stale() { equal "$(trueup check --rev "$1" >/dev/null 2>&1 || echo $?)" 1; }
is_signed() { equal "$(git log --format=%G? "$1" | sort -u)" G; }

# The command succeeds, and says this.
says() {
	"${@:2}" >~/said 2>&1 || fail "$(cat ~/said)"
	grep -q -- "$1" ~/said || fail "no '$1' in: $(cat ~/said)"
}

# The command fails, and says this.
refuses() {
	stops "${@:2}" >~/said 2>&1
	grep -q -- "$1" ~/said || fail "no '$1' in: $(cat ~/said)"
}

# A remote that has all the commits so far.
serve() { git clone -q --bare . ~/server && git remote add origin ~/server && git fetch -q origin; }

# The command gets Ctrl-C just after it has made the commit with this subject.
interrupted_after() {
	cat >.git/hooks/reference-transaction <<END
#!/bin/sh
[ "\$1" = committed ] && grep -qE ' (HEAD\$|refs/heads/)' && [ "\$(git log -1 --format=%s)" = $1 ] && rm "\$0" && kill -INT \$PPID
exit 0
END
	chmod +x .git/hooks/reference-transaction
	set -m
	# The tests may have been started with SIGINT ignored, as a background job is.
	env --default-signal=INT "${@:2}" &
	stops wait $!
	set +m
}
