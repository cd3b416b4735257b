# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Follows the advice of perf mem pages. Sourced in place of tap.sh.

# shellcheck source=tests/lib/layout.sh
. "$(dirname "${BASH_SOURCE[0]}")/layout.sh"

# shellcheck disable=SC2034 # the suites use it
WORKLOAD=$BUILD/tests/huge-workload
# Of the workloads' 32.
ENOUGH_MIB=24
options=(-F 4000)

# best FIELD: of the first candidate
best()
{
	jq -r "first(.mappings[].candidate | select(.rank == 1)).$1 // empty" report.json
}

# ask COMMAND...: records it, and prints its output
ask()
{
	rm -f perf.data
	perf mem record -q -N --page-size "${options[@]}" -o perf.data -- "$@" 2>errors
	perf mem pages --json >report.json 2>errors
}

# follows NAME ACTION COMMAND...: the command prints its MiB of huge pages. It is
# run again with the variables that the advice's text has, or else with ACTION.
follows()
{
	local before after variables

	before=$(ask "${@:3}")
	if [ "$(best action)" != "$2" ]; then
		fail "$1" "expected the action $2" "$(perf mem pages --stdio 2>&1 | head -n 30)"
		return
	fi
	if [ -n "$(best setting)" ]; then
		[ -n "${MAY_SET:-}" ] || { skip "$1" "needs: $(best setting)"; return; }
		sh -c "$(best setting)"
	fi

	mapfile -t variables < <(best advice | grep -oE '\b[A-Z_]+=[^ ]+')
	[ "$2" != java ] || variables=("JAVA_TOOL_OPTIONS=$(best advice | grep -oE -- '-XX:\+\w+')")
	if ((${#variables[@]})) && [ "$2" != hugetlb ]; then
		after=$(env MS=0 "${variables[@]}" "${@:3}" 2>errors)
	else
		after=$(MS=0 "${@:3}" "$2")
	fi
	check "$1: $before MiB of huge pages, and then $after" \
		test "$before" -lt $ENOUGH_MIB -a "$after" -ge $ENOUGH_MIB
}
