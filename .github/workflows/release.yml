# Builds the wheels, tries each on the oldest Ubuntu that it claims, and attaches them and the sdist
# to the release that was published. Started by hand, it does all but the last.
name: Release

on:
  release:
    types: [published]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        python: ["3.10", "3.11", "3.12", "3.13"]
    runs-on: ubuntu-24.04
    # Debian 12's libraries are what make the wheel manylinux_2_35.
    container: python:${{ matrix.python }}-bookworm
    steps:
      - uses: actions/checkout@v6
      - run: scripts/wheel
      - uses: actions/upload-artifact@v6
        with:
          name: python-${{ matrix.python }}
          path: dist/
          if-no-files-found: error

  try:
    needs: build
    strategy:
      matrix:
        python: ["3.10", "3.11", "3.12", "3.13"]
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/download-artifact@v7
        with:
          name: python-${{ matrix.python }}
          path: dist
      - run: |
          python -m venv venv
          venv/bin/pip install "$(echo dist/*.whl)[beam]"
          sudo unshare --net scripts/check-installed venv

  attach:
    if: github.event_name == 'release'
    needs: try
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: built
      - run: gh release upload "$TAG" built/*/*.whl built/python-3.11/*.tar.gz --clobber
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ github.event.release.tag_name }}
