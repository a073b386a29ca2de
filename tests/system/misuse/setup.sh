# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034 # the scripts use the variables
# What the scripts of this folder share: an installed library, and programs built against it.
# shellcheck source=tests/support/result.sh
. tests/support/result.sh
need pkg-config valgrind addr2line clang

prefix=$work/prefix
read -ra cc <<<"$CC"
export PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig PKG_CONFIG_PATH='' LD_LIBRARY_PATH=$prefix/lib
unset INLAY_DEBUG INLAY_CHECKER {A,L,M,T,HWA}SAN_OPTIONS VALGRIND_OPTS
ulimit -c 0

# Older sanitizer runtimes crash at start-up on kernels that randomise more address bits.
fixed=()
! setarch -R true 2>/dev/null || fixed=(setarch -R)

valgrind=(valgrind --quiet --vgdb=no --read-inline-info=no --fair-sched=try)
memcheck=("${valgrind[@]}" --leak-check=full "--show-leak-kinds=definite,indirect")
msan=(clang -fsanitize=memory -fsanitize-memory-track-origins)
planted=(tests/system/misuse/{planted,correct}.c)

# Few x86 processors can ignore a tag, so there HWASan maps the heap once for each.
hwasan=(clang -fsanitize=hwaddress)
[ "$(uname -m)" != x86_64 ] || hwasan+=(-fsanitize-hwaddress-experimental-aliasing)

install_library() {
	"$MAKE" install DESTDIR= LDCONFIG=true PREFIX="$prefix" LIBDIR="$prefix/lib" \
		INCLUDEDIR="$prefix/include" PKGCONFIGDIR="$PKG_CONFIG_LIBDIR"
}

# build PROGRAM COMPILER ARGUMENT...: an archive among the arguments takes the shared library's place.
build() {
	local flags

	read -ra flags < <(pkg-config --cflags --libs inlay)
	"${@:2}" -O0 -gdwarf-4 -fPIE -pthread -Wall -Wextra -Itests -o "$work/$1" \
		-Wl,--as-needed "${flags[@]}"
}

# must PROMISE COMMAND...: a check that the rest of the script cannot do without.
must() {
	check "$@"
	[ "$failed" != 0 ] || return 0
	finish
	exit 0
}
