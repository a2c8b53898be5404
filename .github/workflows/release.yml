# Builds a binary for each system when a version is tagged, and attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest runner, so that the binary runs on older systems' C libraries.
          - { os: ubuntu-22.04, name: linux-x86_64, binary: facespace }
          - { os: windows-latest, name: windows-x86_64, binary: facespace.exe }
          - { os: macos-latest, name: macos-arm64, binary: facespace }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      BINARY: target/release/${{ matrix.binary }}
      PACKAGE: facespace-${{ matrix.name }}
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: |
          rustup toolchain install 1.95.0 --profile minimal
          cargo +1.95.0 build --release --locked
      - name: Run the demo
        run: '"$BINARY" demo "$RUNNER_TEMP/demo"'
      - name: Pack
        run: |
          mkdir "$PACKAGE"
          cp -r "$BINARY" README.md CHANGELOG.md LICENSE-MIT LICENSE-APACHE docs "$PACKAGE"
          if [ "$RUNNER_OS" = Windows ]; then 7z a "$PACKAGE.zip" "$PACKAGE"; else tar czf "$PACKAGE.tar.gz" "$PACKAGE"; fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.PACKAGE }}
          path: ${{ env.PACKAGE }}.*
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes facespace-*
