name: build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  CARGO_TARGET_DIR: target
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # An archive needs the glibc that it was built with, so Linux's come from the oldest system.
        os: [ubuntu-24.04, ubuntu-22.04, ubuntu-22.04-arm, windows-latest, macos-latest, macos-15-intel]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile default
      - uses: Swatinem/rust-cache@v2
      - if: matrix.os == 'ubuntu-24.04'
        run: .ci/run
      # These tests verify every stored replay, so each system must play them to the same bits.
      - if: matrix.os != 'ubuntu-24.04'
        run: |
          scripts/install-deps
          cargo tests --locked
      - if: github.event_name == 'push' && matrix.os != 'ubuntu-24.04'
        run: scripts/archive
      - if: github.event_name == 'push' && matrix.os != 'ubuntu-24.04'
        uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.os }}
          path: |
            target/dist/*.tar.xz
            target/dist/*.zip

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./*.tar.xz ./*.zip --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
