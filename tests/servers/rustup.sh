#!/usr/bin/env bash
# A stand-in for `rustup run … cargo install … --root FOLDER`, which installs the program under test.
set -eu
echo "$*" >>~/builds
mkdir -p "${*: -1}/bin"
ln -s "$PROGRAMS/trueup" "${*: -1}/bin"
