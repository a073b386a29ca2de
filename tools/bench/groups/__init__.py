# SPDX-License-Identifier: MIT
"""A module for each group of benchmarks. model.py says what one declares."""
