#!/usr/bin/env bash
# A stand-in for gh. ~/pulls has a line `BRANCH REPOSITORY-ID` for each open pull request into main;
# the repository's own id is 1. ~/released means that there is a release, and ~/gh-fails an outage.
set -euf
touch ~/pulls
echo "$GH_TOKEN $*" >>~/gh-calls

# Two pull requests a page.
page() {
	local separator=
	printf '['
	while read -r branch id; do
		printf '%s{"head": {"ref": "%s", "repo": %s}, "base": {"ref": "main", "repo": {"id": 1}}}' \
			"$separator" "$branch" "$([ "$id" = deleted ] && echo null || echo "{\"id\": $id}")"
		separator=,
	done < <(sed -n "$1,$(($1 + 1))p" ~/pulls)
	printf ']'
}

case "$*" in
*/commits/*) test -e ~/released && echo 1234 ;;
'release download'*) ln -sf "$PROGRAMS/trueup" ~/trueup && tar -czf "$RUNNER_TEMP/trueup-linux-x64.tar.gz" -C ~ trueup ;;
*/pulls\ --method=POST*) echo "$(grep -o 'head=[^ ]*' <<<"$*" | cut -d= -f2) 1" >>~/pulls ;;
*/pulls\ --method=GET*--slurp*base=main*)
	printf '[%s' "$(page 1)"
	[ ! -e ~/gh-fails ] || { echo 'gh: Bad Gateway (HTTP 502)' >&2 && exit 1; }
	if [[ $* == *--paginate* ]]; then
		for first in $(seq 3 2 "$(wc -l <~/pulls)"); do printf ',%s' "$(page "$first")"; done
	fi
	echo ']'
	;;
*) echo "unexpected: gh $*" >&2 && exit 1 ;;
esac
