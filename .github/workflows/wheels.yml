# Builds and tries a wheel for each system. A tag such as v0.2.0 also publishes them, for which PyPI
# must know this workflow and its environment `pypi` as a trusted publisher.
name: wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.system }}
    container: ${{ startsWith(matrix.system, 'ubuntu') && 'debian:12' || '' }}
    timeout-minutes: 60
    steps:
      - name: Install what the actions need
        if: runner.os == 'Linux'
        run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Require the tag to be the version
        if: github.ref_type == 'tag'
        run: grep -F "project(truestep VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      - name: Make the README's links work on PyPI
        run: |
          home=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY
          sed -E -i.relative \
            -e "s|(!\[[^]]*\]\()([^):#]+\))|\1$home/raw/$GITHUB_SHA/\2|g" \
            -e "s|(\]\()([^):#][^):]*\))|\1$home/blob/$GITHUB_SHA/\2|g" README.md
      - name: Build
        run: |
          command -v micromamba # without it, the wheel would be for one Python
          scripts/wheel
      - uses: actions/upload-artifact@v6
        with:
          name: wheel-${{ matrix.system }}
          path: build/dist/*.whl
          if-no-files-found: error

  # On other machines, so that a library that was left out of the wheel is missed.
  try:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
        python: ["3.11", "3.12", "3.x"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/download-artifact@v7
        with:
          name: wheel-${{ matrix.system }}
          path: dist
      - name: Run the tutorial
        run: |
          python -m pip install --quiet dist/*.whl
          python tests/install/smoke.py

  publish:
    needs: try
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: wheel-*
          merge-multiple: true
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
