#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The reports of perf mem on Arm SPE packets and on a real AMD IBS recording.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
exec </dev/null

# Two processes share a line. Each access also makes l1d-access and tlb-access samples.
packets="process=200 process=100
	cpu-buffer=0
	pc=0x400100 context=100 store events=0x16 va=0xffff80000040 pa=0x80001040 time=10
	pc=0x400104 context=100 load events=0x16 va=0xffff80001008 pa=0x100002008 time=40
	pc=0x400108 context=100 branch events=0x82 target=0x400000 time=50
	pc=0x40010c context=100 load events=0x16 va=0xffff80002000 time=60
	pc=0x400100 context=100 store events=0x16 va=0xffff80000040 pa=0x80001040 time=70
	cpu-buffer=3
	pc=0x400110 context=200 load events=0x16 va=0xffff80000040 pa=0x80001040 time=20
	pc=0x400110 context=200 load events=0x16 va=0xffff80000040 pa=0x80001040 time=30"

# columns NAME,... FILE: those columns of perf mem export, for fields with no comma
columns()
{
	perf mem export -i "$2" 2>/dev/null | awk -F, -v names="$1" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; n = split(names, name); next }
		{ for (i = 1; i <= n; i++) printf "%s%s", $at[name[i]], i < n ? "," : "\n" }'
}

# report_spe KIND FILE: standard input is the pipe's content, if FILE is "-".
report_spe()
{
	local kind=$1 file=$2

	matches "$kind: share finds the line" "0x80001040 +true +4 +2 +2 .*/spe/ring\+0x40" \
		"$(perf mem share -i "$file" 2>&1 <pipe.data)"
	matches "$kind: nodes places each address once" "^# 5 samples: 2 local, 3 remote" \
		"$(perf mem nodes -i "$file" 2>&1 <pipe.data)"
	matches "$kind: pages has no sizes" "^# 6 samples .*unknown 100" \
		"$(perf mem pages -i "$file" 2>&1 <pipe.data)"
	matches "$kind: and says why" "Arm SPE records carry no page size" \
		"$(perf mem pages -i "$file" 2>&1 <pipe.data)"
	equal "$kind: export has a row per access" \
		"spe,4096,, spe,4096,0x100002008, $(printf 'spe,4096,0x80001040, %.0s' 1 2 3 4 | xargs)" \
		"$(columns source,period,paddr,page_size "$file" <pipe.data | sort | xargs)"
}

test_spe()
{
	"$BUILD/tests/mkspe" perf.data <<<"$packets"
	"$BUILD/tests/mkspe" pipe.data pipe <<<"$packets"
	perf inject --itrace=fmtaM -i perf.data -o injected.data 2>/dev/null

	report_spe "SPE packets" perf.data
	report_spe "SPE in a pipe" -
	report_spe "injected SPE" injected.data
}

test_spe_without_privilege()
{
	sed -E 's/ pa=[0-9a-fx]+//' <<<"$packets" | "$BUILD/tests/mkspe" perf.data no-pa-enable

	refuses "without pa_enable, nodes names the option" "--phys-data" perf mem nodes
	equal "and export says why addresses are unknown" not_recorded \
		"$(columns paddr_unknown perf.data | sort -u)"
}

test_bogus_ibs_addresses()
{
	local file=ibs-zen4-ring.data command

	have_recording $file "bogus IBS addresses are unknown" || return 0
	for command in share pages nodes heatmap; do
		matches "real IBS: $command leaves out the bogus addresses" "^# +1298 +paddr_bogus" \
			"$(perf mem $command -i $file 2>&1)"
	done
	equal "real IBS: export gives them no value" "1298 ,bogus" \
		"$(columns paddr,paddr_unknown $file | grep bogus | uniq -c | xargs)"
	# The driver sets the TLB level only if DcLinAddrValid is set.
	equal "real IBS: they are the addresses without DcLinAddrValid" "1298 low,invalid 5855 real,valid" \
		"$(perf script -i $file -F data_src,phys_addr 2>/dev/null | awk '$NF != "0" {
			print (length($NF) > 3 ? "real," : "low,") (/TLB N\/A/ ? "invalid" : "valid") }' |
			sort | uniq -c | xargs)"
}

test_spe
test_spe_without_privilege
test_bogus_ibs_addresses
