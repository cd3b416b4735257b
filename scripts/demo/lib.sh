# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the two demos have in common.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

export PATH=$BUILD/bin:$PATH PERF_PAGER=cat

heading()
{
	printf '\n==== %s\n' "$1"
}

show()
{
	printf '\n$ %s\n' "$*"
	"$@"
}
