#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The numbers in perf record's options are understood whole, or refused.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
exec </dev/null

record()
{
	perf record -N -B --no-bpf-event -e cpu-clock:u "$@" true
}

# frequency VALUE: what the recording's event has
frequency()
{
	rm -f perf.data
	record -q -o perf.data -F "$1" && perf evlist -F | sed 's/.*=//'
}

for value in 1x 1kk 1,000 99.5 -5 k "" 1e99 nan 4294967297; do
	refuses "-F '$value' is refused" "Invalid frequency" record --dry-run -F "$value"
done
for option in --count=1k --mmap-pages={4k,4M2,M,1\,4Mx} --mmap-flush={4k,1MB,1M5} \
	--max-size=1G5 --aio=2x --compression-level=1k --call-graph={fp\,1k,dwarf\,8k} \
	--clockid=1x --proc-map-timeout=4294967297 --realtime=4294967297 --delay=1s; do
	refuses "$option is refused" "Usage" record --dry-run "$option"
done
for value in 1h30 1month 1M5; do
	refuses "--switch-output=$value is refused" "switch-output" \
		record --dry-run --switch-output=$value
done
refuses "--ldlat 1k is refused" "numerical" perf mem record --ldlat 1k true
refuses "--ldlat doesn't wrap" "out of range" perf mem record --ldlat 4294967326 true

for option in --freq=max --count=1000 --mmap-pages={16,4M,4Mi,4096B,16\,1M} \
	--mmap-flush={4096,0x1000,4K,8G} --max-size=1Gb --aio=2 --compression-level=3 \
	--call-graph=fp,32 --clockid=1 --switch-output={10s,10sec,5min,1hour,2d,1G}; do
	check "$option is taken" record --dry-run "$option"
done

if record -q -o probe.data 2>/dev/null; then
	for pair in 1k=1000 0.11K=110 0.5kHz=500 99Hz=99 997=997 997.0=997 1e3=1000 099=99; do
		equal "-F ${pair%=*} records at ${pair#*=} Hz" "${pair#*=}" "$(frequency "${pair%=*}")"
	done
else
	skip "the recorded frequency" "this user may not record"
fi
