# A tag `vVERSION` publishes the archives, wheels and npm packages. Started by hand, it only builds them.
# PyPI and npm must each name this workflow as a trusted publisher.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: "1.100"
          manylinux: "2_28"
          args: --release --out dist
      - uses: actions/upload-artifact@v7
        with:
          name: wheel-${{ matrix.runner }}
          path: dist

  pack:
    needs: wheel
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - run: packaging/pack.mjs dist
      - uses: actions/upload-artifact@v7
        with:
          name: packages
          path: dist

  publish:
    needs: pack
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - uses: actions/download-artifact@v8
        with:
          name: packages
      - name: Check that the tag is the version
        run: test -f "npm/trueup-${GITHUB_REF_NAME#v}.tgz"
      - name: Publish to npm, the programs before the package that needs them
        run: for package in ./npm/trueup-{darwin,linux}-*.tgz ./npm/trueup-[0-9]*.tgz; do npm publish "$package"; done
      - run: mkdir dist && cp ./*.whl dist
      - uses: pypa/gh-action-pypi-publish@release/v1
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md." ./*.tar.gz ./*.whl
