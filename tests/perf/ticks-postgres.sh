#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Debian's PostgreSQL under pgbench, recorded on this machine's own kernel.

# shellcheck source=tests/lib/ticks.sh
. "$(dirname "$0")/../lib/ticks.sh"
# shellcheck source=tests/lib/postgres.sh
. "$ROOT/tests/lib/postgres.sh"

is_root "PostgreSQL's physical lines" || exit 0
check "the database is made" make_database

ticks -F 2000 -- "${as_user[@]}" ./with_postgres pgbench -n -M prepared -c 4 -j 2 -t 4000
matches "no transaction fails" '^number of failed transactions: 0 ' "$(<out)"
sed 's/^/# /' log

at_least "backends meet at the same physical addresses" 5 "$(perf script -F comm,pid,phys_addr |
	awk '$1 == "postgres" && $3 != "0" && !seen[$2, $3]++ && ++n[$3] == 3' | wc -l)"

perf mem share --json >share.json
backends='.lines[] | select(all(.accesses[]; .comm == "postgres") and (.pids | length) > 1 and .stores > 0)'
at_least "they write to physical lines of the shared segment" 3 \
	"$(jq "[$backends | select(.kind == \"shared_anon\" and .paddr)] | length" share.json)"
equal "and to no private memory of one another" "[]" "$(jq -c "[$backends | select(.kind == \"anon\")]" share.json)"
equal "the locks are among them" true \
	"$(jq "any($backends | .accesses[]; .function // \"\" | test(\"Lock\"))" share.json)"
