# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sourced by the scripts here, whose arguments begin RESULT VERSION. It leaves them in a folder
# outside the checkout, which holds a user's project in app/ and has none of make's variables.
. tests/support/result.sh
. tests/release/exports/versions.sh
version=$1
input=$(realpath "$2")
result=$(realpath -m "$result")
checkout=$PWD
read -ra cc <<<"${CC:-cc}"
unset MAKEFLAGS MAKELEVEL MFLAGS O CFLAGS CPPFLAGS LDFLAGS SQLITE SOURCE_DATE_EPOCH DESTDIR \
	PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR MANDIR PKGCONFIGDIR CMAKEDIR PKG_CONFIG_PATH \
	DOCDIR LD_LIBRARY_PATH

outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
cd "$outside" || exit
mkdir app
cp "$checkout/tests/release/package/CMakeLists.txt" app
cp "$checkout/tests/release/install/installed.c" app/inlay.c
cp "$checkout/tests/release/install/installed_world.c" app/world.c
cp "$checkout/tests/release/headers/compat_macros.c" app/linux.c

untar() {
	tar -xzf "$input"
}

# prints TEXT COMMAND...
prints() {
	local output

	output=$("${@:2}") && echo "$output" && [ "$output" = "$1" ]
}

# fails_with TEXT COMMAND...
fails_with() {
	! "${@:2}" >output 2>&1 && cat output && grep -q "$1" output
}

# runs FOLDER PART...: each program does its job. The world finds what its first run saved.
runs() {
	local part

	for part in "${@:2}"; do
		case $part in
		inlay) prints "$version" "$1/inlay" ;;
		linux) "$1/linux" ;;
		world) prints 1 "$1/world" "$1/db" && prints 2 "$1/world" "$1/db" ;;
		esac || return
	done
}

# has_no_store PROGRAM: the world runs, and nothing is saved.
has_no_store() {
	prints 1 "$1" unsaved && prints 1 "$1" unsaved && [ ! -e unsaved ]
}

# fake_sqlite FOLDER MINOR: gives the folder a sqlite3.h that claims to be of release 3.MINOR.0.
fake_sqlite() {
	mkdir -p "$1" && cat >"$1/sqlite3.h" <<-END
		#include_next <sqlite3.h>
		#undef SQLITE_VERSION_NUMBER
		#define SQLITE_VERSION_NUMBER 30${2}000
	END
}

# with_pkg_config PREFIX LIBDIR PART...
with_pkg_config() {
	local to part package flags

	to=$(mktemp -dp .)
	for part in "${@:3}"; do
		package=inlay-$part
		read -ra flags < <(PKG_CONFIG_LIBDIR=$2/pkgconfig pkg-config --cflags --libs \
			--define-variable=prefix="$1" "${package%-inlay}") &&
			"${cc[@]}" -Wall -Wextra -Werror -o "$to/$part" "app/$part.c" "${flags[@]}" ||
			return
	done
	LD_LIBRARY_PATH=$2 runs "$to" "${@:3}"
}

# configure PREFIX OPTION...: sets up cmake/, and makes sure that it did not find another install.
configure() {
	cmake -S app -B cmake -U 'inlay_*' -UWANT -UPARTS -DCMAKE_PREFIX_PATH="$1" "${@:2}" &&
		grep -F "inlay_DIR:PATH=$1/" cmake/CMakeCache.txt
}

# with_cmake PREFIX 'PART...' OPTION...
with_cmake() {
	local parts

	read -ra parts <<<"$2"
	rm -f cmake/db*
	configure "$1" -DPARTS="${2// /;}" "${@:3}" && cmake --build cmake &&
		runs cmake inlay "${parts[@]}"
}
