# SPDX-License-Identifier: MIT
name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    container:
      # Debian 12 has clang-format 14, the kernel that the module is tested on, and a QEMU that
      # can emulate 64 KiB pages.
      image: debian:12
      # gdb and the sanitizers need ptrace() and personality(); --init reaps orphaned processes.
      options: --init --cap-add=SYS_PTRACE --security-opt seccomp=unconfined
    steps:
      # Without git, the checkout would be a plain archive.
      - name: Install git and sudo
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates git sudo

      - uses: actions/checkout@v4
        with:
          # test-released and test-plugins take past releases from the history, or else skip.
          fetch-depth: 0
          persist-credentials: false

      - name: Add an ordinary user
        run: |
          useradd --create-home ci
          echo 'ci ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/ci
          chown -R ci: .

      - name: Run .ci/run
        run: sudo -H -u ci .ci/run
