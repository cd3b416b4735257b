#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf mem share on real recordings of tests/workloads/share-workload.c, made in a guest.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

cat >guest.sh <<'EOF'
workload=$1
record="perf record -q -N -B --no-bpf-event -d"
sampled="-e memsample/accesses/ -F 2000"
faults="-e minor-faults -c 1"
loop='for i in $(seq 30); do /bin/true; done'
out=$PWD
cd /tmp

$record $sampled --phys-data -o cases.data "$workload" 20 posix memfd file sysv shared_anon \
	threads dontneed copies zero same_pid migrate inherited ksm
$record $sampled --phys-data -o copies.data "$workload" 40 copies
$record $faults --phys-data -o kernel.data "$workload" 0 kernel
$record $sampled --phys-data -a -o sampled.data taskset 1 sh -c "$loop; $workload 20 alternate"
$record $faults --phys-data -a -o faults.data taskset 1 sh -c "$loop; $workload 0 alternate dontneed"
setpriv --reuid 65534 --regid 65534 --clear-groups \
	$record $sampled -o user.data "$workload" 20 memfd threads copies
cp cases.data copies.data kernel.data sampled.data faults.data user.data "$out"
EOF
workload=$BUILD/tests/share-workload
check "the guest records" "$ROOT/scripts/vm" --numa --memory 768 --timeout 900 -- \
	sh -e guest.sh "$workload"

# The guest sees our files under other inode numbers, so --symfs has to vouch for them.
for name in cases copies kernel sampled faults user; do
	perf mem share --symfs / -f -i $name.data --json >$name.json 2>$name.err
	fields=comm,pid,addr,ip,sym
	[ $name = user ] || fields+=,phys_addr
	perf script -f -i $name.data -F $fields >$name.raw 2>/dev/null
	equal "$name: every sample is accounted for" \
		"$(perf script -f -i $name.data -F addr | wc -l)" \
		"$(jq '[.lines[].samples, .unproven[].samples, .excluded[]] | add' $name.json)"
done

# rows RECORDING CASE FILTER [LIST]: the case's own line, by its place in the page.
rows()
{
	jq -r --arg case "$2" "[.${4:-lines}[] | select(any(.accesses[]; .comm == \$case and
		(.vaddr | test(\"7c[08]$\")) and (.function | IN(\"produce\", \"consume\", \"peek\")))) |
		$3] | join(\" \")" "$1.json"
}

# frames RECORDING CASE MOST: how many frames of its line had samples of at least MOST processes.
# The function is needed to tell that line, as a stack may start at the same place in a page.
frames()
{
	awk -v case="$2" -v most="$3" '$1 == case && $3 ~ /7c[08]$/ && $NF != "0" &&
		$(NF - 1) ~ /^(produce|consume|peek)$/ {
			frame = substr($NF, 1, length($NF) - 3)
			if (!seen[frame, $2]++ && ++pids[frame] == most) n++
		} END { print n + 0 }' "$1.raw"
}

# unshared RECORDING CASE: "unshared" if the case's line has samples, and no row, proven or not.
unshared()
{
	local found

	found=$(rows "$1" "$2" .verdict && rows "$1" "$2" .doubt unproven) || return
	if ! grep -qE "^ *$2 +[0-9]+ +[0-9a-f]+7c[08]\b" "$1.raw"; then
		echo "no samples"
	elif [ "$(jq .samples "$1.json")" -gt 0 ]; then
		echo "${found:-unshared}"
	fi
}

for kind in posix memfd file sysv shared_anon; do
	equal "$kind: false sharing between two processes" "false $kind 0x7c0 2" \
		"$(rows cases $kind '.verdict, .kind, .offset, (.pids | length)')"
done
equal "each process has its own address" 2 \
	"$(rows cases posix '[.accesses[].vaddr[:-3]] | unique | length')"
equal "with function and source line" "produce share-workload.c consume share-workload.c" \
	"$(rows cases posix '.accesses[] | .function, (.source | sub(":[0-9]+$"; ""))')"
equal "threads share a variable" "false global+0x7c0 1 2" \
	"$(rows cases threads '.verdict, .symbol, (.pids, .tids | length)')"
equal "a segment's members are named" "struct page.produced struct page.consumed" \
	"$(rows cases posix '.accesses[].variable')"
equal "and a variable's" "global.produced global.consumed" \
	"$(rows cases threads '.accesses[].variable')"
equal "with their sizes, and a share of the time" "8 8 true" \
	"$(rows cases threads '.accesses[].size, .time_percent > 0')"
matches "--no-type-profile leaves the symbol" '= global\+0x7c8: written by 1 thread' \
	"$(perf mem share --symfs / -f -i cases.data --all --no-type-profile)"

equal "a line that migrates is in two frames" 2 "$(frames cases migrate 2)"
equal "and in one row" "false 2" "$(rows cases migrate '.verdict, (.paddrs | length)')"
equal "a page is common after fork, and only read while it is" "read-only 2" \
	"$(rows cases inherited '.verdict, (.pids | length)')"

check "MADV_DONTNEED hands frames to and fro" test "$(frames cases dontneed 2)" -gt 0
equal "private copies have a frame each" "2 0" "$(frames cases copies 1) $(frames cases copies 2)"
equal "two processes read the zero page" 1 "$(frames cases zero 2)"
matches "the holders of one pid get the same frames" '^[1-7]$' "$(frames cases same_pid 1)"
for name in dontneed copies zero same_pid; do
	equal "$name: no sharing, proven or not" unshared "$(unshared cases $name)"
done
equal "the footer has the reasons" true \
	"$(jq '.excluded | .zero_page >= 30 and .frame_reused > 0' cases.json)"
# Among the other cases a copy's frame is often a reused one, and that reason comes first.
equal "and counts the copies" true "$(jq '.excluded.private_copy >= 30' copies.json)"
equal "pages that KSM merged are unproven" "|merged" \
	"$(rows cases ksm .verdict)|$(rows cases ksm .doubt unproven)"

equal "the kernel's access to a user's buffer is sharing" "unknown shared_anon 2 true" \
	"$(rows kernel kernel '.verdict, .kind, (.pids | length), any(.accesses[]; .ip > "0xff")')"

for name in sampled faults; do
	check "system-wide, $name: mmap() hands frames to and fro" \
		test "$(frames $name alternate 2)" -gt 0
	equal "that is no sharing" unshared "$(unshared $name alternate)"
	equal "and is counted" true "$(jq '.excluded.frame_reused >= 8' $name.json)"
done
check "the shell loop was sampled" grep -qE '^ *(sh|true) ' sampled.raw
# Only the workload's semaphores and perf's ring buffers are written and shared.
equal "the shell loop has no written sharing" "[]" \
	"$(jq -c '[.lines[] | select(.stores > 0 and (.pids | length) > 1 and .kind != "shared_anon" and
		.kind != "special")]' sampled.json)"
equal "nor any in the private memory that it faults in" "[]" \
	"$(jq -c '[.lines[] | select(.kind == "anon" and (.pids | length) > 1)]' faults.json)"
equal "while it does share its libraries" true \
	"$(jq 'any(.lines[]; (.object | test("libc")) and (.pids | length) >= 30)' faults.json)"

matches "an unprivileged recording falls back, and says so" "by object and offset" "$(<user.err)"
equal "it finds the same sharing, and no copies" "false false unshared" \
	"$(rows user memfd .verdict) $(rows user threads .verdict) $(unshared user copies)"
