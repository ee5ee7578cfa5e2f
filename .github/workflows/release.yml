name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  package:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
      - run: rustup default 1.95 && python3 -m venv target/zig && target/zig/bin/pip install cargo-zigbuild ziglang maturin
      - run: PATH=$PWD/target/zig/bin:$PATH .ci/package ${{ matrix.target }}
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: |
            target/runbook-*.tar.gz
            target/runbook_docs-*.whl

  # For writers, who build their pages with the extensions.
  wheel:
    strategy:
      matrix:
        include:
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    defaults:
      run:
        shell: bash
    steps:
      # The theme and the scripts for the cluster go into the binary as they are.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - run: rustup default 1.95 && rustup target add ${{ matrix.target }}
      - run: pipx run maturin build --release --target ${{ matrix.target }} --out target
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: target/runbook_docs-*.whl

  publish:
    needs: [package, wheel]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: sha256sum runbook* >SHA256SUMS && gh release create "$GITHUB_REF_NAME" --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
