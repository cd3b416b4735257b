#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The series' own tests in tools/perf/tests/shell, through "perf test".

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# perf looks for them here, and another user may not be able to reach the checkout.
mkdir bin
cp -r "$ROOT/tools/perf/tests" .
cp "$(command -v perf)" bin
chmod -R a+rX .
PATH=$PWD/bin:$PATH

# run_all WHO [COMMAND...]: runs each test, under the command.
run_all()
{
	local script name output reason

	for script in tests/shell/*.sh; do
		# Nodes are found by physical address, which takes privilege.
		[[ $1 != nobody || $script != */mem_nodes.sh ]] || continue
		name=$(sed -n '2s/^# //p' "$script")
		output=$("${@:2}" perf test -F -v "$name" 2>&1 </dev/null)
		reason=$(sed -n 's/.*Skipped: //p' <<<"$output")
		if [ -n "$reason" ]; then
			skip "$1: $name" "$reason"
		else
			matches "$1: $name" ': Ok$' "$output"
		fi
	done
}

if [ "$(id -u)" = 0 ]; then
	run_all root
	run_all nobody setpriv --reuid 65534 --regid 65534 --clear-groups
else
	run_all "$(id -un)"
fi
