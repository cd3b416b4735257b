#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: tests/guest/share-postgres.sh [FOLDER]
#
# Debian's PostgreSQL under pgbench, in a guest: an ordinary user runs both, over
# a unix socket. With FOLDER, the recording is kept there.

keep=${1:+$(realpath "$1")}
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# shellcheck source=tests/lib/postgres.sh
. "$ROOT/tests/lib/postgres.sh"

as_nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)

# Emulation is too slow for this part.
check "the database is made" make_database
tar -cf db.tar db

cat >guest.sh <<EOF
export PATH=\$PATH:${PATH##*:} PGHOST=/run/db PGUSER=bench PGDATABASE=postgres
as_nobody="${as_nobody[*]}"
tar -C /run -xf db.tar
chown -R 65534 /run/db
out=\$PWD
cd /run
\$as_nobody pg_ctl -D db -w -t 600 -l db/log -o "-k /run/db" start

cat >load.sh <<'END'
until [ \$(cat /sys/bus/event_source/devices/memsample/stats/samples) -ge 12000 ]; do
	pgbench -n -M prepared -c 4 -j 2 -t 200 || exit
done
END
perf mem --phys-data record -N -B -a -F 4000 -o perf.data -- \$as_nobody sh load.sh
\$as_nobody pg_ctl -D db -w -t 600 -m immediate stop
cp perf.data "\$out"
EOF
log=$("$ROOT/scripts/vm" --memory 768 --timeout 1200 -- sh -e guest.sh 2>&1)
equal "the guest runs and records it" 0 $?
matches "with memsample" memsample "$log"
matches "no transaction fails" '^number of failed transactions: 0 ' "$log"
[ -z "$keep" ] || cp perf.data "$keep"

check "backends meet at the same physical addresses" test 5 -le "$(
	perf script -f -F comm,pid,phys_addr |
		awk '$1 == "postgres" && $3 != "0" && !seen[$2, $3]++ && ++n[$3] == 3' | wc -l)"

perf mem share --symfs / -f --json >share.json
backends='select(all(.accesses[]; .comm == "postgres") and (.pids | length) > 1)'
equal "they write to lines of the shared segment" true \
	"$(jq "[.lines[] | $backends | select(.kind == \"shared_anon\" and .stores > 0)] | length > 0" \
		share.json)"
equal "and to no private memory of one another" "[]" \
	"$(jq -c "[.lines[] | $backends | select(.kind == \"anon\" and .stores > 0)]" share.json)"
equal "the locks are among them" true \
	"$(jq 'any(.lines[] | select(.stores > 0).accesses[]; .function // "" | test("Lock"))' share.json)"
equal "backends lead the pairs" '["postgres","postgres"]' "$(jq -c '.pairs[0].comms' share.json)"
equal "every sample is accounted for" "$(perf script -f -F addr | wc -l)" \
	"$(jq '[.lines[].samples, .unproven[].samples, .excluded[]] | add' share.json)"
equal "each line is in one finding" true \
	"$(jq '([.findings[].lines[]] | sort) == [range(.lines | length)]' share.json)"
equal "nothing but false sharing on enough samples has a fix" "[]" \
	"$(jq -c '[.findings[] | select(.fix and (.few_samples or (.verdict | IN("false", "mixed") | not)))]' \
		share.json)"
