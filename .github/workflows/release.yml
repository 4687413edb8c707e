# Packages Hotproof for each system. A tag such as v0.1.0 also drafts a release of the packages that proved an edit.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu with WebKitGTK 4.1, since a program needs the C library that it was built on.
          - { name: linux-x64, runner: ubuntu-22.04 }
          - { name: macos-arm64, runner: macos-15 }
          - { name: macos-x64, runner: macos-15-intel }
          - { name: windows-x64, runner: windows-2025 }
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: grep "^version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: rustup toolchain install stable --profile minimal --no-self-update && rustup default stable
      - run: npm run package
      - name: Prove an edit of the shop with the packaged program
        run: npm start -- --terminal --release --no-build
      - name: Collect the package, and the program by itself
        env:
          SYSTEM: ${{ matrix.name }}
        run: |
          shopt -s nullglob
          mkdir release
          cp target/release/bundle/*/*.{deb,dmg,exe} release/
          program=hotproof
          if [ "$RUNNER_OS" = Windows ]; then program=hotproof.exe; fi
          tar -czf "release/hotproof-$SYSTEM.tar.gz" LICENSE -C target/release "$program"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: release
          if-no-files-found: error

  draft:
    needs: package
    # One system's failure does not hold back the others.
    if: ${{ !cancelled() && github.ref_type == 'tag' }}
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: release
          merge-multiple: true
      - working-directory: release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- * > ../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./* ../SHA256SUMS
