# SPDX-License-Identifier: MIT

non-suites += kmod
