#!/usr/bin/env bash
# Puts the programs of this very revision of the action in $RUNNER_TEMP/trueup/bin.
#
#   download   Takes them from its release. If it has none, sets the output `key` for a cached build.
#   build      Builds them.
set -euo pipefail
cd "$(dirname "$0")/.."
prefix=$RUNNER_TEMP/trueup
platform=$(tr '[:upper:]' '[:lower:]' <<<"$RUNNER_OS-$RUNNER_ARCH" | sed s/macos/darwin/)

setting() { sed -n "s/^$1 = \"\(.*\)\"$/\1/p" Cargo.toml | head -n 1; }
commit_of() { gh api "repos/$SOURCE/commits/$1" --jq .sha; }

# A workflow may name the release by its tag, by a moving tag or by its commit.
download_release() {
	local tag released archive=trueup-$platform.tar.gz
	tag=v$(setting version)
	[ -n "$SOURCE" ] && released=$(commit_of "$tag") && [ "$released" = "$(commit_of "$REVISION")" ] &&
		gh release download "$tag" --repo "$SOURCE" --pattern "$archive" --dir "$RUNNER_TEMP" --clobber &&
		mkdir -p "$prefix/bin" && tar -xzf "$RUNNER_TEMP/$archive" -C "$prefix/bin" &&
		"$prefix/bin/trueup" --version
}

hash_of_sources() {
	find Cargo.toml Cargo.lock build.rs src hooks merge-drivers -type f | LC_ALL=C sort |
		git hash-object --stdin-paths | git hash-object --stdin
}

case $1 in
download)
	echo "$prefix/bin" >>"$GITHUB_PATH"
	# A build runs only on a system as new as the one that made it, which ImageOS names.
	download_release || echo "key=trueup-$platform-${ImageOS-}-$(hash_of_sources)" >>"$GITHUB_OUTPUT"
	;;
build)
	rustup run --install "$(setting rust-version)" cargo install --locked --force --path . --root "$prefix"
	;;
esac
