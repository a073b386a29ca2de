# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Symbol versions, as sorted lines of NAME@NODE.

# listed MAP: what a version script says.
listed() {
	awk '/^INLAY_/ { node = $1 } /^[ \t]*il_/ { sub(/;.*/, ""); print $1 "@" node }' "$1" | sort
}

# exported LIBRARY: what a shared library has. A name without a version stands alone.
exported() {
	nm -D --defined-only "$1" | awk '$3 ~ /^il_/ { sub(/@@/, "@", $3); print $3 }' | sort
}
