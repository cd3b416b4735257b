#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: tests/perf/sources.sh SOURCE...
#
# The test that the README gives to owners of sampling hardware, on the SOURCEs that are here.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

output=$(perf test -F 'Memory sources' 2>&1)
matches "the test passes" ': Ok$' "$output"
known='[1-9][0-9]+/0/[0-9]+'
physical=$known
[ "$(id -u)" = 0 ] || physical='0/0/[0-9]+'
for source; do
	matches "$source: addresses, page sizes and periods are right" \
		"^$source +$known +$physical +$known +[0-9.]+% +ok " "$output"
done
matches "hardware has a line, present or not" '^hardware +(not here \(.+|.* ok )' "$output"
