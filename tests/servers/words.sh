# shellcheck shell=bash
# The vocabulary of the tests about servers.

server() { git -C ~/server.git "$@"; }

write_project() {
	mkdir tests
	touch tests/test_first.sh
	echo Title >README
	printf '{\n  "name": "app",\n  "scripts": {\n    "first": "1"\n  }\n}\n' >package.json
	printf '# Log\n\n## Unreleased\n\n- First\n\n## 1.0.0\n\n- Old\n' >CHANGELOG.md
	echo 'inventory:' >.trueup.yml
}

publish_project() {
	git add -A && trueup trust && trueup init && git commit -qm start && git tag start
	git clone -q --bare . ~/server.git
	git remote add origin ~/server.git
	git clone -q ~/server.git ~/ci
}

add_test() { touch "tests/test_$1.sh"; }
add_script() { edit "s/\"first\": \"1\"/\"$1\": \"1\",\n    &/" package.json; }
add_entry() { edit "s/^- First$/&\n- $1/" CHANGELOG.md; }
edit() { sed "$1" "$2" >~/edited && cat ~/edited >"$2"; }

# push_as_is BRANCH LINES: commits what the lines change, on the branch or else on the first commit.
push_as_is() {
	git checkout -q "$1" -- 2>/dev/null || git checkout -qb "$1" start
	eval "$2"
	git add -A && git commit -qm work && git push -q origin "HEAD:refs/heads/$1"
}
# The same, with true derived files.
push() { push_as_is "$1" "$2; git add -A; trueup write"; }

# The server's squash button. It fails on a conflict.
squash() {
	local tree
	tree=$(server merge-tree --write-tree main "$1") &&
		server update-ref refs/heads/main "$(server commit-tree -p main -m "$1" "$tree")"
}

counted() { server show "$1:tests/test-inventory.json" | sed 's/.*: \([0-9]*\)}/\1/'; }

# A hook of the server's.
on_receiving() { mkdir -p ~/server.git/hooks && printf '#!/bin/sh\n%s\n' "$1" | install /dev/stdin ~/server.git/hooks/update; }
