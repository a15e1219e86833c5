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
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: checks
            os: ubuntu-24.04
          # A program needs a glibc at least as new as the one it was built with, so build in
          # containers that have the older glibc 2.35.
          - name: linux-x86-64
            os: ubuntu-24.04
            container: ubuntu:22.04
          - name: linux-arm
            os: ubuntu-24.04-arm
            container: ubuntu:22.04
          - name: windows
            os: windows-latest
          - name: macos-arm
            os: macos-latest
          - name: macos-x86-64
            os: macos-15-intel
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    steps:
      - name: Install the tools that a runner has and a container lacks
        if: matrix.container
        env:
          DEBIAN_FRONTEND: noninteractive
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates curl git tzdata xz-utils zstd
          curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile default
      - uses: Swatinem/rust-cache@v2
        with:
          # A container must not reuse artifacts built against its runner's newer glibc.
          key: ${{ matrix.name }}
      - if: matrix.name == 'checks'
        run: |
          .ci/run
          cargo clippy --locked --manifest-path crates/bevy_steady_loop/examples/3d/Cargo.toml -- -D warnings
      # These tests verify every stored replay, so each platform must give bit-identical results.
      - if: matrix.name != 'checks'
        run: |
          scripts/install-deps
          cargo tests --locked
      - if: github.event_name == 'push' && matrix.name != 'checks'
        run: scripts/archive
      - if: github.event_name == 'push' && matrix.name != 'checks'
        uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.name }}
          path: |
            target/dist/*.tar.xz
            target/dist/*.zip

  web:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile default
      - uses: Swatinem/rust-cache@v2
      - run: scripts/web test
      - name: Add the licence notices
        run: |
          command -v cargo-about || cargo install --locked --features cli cargo-about@0.9.3
          cargo fetch --locked
          cargo about generate --frozen --fail --target wasm32-unknown-unknown --config packaging/about.toml \
            --output-file target/site/THIRD-PARTY-NOTICES.txt packaging/notices.hbs
      - uses: actions/upload-pages-artifact@v4
        with:
          path: target/site

  pages:
    if: github.event_name == 'push' && github.ref == 'refs/heads/main' && vars.PUBLISH_PAGES == 'true'
    needs: [build, web]
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4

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
