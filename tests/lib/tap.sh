# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# TAP for the shell suites. Sourcing this moves to a scratch folder.

set -uo pipefail

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
BUILD=$(realpath -m "${BUILD:-$ROOT/build}")
RECORDINGS=${RECORDINGS:+$(realpath -m "$RECORDINGS")}
# A guest of another architecture has its own perf in PATH.
[[ $PATH == *"$BUILD"/* ]] || PATH=$BUILD/bin:$PATH
export BUILD PERF_CONFIG=/dev/null PERF_PAGER=cat LC_ALL=C

scratch=$(mktemp -d)
# perf keeps its cache of binaries under HOME. rustup has to find its own folder still.
export RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup} HOME=$scratch
cd "$scratch" || exit
tests_run=0 tests_failed=0

finish()
{
	local status=$?

	cd / && rm -rf "$scratch"
	echo "1..$tests_run"
	exit $((status ? status : tests_failed > 0))
}
trap finish EXIT

pass()
{
	echo "ok $((++tests_run)) - $1"
}

# fail NAME [DETAIL...]
fail()
{
	echo "not ok $((++tests_run)) - $1"
	tests_failed=$((tests_failed + 1))
	printf '%s\n' "${@:2}" | head -n 200 | sed 's/^/# /'
}

# skip NAME REASON
skip()
{
	pass "$1 # SKIP $2"
}

# check NAME COMMAND...: passes if the command does.
check()
{
	local output

	if output=$("${@:2}" 2>&1); then pass "$1"; else fail "$1" "failed: ${*:2}" "$output"; fi
}

# equal NAME EXPECTED ACTUAL
equal()
{
	if [ "$2" = "$3" ]; then pass "$1"; else fail "$1" "expected: $2" "actual:   $3"; fi
}

# agree NAME TEXT TEXT: for the output of two commands, which are also equal if both fail.
agree()
{
	if [ -n "$2" ]; then equal "$@"; else fail "$1" "there is nothing to compare"; fi
}

# matches NAME REGEX TEXT: passes if a line of the text matches.
matches()
{
	if grep -aqE -- "$2" <<<"$3"; then pass "$1"; else fail "$1" "no match for: $2" "$3"; fi
}

# lacks NAME REGEX TEXT: passes if there is text, and no line of it matches.
lacks()
{
	if [ -n "$3" ] && ! grep -aqE -- "$2" <<<"$3"; then
		pass "$1"
	else
		fail "$1" "expected text without: $2" "$3"
	fi
}

# only NAME WANTED UNWANTED TEXT: passes if a line matches the first regex, and none the second.
only()
{
	if grep -aqE -- "$2" <<<"$4"; then lacks "$1" "$3" "$4"; else matches "$1" "$2" "$4"; fi
}

# refuses NAME REGEX COMMAND...: passes if the command fails, without crashing,
# and its standard error matches.
refuses()
{
	local errors status=0

	errors=$("${@:3}" 2>&1 >/dev/null) || status=$?
	# 129 is a usage error. perf also exits with negated errno values, which are far higher.
	if ((status == 0 || (status > 129 && status <= 159))); then
		fail "$1" "status $status from: ${*:3}" "$errors"
	else
		matches "$1" "$2" "$errors"
	fi
}

# To begin a jq program with: since 1.7, jq prints 20.00 as it read it, unless it has computed.
# shellcheck disable=SC2034 # it is for the suites
PLAIN_NUMBERS='walk(if type == "number" then . + 0 else . end) |'

# Some tests know a difference between our two bases.
perf_is_6_12()
{
	[[ $(perf version) == *" 6.12."* ]]
}

# old_perf_knows FORM NAME: or skips the test NAME. Since 6.16, -z writes a record that
# perf 6.1 doesn't know.
old_perf_knows()
{
	[[ $1 != @(-z|compressed) ]] || perf_is_6_12 || ! skip "$2" "it has no reader for this perf's -z"
}

# perf report ends with a tip that is drawn at random.
without_tip()
{
	sed '/^# (Tip: /d; /^# (Cannot load tips/d'
}

# have_recording FILE NAME: copies a real recording here, or skips the test NAME.
have_recording()
{
	if [ -z "$RECORDINGS" ] || [ ! -f "$RECORDINGS/$1" ]; then
		skip "$2" "needs the real recording $1 in \$RECORDINGS"
		return 1
	fi
	install -m 644 "$RECORDINGS/$1" .
}
