# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Sourcing this records the page faults of two runs of one program, which every
# machine can do. It sets $samples, and $physical if their frames are known.

set -o pipefail
export LC_ALL=C

folder=$(mktemp -d /tmp/__perf_test.mem.XXXXX) || exit 1
trap 'rm -rf "$folder"' EXIT

skip()
{
	echo "Skipped: $1"
	exit 2
}

# expect WHAT EXPECTED ACTUAL
expect()
{
	[ "$2" = "$3" ] && return
	echo "Failed: $1: expected '$2', got '$3'"
	exit 1
}

# report SUBCOMMAND [OPTION...]
report()
{
	perf mem "$@" -i "$folder/perf.data"
}

# column NAME <CSV: its values, for a column that is never quoted
column()
{
	tr -d '\r' | sed 's/"[^"]*"//g' | awk -F, -v name="$1" '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) wanted = i; next }
		wanted { print $wanted }'
}

sum()
{
	awk '{ total += $1 } END { print total + 0 }'
}

may_record()
{
	perf record -q -N -B --no-bpf-event -e minor-faults "$@" -o "$folder/probe.data" true \
		>/dev/null 2>&1
}

may_record || skip "this user may not record page faults"
physical=
if may_record --phys-data; then
	physical=--phys-data
fi

perf mem record -q -N -B --no-bpf-event -e faults $physical --data-page-size \
	-o "$folder/perf.data" -- sh -c 'perf test -w brstack 1 && perf test -w brstack 1'
expect "the recorder's status" 0 $?

samples=$(perf script -i "$folder/perf.data" -F addr | wc -l)
expect "over 50 samples" 1 $((samples > 50))
