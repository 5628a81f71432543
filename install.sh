#!/bin/sh
# Builds trueup, installs its programs, and sets one clone up. Safe to run again.
set -eu

oldest_git=2.34

usage() {
	cat <<'END'
usage: install.sh [--prefix DIR] [CLONE]

Builds trueup and installs its programs in DIR/bin (default: cargo's folder). Then, in CLONE
(default: the current folder), runs `trueup init` unless there is a .trueup.yml, and `trueup install`.
END
}

fail() {
	printf 'install.sh: %s\n' "$*" >&2
	exit 2
}

# need PROGRAM REMEDY
need() {
	command -v "$1" >/dev/null 2>&1 || fail "$1 is missing; $2"
}

# need_version PROGRAM MAJOR.MINOR REMEDY
need_version() {
	need "$1" "$3"
	found=$("$1" --version | sed -n 's/^[^0-9]*\([0-9][0-9]*\.[0-9][0-9]*\).*/\1/p')
	[ -n "$found" ] || fail "$1 does not run; $3"
	if [ $((${found%.*} * 1000 + ${found#*.})) -lt $((${2%.*} * 1000 + ${2#*.})) ]; then
		fail "$1 $found is too old, trueup needs $2 or later; $3"
	fi
}

prefix=${CARGO_INSTALL_ROOT:-${CARGO_HOME:-$HOME/.cargo}}
clone=
while [ $# -gt 0 ]; do
	case $1 in
	-h | --help) usage && exit ;;
	--prefix=*) prefix=${1#*=} ;;
	--prefix) prefix=${2-} && [ $# -gt 1 ] && shift ;;
	-*) fail "unknown option $1; see install.sh --help" ;;
	*)
		[ -z "$clone" ] || fail "name only one clone; see install.sh --help"
		clone=$1
		;;
	esac
	shift
done
case $prefix in
'') fail "--prefix needs a folder" ;;
/*) ;;
*) prefix=$PWD/$prefix ;;
esac

need_version git "$oldest_git" "install it with your system's package manager"
# Checked before the build, which takes minutes.
unset CDPATH GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
top=$(git -C "${clone:-.}" rev-parse --show-toplevel) ||
	fail "${clone:-$PWD} is not a git clone; name one: install.sh path/to/clone"

# From here on, the clone's own choice of a Rust toolchain has no say.
cd -- "$(dirname -- "$0")"
[ -f Cargo.toml ] || fail "run the install.sh that lies in trueup's sources, not a copy of it"
oldest_rust=$(sed -n 's/^rust-version = "\([0-9]*\.[0-9]*\).*/\1/p' Cargo.toml)
need_version cargo "$oldest_rust" "get Rust from https://rustup.rs, or run 'rustup update'"
need_version rustc "$oldest_rust" "get Rust from https://rustup.rs, or run 'rustup update'"
need cc "install a C compiler, such as build-essential or Xcode's command line tools"

cargo install --locked --path . --root "$prefix"

# Shown, so that a step which `init` suggests is seen to be taken.
step() {
	printf '\n$ trueup %s\n' "$1" >&2
	"$prefix/bin/trueup" -C "$top" "$1"
}

[ -e "$top/.trueup.yml" ] || step init
step install
