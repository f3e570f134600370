name: wheels

on:
  push:
    tags: ["v*"]
  pull_request:
    paths: [.github/workflows/wheels.yml, Cargo.*, pyproject.toml]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  wheel:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
          - { runner: windows-11-arm, target: aarch64-pc-windows-msvc }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13" # The wheel is abi3, so it serves every supported version.
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: auto
          args: --release --locked --out dist
      - name: Install the wheel and run a job of every feature
        run: |
          python -m pip install dist/*.whl
          tway generate examples/bookshop.pict
          python tests/jobs.py > "${{ matrix.target }}.json"
      - uses: actions/upload-artifact@v5
        with:
          name: wheel-${{ matrix.target }}
          path: dist
      - uses: actions/upload-artifact@v5
        with:
          name: digests-${{ matrix.target }}
          path: ${{ matrix.target }}.json

  same-results:
    needs: wheel
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v6
        with:
          pattern: digests-*
          merge-multiple: true
      - run: diff --strip-trailing-cr --from-file x86_64-unknown-linux-gnu.json ./*.json

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - name: Build from the sdist and run a job of every feature
        run: |
          python -m pip install dist/*.tar.gz
          python tests/jobs.py
      - uses: actions/upload-artifact@v5
        with:
          name: sdist
          path: dist
