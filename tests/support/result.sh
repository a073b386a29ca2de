# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sourced by each script whose first argument is a result file: one line of "passed failed
# skipped", for tally to add up. $work is an empty folder beside it, kept for a look afterwards.
set -eu
export LC_ALL=C
unset PYTHONOPTIMIZE # it would turn off Python's assert

result=$1
shift
name=${result##*/results/}
work=$result.logs
passed=0 failed=0 skipped=0 note=
rm -rf "$result" "$work"
mkdir -p "$work"
work=$(cd "$work" && pwd)

# fail WHY [LOG...]
fail() {
	failed=$((failed + 1))
	printf '%s\n' "$(
		echo "FAIL $name: $1"
		shift
		[ $# = 0 ] || head -q -n 200 "$@"
	)" >&2
}

# check PROMISE COMMAND...: one test, which passes if the command does.
check() {
	if "${@:2}" >"$work/check" 2>&1; then
		passed=$((passed + 1))
	else
		fail "$1" "$work/check"
	fi
}

# skip WHY
skip() {
	skipped=$((skipped + 1))
	echo "SKIP $name: $1"
}

# need PROGRAM...
need() {
	for program; do
		command -v "$program" >/dev/null && continue
		fail "$program is not installed; run 'make deps'"
		finish
		exit 0
	done
}

# finish: writes the result and prints the verdict, with $note after it.
finish() {
	local verdict=ok

	[ "$failed" = 0 ] || verdict=FAILED
	echo "$passed $failed $skipped" >"$result"
	printf '  %-8s %s (%d)%s\n' "$verdict" "$name" $((passed + failed)) "${note:+ $note}"
}
