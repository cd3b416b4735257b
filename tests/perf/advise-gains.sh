#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The experiments of perf mem advise on this machine, which must be otherwise idle.
# The workload fixes its own gains, so no speed of the machine is asserted. advise.sh
# has what depends on elapsed time, on simulated runs.

# shellcheck source=tests/lib/layout.sh
. "$(dirname "$0")/../lib/layout.sh"

WORKLOAD=$BUILD/tests/advise-workload

# advise OPTION... -- COMMAND...
advise()
{
	perf mem advise --json "$@" >advice.json 2>errors
}

# says NAME FILTER: passes if that is true of the JSON
says()
{
	if [ "$(jq "$2" advice.json)" = true ]; then
		pass "$1"
	else
		fail "$1" "$(cat advice.json errors)"
	fi
}

test_sharing()
{
	advise -- "$WORKLOAD" several
	says "a program that counts and pins its CPUs has each finding measured" \
		'.actions | map(select(.measured) | .kind) | sort == ["false_sharing", "false_sharing", "true_sharing"]'
	# The truth is 40, 13 and 13. Ticks count each phase to within a point.
	says "each by itself, and the best first" '(.actions[0].where | contains("packets")) and
		([.actions[].gain_percent] | [.[0] - 40, .[1:][] - 13] | all(fabs < 8))'
	says "each gain lies in its range" 'all(.actions[]; .gain_low < .gain_percent and .gain_percent < .gain_high)'

	advise -- "$WORKLOAD" spin
	says "spinning is noticed" '.actions + .not_offered |
		length > 0 and all((.measured | not) and (.why_unmeasured | contains("spin while")))'

	advise -- "$WORKLOAD" queue
	says "and padding what is spun on is found, but not offered" \
		'any(.actions[], .not_offered[]; .where | contains("packets")) and
		 all(.actions[]; .kind != "false_sharing")'

	advise -- "$WORKLOAD" private
	says "a clean program is run once, and gets no advice" '.actions == [] and .runs == 1'

	advise --budget 0.01 -- "$WORKLOAD" false
	says "a budget that is too small is named" '.actions[0].why_unmeasured | contains("budget")'

	# shellcheck disable=SC2016
	refuses "a command that works only once is an error" "run again, the command failed" \
		perf mem advise -- sh -c '"$0" false && mkdir once' "$WORKLOAD"
}

test_huge_pages()
{
	local tried='[.actions[], .not_offered[] | select(.kind == "huge_pages")]'

	if ! grep -qs '\[madvise\]' /sys/kernel/mm/transparent_hugepage/enabled; then
		skip "huge pages" "the THP mode is not madvise"
		return
	fi

	advise -- "$WORKLOAD" table
	# A guest's huge pages can take its host any time to find.
	says "huge pages are tried" "$tried"'[0] | .measured or (.why_unmeasured | contains("varies"))'
	advise -- env GLIBC_TUNABLES= "$WORKLOAD" table
	says "and it is checked that they came" "$tried"'[0].why_unmeasured | contains("no huge pages came")'
	advise -- "$BUILD/tests/huge-workload" mapping
	says "what takes a rebuild is not" '.runs == 1 and (.actions[0].why_unmeasured | contains("rebuild"))'
}

if ! perf mem record -q -N -e ticks -o probe.data true 2>errors; then
	skip "experiments" "this user may not record"
	exit
fi
if (($(nproc) > 1)); then test_sharing; else skip sharing "needs two CPUs"; fi
test_huge_pages
