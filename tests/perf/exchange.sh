#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Real recordings go both ways among our perf and the unpatched one, of both bases.

# shellcheck source=tests/lib/views.sh
. "$(dirname "$0")/../lib/views.sh"

# BUILD is build/ or build/7.3/, and either way both are looked for.
TOP=${BUILD%/7.3}
declare -A program=(
	[ours-6.12]=$TOP/bin/perf [stock-6.12]=$TOP/stock/bin/perf
	[ours-7.3]=$TOP/7.3/bin/perf [stock-7.3]=$TOP/7.3/stock/bin/perf
)
ALL=${*:-ours-6.12 stock-6.12 ours-7.3 stock-7.3}
declare -A options=([file]="" [stream]="" [-z file]=-z [-z stream]=-z [folder]=--threads)

# record WRITER FORM: writes perf.data
record()
{
	local command=("${program[$1]}" record -q -N --no-bpf-event -e '{page-faults:u,minor-faults:u}'
		       -c 1 -d --data-page-size --sample-cpu --period ${options[$2]:+"${options[$2]}"})

	rm -rf perf.data
	if [[ $2 == *stream ]]; then
		"${command[@]}" -o - true >perf.data
	else
		"${command[@]}" -o perf.data true
	fi
}

# samples READER FORM: every field of every sample, and then perf's status
samples()
{
	local command=("${program[$1]}" script --ns
		       -F "comm,pid,tid,cpu,time,period,event,addr,ip,dso,data_page_size")

	if [[ $2 == *stream ]]; then
		"${command[@]}" -i - < <(cat perf.data)
	else
		"${command[@]}" -i perf.data
	fi 2>errors | awk '{ $1 = $1; print }'
	echo "status $?"
}

# Unpatched 6.12 knows neither 7.3's compressed record nor, in a file, its longer
# attr. Our 7.3 writes a short one.
can_read()
{
	[[ $1 != stock-6.12 || $2 == *-6.12 || $3 == stream || ($2 == ours-7.3 && $3 != -z*) ]]
}

# check_reader READER WRITER FORM SAMPLES
check_reader()
{
	local count=$(($(wc -l <<<"$4") - 1)) name="$1 reads a $3 from $2"

	if [ ! -x "${program[$1]}" ]; then
		skip "$name" "$1 is not built"
		return
	fi
	equal "$name" "$4" "$(samples "$1" "$3")"
	[[ $1 == ours-* ]] || return 0
	"${program[$1]}" mem export --json -i perf.data >output 2>errors
	equal "and so does its perf mem export" "0 $count" "$? $(counted export)"
}

check_writer()
{
	local form reader own

	for form in file stream "-z file" "-z stream" folder; do
		record "$1" "$form"
		own=$(samples "$1" "$form")
		only "$1 reads its own $form" '^true .*minor-faults:u: .* 4K$' '^status [^0]' "$own"
		for reader in $ALL; do
			if [ "$reader" != "$1" ] && can_read "$reader" "$1" "$form"; then
				check_reader "$reader" "$1" "$form" "$own"
			fi
		done
	done
}

if ! perf record -q -N -B --no-bpf-event -o probe.data -e page-faults:u true 2>/dev/null; then
	skip "recordings go both ways" "this user may not record"
	exit
fi
for writer in $ALL; do
	if [ -x "${program[$writer]}" ]; then
		check_writer "$writer"
	else
		skip "recordings from $writer" "it is not built"
	fi
done
