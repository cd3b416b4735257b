#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf mem share on constructed recordings, and on real ones of IBS and PEBS.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# perf reads a pipe on its standard input in preference to perf.data.
exec </dev/null

LOAD="sample data_src=load" STORE="sample data_src=store"
SHM="mmap /dev/shm/ring dev=0:20 ino=7 shared" ANON="mmap //anon" FILE="mmap /data dev=8:1 ino=9"

record()
{
	"$BUILD/tests/mkdata" perf.data
}

json()
{
	perf mem share --json "${@:2}" 2>errors </dev/null | jq -cr "$PLAIN_NUMBERS $1"
}

# finds NAME EXPECTED [OPTION...] <SCRIPT
# EXPECTED has "verdict:samples" for a line, "doubt?samples" for an unproven one,
# and "reason=samples" for what was left out.
finds()
{
	record
	equal "$1" "$2" "$(json '[(.lines[] | "\(.verdict):\(.samples)"),
		(.unproven[] | "\(.doubt)?\(.samples)"),
		(.excluded | to_entries[] | "\(.key)=\(.value)")] | join(" ")' "${@:3}")"
}

# in_segment ACCESS...: each is a pid, "r", "w" or "?", and an offset, as in 1w8.
in_segment()
{
	local access pid
	local -A source=([r]=load [w]=store [?]=na)

	for pid in 1 2 3; do
		echo "comm p$pid pid=$pid exec"
		echo "$SHM pid=$pid start=0x${pid}0000"
	done
	for access; do
		pid=${access:0:1}
		echo "sample pid=$pid data_src=${source[${access:1:1}]}" \
			"addr=$((pid * 0x10000 + ${access:2})) phys=$((0x5000 + ${access:2}))"
	done
}

test_verdicts()
{
	local size

	finds "a write that another reads is true sharing" true:2 < <(in_segment 1w0 2r0)
	finds "so are two writes" true:2 < <(in_segment 1w8 2w8)
	finds "writes to two offsets are false sharing" false:2 < <(in_segment 1w0 2w8)
	finds "so is a read beside a write" false:2 < <(in_segment 1w0 2r8)
	finds "a lock beside counters is mixed" mixed:4 < <(in_segment 1w0 2w0 1w8 2w16)
	finds "a writer's own other offset harms nobody" true:3 < <(in_segment 1w0 1w8 2r0)
	finds "no write is read-only" read-only:2 < <(in_segment 1r0 2r8)
	matches "which a recording of loads can't vouch for" "No store was sampled" "$(<errors)"
	finds "no load or store bit is unknown" unknown:2 < <(in_segment '1?0' '2?0')
	matches "its evidence counts samples" ' 0x20000 +1  0x0$' "$(perf mem share -i perf.data)"
	finds "one such access may have been a write" unknown:2 < <(in_segment 1r0 '2?0')
	finds "one thread shares nothing" not_shared=2 < <(in_segment 1w0 1w8)
	finds "nor do two lines" not_shared=2 < <(in_segment 1w56 2w64)
	finds "--page joins them" false:2 --page < <(in_segment 1w56 2w64)
	finds "so does --line-size" false:2 --line-size 128 < <(in_segment 1w56 2w64)
	finds "--page joins the ends of a page" false:2 --page < <(in_segment 1w0 2w4088)
	finds "a long line has its ends, and no more" "false:2 not_shared=1" --line-size 256 \
		< <(in_segment 1w0 2w248 3w256)
	finds "and a recorded size" false:2 < <(
		echo "feature 20 u32=1 u32=1 u32=1 u32=128 u32=1 u32=1 string=Data string=1K string=0"
		in_segment 1w56 2w64)
	finds "written lines come first, by samples" "false:3 true:2 read-only:4" \
		< <(in_segment 1r0 1r0 2r0 2r0 1w64 2r64 1w128 2w136 2w136)
	record < <(for pid in 1 2; do
		echo "$SHM pid=$pid start=0x10000 len=32K"
		for frame in 0x300002 0x5 0x100007 0x300001; do
			echo "$LOAD pid=$pid addr=$((0x10000 + frame % 8 * 4096)) phys=${frame}000"
		done
	done)
	equal "and then by address" "0x5000 0x100007000 0x300001000 0x300002000" \
		"$(json '[.lines[].paddr] | join(" ")')"

	for size in 48 0 4 8192 4294967360 -64 64k ""; do
		refuses "a line size of '$size'" "power of 2" perf mem share --line-size "$size"
	done
	refuses "--page with --line-size" "exclude" perf mem share --page --line-size 64
}

test_rows()
{
	local table

	record <<-EOF
		$(in_segment)
		comm worker pid=1 tid=4
		$STORE pid=1 tid=4 addr=0x10048 phys=0x5048 ip=0x401000 repeat=3
		$LOAD pid=1 tid=4 addr=0x10048 phys=0x5048 ip=0x402000 repeat=4 weight=10
		sample data_src=load,hitm pid=2 addr=0x20050 phys=0x5050 ip=0x403000 weight=60
		$LOAD pid=2 addr=0x20080 phys=0x5080
		$LOAD pid=3 addr=0x30080 phys=0x5080
	EOF
	equal "a row's fields" '["0x5040","false",8,5,3,1,20,[1,2],[2,4],"/dev/shm/ring","posix","0x40"]' \
		"$(json '.lines[0] | [.paddr, .verdict, .samples, .loads, .stores, .hitm, .latency,
			.pids, .tids, .object, .kind, .offset]')"
	equal "its evidence, with the store's instruction" \
		'[[8,1,4,"worker","0x10048",4,3,"0x401000"],[16,2,2,"p2","0x20050",1,0,"0x403000"]]' \
		"$(json '.lines[0].accesses | map([.offset, .pid, .tid, .comm, .vaddr, .loads,
			.stores, .ip])')"
	equal "the pairs" '[[[1,2],8,1,1],[[2,3],2,1,0]]' \
		"$(json '.pairs | map([.pids, .samples, .lines, .written])')"
	equal "the CSV" \
		$'0x5040,false,8,5,3,1,20.00,2,1 2,/dev/shm/ring,posix,0x40,,,,93.33,1,0,/dev/shm/ring,\r' \
		"$(perf mem share --csv | sed -n 2p)"

	table=$(perf mem share)
	matches "the table's row" '^  0x5040 +false +8 +5 +3 +1 +20 +2 +2  /dev/shm/ring\+0x40$' "$table"
	matches "its evidence" '^ +\+0x8 +worker +1/4 +0x10048 +4 +3  0x401000$' "$table"
	matches "its pairs" '^  p1 +1  p2 +2 +8 +1 +1$' "$table"

	in_segment 1w0 2w8 | record
	only "HITM and latency are shown only if there are any" '0x5000 +false' 'HITM|Lat' "$(perf mem share)"

	# shellcheck disable=SC2046 # one access a word
	in_segment $(seq -f '1w%g' 0 4 2047) $(seq -f '2r%g' 0 64 2047) | record
	table=$(perf mem share)
	equal "the table has the top rows" 20 "$(grep -c ' true ' <<<"$table")"
	equal "each with a short list that has both threads" "20 20" \
		"$(grep -c 'and 10 more offsets' <<<"$table") $(grep -cE '\+0x0 +p2' <<<"$table")"
	equal "--all has all" 544 "$(perf mem share --all | grep -c '^ *+0x')"
	equal "so have JSON and CSV" "32 33" "$(json '.lines | length') $(perf mem share --csv | wc -l)"
}

test_objects()
{
	local kind path name

	while IFS='|' read -r kind path name; do
		record <<-EOF
			mmap "$path" pid=1 start=0x10000 len=16K dev=0:1 ino=3 shared
			mmap "$path" pid=2 start=0x20000 pgoff=8K dev=0:1 ino=3 shared
			$STORE pid=1 addr=0x12040 phys=0x5040
			$STORE pid=2 addr=0x20048 phys=0x5048
		EOF
		equal "$kind: the object and offset" "$kind $name 0x2040" \
			"$(json '.lines[] | "\(.kind) \(.object) \(.offset)"')"
	done <<-EOF
		file|/var/db|/var/db
		sysv|/SYSV0000002a (deleted)|SYSV0000002a id 3
		posix|/dev/shm/ring|/dev/shm/ring
		memfd|/memfd:ring (deleted)|memfd:ring
		shared_anon|/dev/zero (deleted)|[shared anon]
	EOF

	finds "one name may be two objects" frame_reused=2 <<-EOF
		mmap /memfd:ring pid=1 start=0x10000 dev=0:1 ino=3 shared
		mmap /memfd:ring pid=2 start=0x10000 dev=0:1 ino=4 shared
		$STORE pid=1 addr=0x10000 phys=0x5000
		$STORE pid=2 addr=0x10000 phys=0x5000
	EOF
	finds "so may one inode number" frame_reused=2 <<-EOF
		$FILE gen=1 pid=1 start=0x10000 shared
		$STORE pid=1 addr=0x10000 phys=0x5000
		$FILE gen=2 pid=2 start=0x10000 shared
		$STORE pid=2 addr=0x10000 phys=0x5000
	EOF
	finds "and two names one object" true:2 <<-EOF
		$FILE pid=1 start=0x10000 shared
		mmap /link dev=8:1 ino=9 pid=2 start=0x20000 shared
		$STORE pid=1 addr=0x10000 phys=0x5000
		$LOAD pid=2 addr=0x20000 phys=0x5000
	EOF
	finds "a name in two frames at once is two objects" not_shared=4 <<-EOF
		mmap /dev/shm/ring pid=1 start=0x10000 shared
		mmap /dev/shm/ring pid=2 start=0x10000 shared
		$(twice "$STORE pid=1 addr=0x10000 phys=0x5000" "$STORE pid=2 addr=0x10000 phys=0x6000")
	EOF
}

twice()
{
	printf '%s\n' "$@" "$@"
}

# A process with a private page, and all samples at its start unless they say otherwise.
PARENT="comm parent pid=1 exec
	$ANON pid=1 start=0x10000
	set addr=0x10000 phys=0x5000"

test_reuse()
{
	finds "threads share private memory" true:2 <<-EOF
		$PARENT
		$STORE pid=1
		$LOAD pid=1 tid=2
	EOF
	finds "but not a frame that comes back at another address" frame_reused=2 <<-EOF
		$PARENT
		$ANON pid=1 start=0x20000
		$STORE pid=1
		$STORE pid=1 tid=2 addr=0x20000
	EOF
	finds "or in a new mapping at the same one" frame_reused=2 <<-EOF
		$PARENT
		$STORE pid=1
		$ANON pid=1 start=0x10000
		$STORE pid=1 tid=2
	EOF
	finds "mprotect() makes no new memory" true:2 <<-EOF
		$PARENT
		$STORE pid=1
		$ANON pid=1 start=0x10000 prot=r
		$LOAD pid=1 tid=2
	EOF
	finds "nor does a neighbour that the kernel merges" true:2 <<-EOF
		$PARENT
		$STORE pid=1
		$ANON pid=1 start=0xf000 len=8K
		$LOAD pid=1 tid=2
	EOF
	finds "two live processes alternate mmap() and munmap()" frame_reused=8 <<-EOF
		$PARENT
		fork pid=2 ppid=1
		$(twice "$ANON pid=1 start=0x10000" "$LOAD pid=1" "$STORE pid=1" \
			"$ANON pid=2 start=0x10000" "$LOAD pid=2" "$STORE pid=2")
	EOF
	finds "or MADV_DONTNEED, which leaves no record" private_copy=8 <<-EOF
		$PARENT
		fork pid=2 ppid=1
		$(twice "$STORE pid=1" "$LOAD pid=1" "$STORE pid=2" "$LOAD pid=2")
	EOF
	finds "the same, seen in page faults" private_copy=4 <<-EOF
		event minor-faults type=1 config=5 without=data_src
		$PARENT
		fork pid=2 ppid=1
		$(twice "sample pid=1" "sample pid=2")
	EOF
	finds "a frame's next use does not join a shared line" "true:2 frame_reused=1" <<-EOF
		$(in_segment 1w0 2r0)
		$ANON pid=3 start=0x90000
		$STORE pid=3 addr=0x90000 phys=0x5000
	EOF
	finds "a pid that is used again" frame_reused=2 <<-EOF
		$PARENT
		fork pid=2 ppid=1
		$STORE pid=2
		exit pid=2
		fork pid=2 ppid=1
		$STORE pid=2 tid=3
	EOF
	finds "even if the new one's FORK record is lost" frame_reused=2 <<-EOF
		$PARENT
		$STORE pid=1
		exit pid=1
		$STORE pid=1
	EOF
	record <<-EOF
		$(in_segment 1w0 2r0)
		comm next pid=2 exec
		$SHM pid=2 start=0x20000
		$LOAD pid=2 addr=0x20000 phys=0x5000
	EOF
	equal "a process makes no pair with itself across an exec" "[[1,2],[1,2]]" \
		"$(json '.pairs | map(.pids)')"
	finds "an exec starts other memory" frame_reused=2 <<-EOF
		$PARENT
		$STORE pid=1 tid=2
		$PARENT
		$STORE pid=1
	EOF
	finds "but no other thread" not_shared=2 < <(in_segment 1w0; in_segment 1w8)
}

test_copies()
{
	local files="$FILE pid=1 start=0x10000"$'\n'"$FILE pid=2 start=0x20000"

	finds "copies of a file's page" private_copy=2 <<-EOF
		$files
		$STORE pid=1 addr=0x10000 phys=0x5000
		$STORE pid=2 addr=0x20000 phys=0x6000
	EOF
	finds "the page itself, until it is copied" "read-only:2 private_copy=2" <<-EOF
		$files
		$LOAD pid=1 addr=0x10000 phys=0x5000
		$LOAD pid=2 addr=0x20000 phys=0x5000
		$STORE pid=2 addr=0x20000 phys=0x5000
		$STORE pid=2 addr=0x20000 phys=0x6000
	EOF
	finds "copies that get one frame in turn" frame_reused=3 <<-EOF
		$files
		$STORE pid=1 addr=0x10000 phys=0x5000
		exit pid=1
		$STORE pid=2 addr=0x20000 phys=0x5000
		$LOAD pid=2 addr=0x20000 phys=0x5000
	EOF
	finds "with no store seen, those are unproven" "in_turn?2" <<-EOF
		$files
		$LOAD pid=1 addr=0x10000 phys=0x5000
		exit pid=1
		$LOAD pid=2 addr=0x20000 phys=0x5000
	EOF
	finds "a read-only mapping has no copies" read-only:2 <<-EOF
		$FILE pid=1 start=0x10000 prot=r
		$FILE pid=2 start=0x20000 prot=r
		$LOAD pid=1 addr=0x10000 phys=0x5000
		exit pid=1
		$LOAD pid=2 addr=0x20000 phys=0x5000
	EOF
	finds "a private mapping sees a shared one's writes" true:2 <<-EOF
		$FILE pid=1 start=0x10000
		$FILE pid=2 start=0x20000 shared
		$LOAD pid=1 addr=0x10000 phys=0x5000
		$STORE pid=2 addr=0x20000 phys=0x5000
	EOF
	finds "an MMAP record does not say which a file is" "no_flags?2" <<-EOF
		raw 1 misc=0x2002 sample_id pid=1 u32=1 u32=1 u64=0x10000 u64=4096 u64=0 name=/data
		raw 1 misc=0x2002 sample_id pid=2 u32=2 u32=2 u64=0x20000 u64=4096 u64=0 name=/data
		$STORE pid=1 addr=0x10000 phys=0x5000
		$STORE pid=2 addr=0x20000 phys=0x5000
	EOF
	equal "CSV gives an unproven line no verdict" unproven \
		"$(perf mem share --csv | sed -n 2p | cut -d, -f2)"
}

test_fork()
{
	local old="set tick=0 time=0
		mmap /bin/server dev=8:1 ino=2 prot=rx start=0x400000"

	finds "a page is common after fork()" "read-only:2 private_copy=1" <<-EOF
		$PARENT
		$STORE pid=1
		fork pid=2 ppid=1
		$LOAD pid=2
		$LOAD pid=1
	EOF
	finds "also between siblings, and in their children" read-only:2 <<-EOF
		$PARENT
		fork pid=2 ppid=1
		fork pid=3 ppid=1
		fork pid=4 ppid=3
		$LOAD pid=2
		$LOAD pid=4
	EOF
	finds "until it is written: the frame's last holder has it alone" \
		"read-only:2 not_shared=1 private_copy=2" <<-EOF
		$PARENT
		fork pid=2 ppid=1
		$LOAD pid=1
		$LOAD pid=2
		$STORE pid=2 phys=0x6000
		$STORE pid=1
		$LOAD pid=1
	EOF
	finds "a parent's threads still share what they write" "false:2 read-only:2" <<-EOF
		$PARENT
		fork pid=2 ppid=1
		$LOAD pid=1
		$LOAD pid=2
		$STORE pid=1
		$STORE pid=1 tid=3 addr=0x10008 phys=0x5008
	EOF
	finds "a frame that the parent has left is no longer its child's" \
		"in_turn?2 not_shared=1" <<-EOF
		$PARENT
		$LOAD pid=1
		$LOAD pid=1 phys=0x6000
		fork pid=2 ppid=1
		$LOAD pid=2
	EOF
	finds "the fork() may be older than the recording" read-only:2 <<-EOF
		$old pid=2
		$old pid=3
		raw 7 misc=0x2000 sample_id u32=2 u32=1 u32=2 u32=1 u64=0
		raw 7 misc=0x2000 sample_id u32=3 u32=1 u32=3 u32=1 u64=0
		$ANON pid=2 start=0x10000
		$ANON pid=3 start=0x10000
		set tick=1000 time=1000 addr=0x10000 phys=0x5000
		$LOAD pid=2
		$LOAD pid=3
	EOF
}

test_merged()
{
	local readers

	readers="$PARENT
		$ANON pid=2 start=0x20000
		$(twice "$LOAD pid=1" "$LOAD pid=1 tid=3" "$LOAD pid=2 addr=0x20000")"

	finds "the zero page" zero_page=6 <<-EOF
		node 0 cpus=0-3 blocks=0
		feature 22 hex=4d454d4c41594f31 u32=0 u32=0 u64=0x5000 u64=0x6000 u64=0 u64=0
		$readers
	EOF
	finds "KSM, or a zero page that was not recorded, is unproven" "merged?6" <<<"$readers"
	matches "the footer says why" '^# +6  merged .*KSM' "$(perf mem share)"
	finds "whatever its frame held before" "merged?6 in_turn?3" <<-EOF
		$FILE pid=8 start=0x10000
		$FILE pid=9 start=0x10000
		$LOAD pid=8 addr=0x10000 phys=0x5000 repeat=2
		exit pid=8
		$LOAD pid=9 addr=0x10000 phys=0x5000
		exit pid=9
		$readers
	EOF
	finds "also in the frame in which one of the pages was filled" "merged?6 not_shared=1" <<-EOF
		$PARENT
		$STORE pid=1 addr=0x10800 phys=0x5800
		$ANON pid=2 start=0x20000
		$(twice "$LOAD pid=1" "$LOAD pid=1 tid=3" "$LOAD pid=2 addr=0x20000")
	EOF
	finds "but a page that is written again was not merged" frame_reused=4 <<-EOF
		$PARENT
		$ANON pid=2 start=0x20000
		$STORE pid=1
		$LOAD pid=2 addr=0x20000
		$STORE pid=1
		$LOAD pid=1
	EOF
}

test_lost()
{
	local one="$STORE pid=1 addr=0x10000" two="$STORE pid=2 addr=0x20008"

	finds "after lost records, other frames may be other mappings" "read-only:2 lost?2" <<-EOF
		$(in_segment 1r0 2r0)
		lost 2
		$one phys=0x6000
		$two phys=0x7008
	EOF
	finds "and a frame that is handed on may be too" "lost?2" <<-EOF
		$(in_segment)
		lost 2
		$one phys=0x6000
		$two phys=0x6008
	EOF
	finds "a frame that is used by turns is proof" false:4 <<-EOF
		$(in_segment)
		lost 2
		$(twice "$one phys=0x6000" "$two phys=0x6008")
	EOF
	finds "so is the frame that the page had before" false:2 <<-EOF
		$(in_segment 1w0)
		lost 2
		$two phys=0x5008
	EOF
	finds "without frames there is none" "read-only:2 lost?4" <<-EOF
		event mem without=phys
		$(in_segment 1r0 2r0)
		lost 2
		$(twice "$one" "$two")
	EOF
	finds "a page may no longer be common after fork()" "lost?2" <<-EOF
		$PARENT
		fork pid=2 ppid=1
		lost 2
		$LOAD pid=1
		$LOAD pid=2
	EOF
	finds "threads need no mapping" true:2 <<-EOF
		$PARENT
		lost 2
		$STORE pid=1
		$LOAD pid=1 tid=2
	EOF
}

test_migration()
{
	finds "a line that migrates, and comes back" false:6 <<-EOF
		$(in_segment 1w0 2w8)
		$STORE pid=1 addr=0x10000 phys=0x9000
		$STORE pid=2 addr=0x20008 phys=0x9008
		$STORE pid=1 addr=0x10000 phys=0x5000
		$STORE pid=2 addr=0x20008 phys=0x5008
	EOF
	equal "has both addresses, and its evidence once" '[["0x5000","0x9000"],[3,3]]' \
		"$(json '.lines[0] | [.paddrs, [.accesses[].stores]]')"
	finds "in private memory too" true:3 <<-EOF
		$PARENT
		$STORE pid=1
		$LOAD pid=1 tid=2
		$LOAD pid=1 tid=3 phys=0x9000
	EOF
	finds "and in a page that is common after fork()" read-only:4 <<-EOF
		$PARENT
		fork pid=2 ppid=1
		$LOAD pid=1
		$LOAD pid=2
		$LOAD pid=1 phys=0x9000
		$LOAD pid=2 phys=0x9000
	EOF
	finds "threads that never met in a frame are unproven" "moved?2" <<-EOF
		$PARENT
		$STORE pid=1
		$STORE pid=1 tid=2 phys=0x9000
	EOF
}

test_kernel()
{
	local direct="kernel addr=0xffff888000005000 phys=0x5000"

	finds "the kernel writes to a user's buffer" true:2 <<-EOF
		$(in_segment 1r0)
		$STORE pid=2 kernel ip=0xffffffff81000000 addr=0x20000 phys=0x5000
	EOF
	equal "which has its object" /dev/shm/ring "$(json '.lines[0].object')"
	finds "or does so through its own mapping" true:3 <<-EOF
		$PARENT
		$LOAD pid=1
		$STORE pid=2 $direct
		$LOAD pid=1
	EOF
	finds "clearing a frame for its next user is not that" not_shared=2 <<-EOF
		$PARENT
		$LOAD pid=1
		$STORE pid=2 $direct
	EOF
	finds "the kernel's allocations are unproven" "kernel?2" <<-EOF
		$STORE pid=1 $direct
		$STORE pid=2 $direct
	EOF
	finds "its variables are not" true:2 <<-EOF
		mmap [kernel.kallsyms]_text kernel start=0xffffffff81000000 len=32M prot=rx
		set kernel addr=0xffffffff82000000 phys=0x2000000
		$STORE pid=1
		$STORE pid=2
	EOF
}

test_missing()
{
	finds "without mappings, processes are unproven and threads are not" "true:2 unmapped?2" <<-EOF
		$STORE pid=1 addr=0x10000 phys=0x5000
		$STORE pid=2 addr=0x20000 phys=0x5000
		$STORE pid=1 addr=0x11000 phys=0x6000
		$STORE pid=1 tid=3 addr=0x11000 phys=0x6000
	EOF
	finds "without virtual addresses, threads are too" "unmapped?2" <<-EOF
		event mem without=addr
		$STORE pid=1 phys=0x5000
		$STORE pid=1 tid=2 phys=0x5000
	EOF
	finds "unknown addresses are not an address" "true:2 no_address=1 paddr_unknown=3 paddr_bogus=2" <<-EOF
		$(in_segment)
		$STORE pid=1 addr=0x10000 phys=0
		$STORE pid=2 addr=0x20000 phys=0
		$STORE pid=1 addr=0x10000 phys=0x5000
		$STORE pid=2 addr=0x20000 phys=0x5000
		$STORE pid=2 addr=0x20000 phys=0
		$STORE pid=1 addr=0 phys=0x40
		$STORE pid=2 addr=0 phys=0x40
		$STORE pid=2 addr=0 phys=0
	EOF
	matches "the footer counts them" '^# Left out: 6 of 8 samples' "$(perf mem share)"

	finds "without physical addresses: object and offset, and no copies" \
		"false:2 true:2 private_copy=2" <<-EOF
		event mem without=phys
		$(in_segment 1w0 2w8)
		$FILE pid=1 start=0x50000
		$FILE pid=2 start=0x50000
		$STORE pid=1 addr=0x50000
		$STORE pid=2 addr=0x50000
		$ANON pid=1 start=0x60000
		$STORE pid=1 addr=0x60000
		$STORE pid=1 tid=4 addr=0x60000
	EOF
	equal "no address is made up" "false null" "$(json '"\(.physical) \(.lines[0].paddr)"')"
	matches "the table says so" "^# No physical addresses.*object and offset" "$(perf mem share)"
}

test_many_processes()
{
	seq 600 | awk -v shm="$SHM" '{
		print shm, "start=0x10000 pid=" $1
		print "sample addr=0x10000 phys=0x5000 pid=" $1, "repeat=" 1 + ($1 > 88)
	}' | record
	equal "a row has all of 600 processes, and the pairs the busiest 512" "[600,130816,89]" \
		"$(json '[(.lines[0].pids | length), (.pairs | length), .pairs[0].pids[0]]')"
	matches "which it says" "88 more" "$(<errors)"
}

# A few pids, addresses and frames, mapped, forked and reused at random.
test_chaos()
{
	local seed

	for seed in 1 2 3; do
		awk -v seed=$seed -v shm="$SHM" -v file="$FILE" -v anon="$ANON" '
			function pick(n) { return int(rand() * n) }
			BEGIN {
				srand(seed)
				maps[0] = shm; maps[1] = file; maps[2] = maps[3] = anon
				for (i = 0; i < 3000; i++) {
					pid = 1 + pick(6); page = 65536 + 4096 * pick(8); offset = 32 * pick(4)
					if (i % 4 == 0 && rand() < 0.6)
						print maps[pick(4)], "pid=" pid, "start=" page, "len=" 4096 * (1 + pick(3))
					else if (i % 40 == 1)
						print "fork pid=" pid, "ppid=" 1 + pick(6)
					else if (i % 100 == 2)
						print pick(2) ? "exit" : "comm x exec", "pid=" pid
					print "sample pid=" pid, "tid=" pid + 10 * pick(2),
						"data_src=" (pick(4) ? "load" : "store"),
						pick(20) ? "addr=" page + offset : "addr=0xffff888000001000",
						"phys=" (pick(20) ? 4096 * (1 + pick(12 * seed ^ 3)) + offset : 0)
				}
			}' | record
		equal "random history, seed $seed: the totals add up" "[3000,3000]" \
			"$(json '[.samples, ([.lines[].samples, .unproven[].samples, .excluded[]] | add)]')"
		json '.lines[] | select(.stores > 0 and .kind != "posix") |
			[.accesses[] | select(.vaddr < "0xf").pid] | unique | length' >>processes
	done
	equal "threads share written private memory, and processes don't" 1 \
		"$(sort -n processes | tail -n 1)"
}

test_spe()
{
	"$BUILD/tests/mkspe" perf.data <<-EOF
		process=100 process=200
		pc=0x400000 context=100 store va=0xffff80000040 pa=0x5040 time=10
		pc=0x400000 context=200 load va=0xffff80000048 pa=0x5048 time=20
	EOF
	equal "Arm SPE packets" '[["false",2,[100,200],"/spe/ring"]]' \
		"$(json '.lines | map([.verdict, .samples, .pids, .object])')"
}

test_real()
{
	# shellcheck disable=SC2016 # the variable is jq's
	local line='.lines[] | select(.paddr == $ARGS.positional[0]) |
		[.verdict, .loads, .stores, (.tids | length), ([.accesses[].offset] | unique)]'

	if have_recording ibs-zen4-ring.data "real IBS"; then
		perf mem share -i ibs-zen4-ring.data --json >ibs.json 2>errors
		equal "real IBS: the hottest address is read-only" '["read-only",3395,0,8,[16]]' \
			"$(jq -c "$line" ibs.json --args 0x3a9253f40)"
		equal "real IBS: the ring's index is true sharing" '["true",26,99,9,[0]]' \
			"$(jq -c "$line" ibs.json --args 0x23c733180)"
		equal "real IBS: what has no address is counted" "[27447,27447,20294,1298]" \
			"$(jq -c '[.samples, ([.lines[].samples, .unproven[].samples, .excluded[]] | add),
				(.excluded | .no_address + .paddr_unknown, .paddr_bogus)]' ibs.json)"
		only "real IBS: the table fits 100 columns" 0x3a9253f40 '.{101}' \
			"$(perf mem share -i ibs-zen4-ring.data --all 2>errors | grep -v Advice:)"
	fi
	if have_recording pebs-skylake-no-phys.data "real PEBS"; then
		equal "real PEBS: falls back" "[false,14]" \
			"$(json '[.physical, .samples]' -i pebs-skylake-no-phys.data)"
	fi
}

test_verdicts
test_rows
test_objects
test_reuse
test_copies
test_fork
test_merged
test_lost
test_migration
test_kernel
test_missing
test_many_processes
test_chaos
test_spe
test_real
