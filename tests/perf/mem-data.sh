#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf mem data, and the data in perf mem export: on constructed records of a program
# of known layout, and on recordings of it for the advice.

# shellcheck source=tests/lib/layout.sh
. "$(dirname "$0")/../lib/layout.sh"

program=$BUILD/tests/layouts
base=$((1 << 30))

# address SYMBOL
address()
{
	echo $((base + 0x$(nm "$program" | awk -v name="$1" '$3 == name { print $1 }')))
}

# construct EVENT_LINE [PERIOD]: 10 samples, of which the first has PERIOD and the others 1 ms
construct()
{
	local buffers ip

	buffers=$(address buffers) ip=$(address main)
	record <<<"$1
		$machine
		comm layouts exec
		mmap \"$program\" start=$base len=64K prot=rx
		mmap [stack] start=2G len=1M
		mmap //anon start=3G len=1M
		$(sed "s/^\s*/sample ip=$ip /; 1!s/$/ period=1000000/" <<<"addr=$((buffers + 4)) period=${2:-1000000} phys=8K page_size=4K weight=10 data_src=load,l1,hit
			tid=101 addr=$((buffers + 4)) phys=8K page_size=4K weight=10 data_src=store,l1,hit
			addr=$((buffers + 88 + 8)) phys=4G page_size=2M weight=300 data_src=load,ram,hit
			tid=101 addr=$((buffers + 2 * 88 + 8)) phys=8K page_size=4K weight=10 data_src=load,l1,hit
			addr=$((buffers + 80)) phys=8K page_size=4K weight=10 data_src=load,l1,hit
			addr=$(address clock_hand) weight=10
			addr=$(address clock_hand) weight=10
			addr=2G weight=10
			addr=3G weight=10
			addr=3G weight=10")"
}

ticks="event clock type=1 config=0"

code()
{
	echo "mmap \"$program\" start=$base len=64K prot=rx"
}

# instruction FUNCTION MEMBER OFFSET: the first there that perf takes for an access to MEMBER
instruction()
{
	local at

	{
		code
		for at in $(objdump -d "$program" |
			awk -F: "/^[0-9a-f]+ <$1[.>]/, /^\$/ { if (/^ /) print \$1 }"); do
			echo "sample ip=$((base + 0x$at)) addr=$((3 * base + $3)) exact"
		done
	} | record
	json "select(.member == \"$2\").ip" export | head -n 1
}

test_rows()
{
	construct "$ticks"
	equal "each variable, the stack and the rest are rows, by time" \
		"$(lines '["buffers","struct buffer","variable",50,null]' \
			'["[anon]",null,"unnamed",20,null]' '["clock_hand","long int","variable",20,null]' \
			'["[stack]",null,"stack",10,null]')" \
		"$(json '.objects[] | [.name, .type, .kind, .time_percent, .advice]' data)"
	equal "members lie as in memory, and say whose they are" \
		"$(lines '["kind",0,1,3,0]' '["header.state.value",4,4,0,20]' \
			'["content.state.value",8,4,4,20]' '["pins",16,64,0,0]' '["tag",80,2,6,10]')" \
		"$(json '.objects[0].members[] | [.name, .offset, .size, .hole_after, .time_percent]' data)"
	equal "threads share a member only in one element" \
		'[[null,0,0],["written",1,1],["apart",2,0],[null,0,0],["none",1,0]]' \
		"$(json '.objects[0].members | map([.sharing, .loads, .stores])' data)"
	equal "a row has its page sizes and nodes" '[[4096,40],[2097152,10],[0,40],[5,10]]' \
		"$(json '.objects[0] | .page_sizes + .nodes | map([.page_size // .node, .time_percent])' data)"
	equal "the time with no type is given" 30 "$(json .untyped_percent data)"
	equal "CSV has the same rows" "buffers|struct buffer|50.00|5.00" \
		"$(csv "select name, type, time_percent, time_ms from t limit 1" data)"
	equal "a filter leaves rows that add up" '[["buffers",100]]' \
		"$(json '.objects | map([.name, .time_percent])' data --tid 101)"
	equal "and may leave none" '[]' "$(json .objects data --pid 1)"

	perf mem data --all >table 2>errors
	matches "text has the holes" '^ +3 hole$' "$(<table)"
	matches "and the cache lines" '-- cache line 1, at 64$' "$(<table)"
	matches "and the source of a member's line" '\| \{$' "$(<table)"

	construct "$ticks" 11000000
	equal "time is by period, not by samples" 75 "$(json '.objects[0].time_percent' data)"
	refuses "a write error fails" "No space|write" to_full_disk perf mem data --json
}

test_hardware()
{
	construct "event loads"
	equal "with hardware, latency weighs" '[false,87.18,68]' \
		"$(json '[.timed, .objects[0].time_percent, .objects[0].latency]' data)"
	equal "and a row has its cache levels" '[["RAM hit",1,300],["L1 hit",4,10]]' \
		"$(json '.objects[0].levels | map([.level, .samples, .latency])' data)"
	matches "also in text" 'From: 88% RAM hit, 12% L1 hit' "$(perf mem data 2>&1)"
}

test_baseline()
{
	local sample

	construct "$ticks" 11000000
	mv perf.data before.data
	construct "$ticks"
	equal "a baseline is compared in time" '["changed","buffers",15,5] ["same","[anon]",2,2]' \
		"$(json '.changes[:2][] | [.change, .name, .before.time_ms, .after.time_ms]' \
			data --baseline before.data | paste -sd' ')"
	matches "with the totals" "20 ms in the baseline, 10 ms now" \
		"$(perf mem data --baseline before.data 2>&1)"
	refuses "one that is missing fails" "nothing.data" perf mem data --baseline nothing.data

	sample="sample ip=$(instruction settle id 0) period=1000000 exact"
	record <<<"$ticks
		$(code)
		$(carried PERFHEAP 1 1,100,1 "3,$(address main)" "4,0,0,$((3 * base)),256,2,100,1")
		$sample addr=3G repeat=9
		$sample addr=4G"
	mv perf.data before.data
	record <<<"$ticks
		$(code)
		$sample addr=3G repeat=5"
	equal "against a recording without sites, a site counts for its type" \
		'[["changed","struct account",10,5]]' \
		"$(json '.changes | map([.change, .name, .before.time_ms, .after.time_ms])' \
			data --baseline before.data)"
}

test_browser()
{
	construct "$ticks"
	only "a row opens into its members" 'header\.state\.value' 'main \(' \
		"$(browse Enter 'header\.state\.value' data)"
	shows "and a member into its lines" "Enter Down Down Down Down Down Enter" \
		'main \(layouts\.c:' data
}

test_export()
{
	construct "$ticks"
	equal "an exported row has the object, the type and the member" \
		"$(lines '["buffers","struct buffer","content.state.value",8]' '["[stack]",null,null,null]')" \
		"$(json '[.object, .type, .member, .type_offset]' export | sed -n '3p; 8p')"

	refuses "a profile is not CSV too" "excludes" perf mem export --pprof --csv
	perf mem export -o data.pb.gz 2>errors
	check "the name of a profile is enough, and it is compressed" gzip -t data.pb.gz
	if ! command -v go >/dev/null; then
		skip "go tool pprof opens it" "there is no go"
		return
	fi
	go tool pprof -top -cum data.pb.gz >top 2>&1
	matches "go tool pprof opens it, and has the structure" ' 5ms +50\.00% +buffers$' "$(<top)"
	matches "and the member" ' 2ms +20\.00% +struct buffer\.header\.state\.value$' "$(<top)"
	matches "a stack goes from the code out to the structure" \
		' main +struct buffer\.tag +buffers ' \
		"$(go tool pprof -traces data.pb.gz | paste -sd' ')"
}

# simulate SIZE ACCESS...: ticks at 4,000 Hz on an array of SIZE-byte elements, which take
# the ACCESSes in turn. Each is "FUNCTION MEMBER OFFSET [KEY...]". The elements are drawn at
# random, or else are $stride apart. The same arguments always give the same recording.
simulate()
{
	local access accesses="" function member offset keys

	for access in "${@:2}"; do
		read -r function member offset keys <<<"$access"
		accesses+="$offset ip=$(instruction "$function" "$member" "$offset") $keys;"
	done
	{
		lines "${event:-$ticks}" "$(code)" "mmap //anon start=3G len=1G"
		awk -v size="$1" -v accesses="$accesses" -v start=$((3 * base + ${header:-0})) \
			-v samples="${samples:-2000}" -v elements="${elements:-500009}" \
			-v stride="${stride:-0}" 'BEGIN {
			nr = split(accesses, access, ";") - 1
			for (i = seed = 1; i <= samples; i++) {
				seed = seed * 48271 % 2147483647
				keys = access[i % nr + 1]
				offset = keys + 0
				sub(/^[0-9]+/, "", keys)
				printf "sample time=%.0f period=250000 addr=%.0f exact %s\n", 2e9 + i * 250000,
					start + (stride ? i * stride : seed) % elements * size + offset, keys
			}
		}'
	} | record
}

# Of the heaviest row.
advice()
{
	json '.objects[0] | "\(.type): \(.advice_kind): \(.advice)"' data
}

reorder='reorder: struct account \(layouts\.c:[0-9]+\).* order: id, limit, balance, fee\.'

test_advice()
{
	local settle=("settle id 0" "settle balance 128" "settle fee 192")

	simulate 256 "${settle[@]}"
	matches "members that are used together go together, also one whose miss another takes" \
		"$reorder" "$(advice)"
	equal "the JSON has the whole order, and the lines" \
		'["id limit balance fee owner audit address notes tags",3,1]' \
		"$(json '.objects[0] | [(.order | join(" ")), .lines_before, .lines_after]' data)"
	program=$program-advised simulate 256 "settle id 0"
	lacks "once that is followed, it is not advised again" reorder "$(advice)"
	elements=64 simulate 256 "${settle[@]}"
	equal "what stays in the cache gets none" "struct account: null: null" "$(advice)"
	samples=20 simulate 256 "${settle[@]}"
	only "too few samples give none, and say so" 'Too few samples to advise on struct account' \
		'Advice:' "$(perf mem data 2>&1)"
	event="event faults type=1 config=2" simulate 256 "${settle[@]}"
	equal "first touches give none" "struct account: null: null" "$(advice)"

	stride=30011 simulate 128 "move speed 4"
	matches "a few hot members are split from the cold" \
		'split: .* 8 of its 128 bytes .* order: x, speed\.' "$(advice)"

	header=16 simulate 64 "probe key 0" "probe value 56"
	matches "elements that straddle lines are aligned" 'align: .* Align it to 64 bytes' "$(advice)"
	matches "advise offers that too" 'Align it to 64 bytes' \
		"$(json '.. | strings' advise -i perf.data)"
	simulate 64 "probe key 0"
	equal "and then they get none" "struct slot: null: null" "$(advice)"
	header=16 stride=30011 simulate 64 "sum key 0" "sum value 56"
	equal "nor do they in a scan" "struct slot: null: null" "$(advice)"
	simulate 48 "visit x 0" "visit dz 40"
	equal "or if they would have to grow" "struct point: null: null" "$(advice)"

	simulate 256 "look_up key 0" "look_up target 192" "count_hits hits 64 tid=101"
	only "what another thread writes stays apart" \
		'order: key, target\. .* keep a line for hits\.' 'split' "$(advice)"
}

# Advice takes about 130 samples. This gives over 1,000 even if a miss takes only 25 ns.
test_recorded_advice()
{
	perf mem record -q -N --no-bpf-event -e ticks -F 4000 -o perf.data -- \
		"$program" scattered 10000000 >/dev/null 2>errors
	matches "real ticks give that advice too" "$reorder" "$(advice)"
	matches "and a member has the line that uses it" '^settle .*account->' \
		"$(json '.objects[0].members | max_by(.samples).lines[0] | "\(.function) \(.source)"' data)"
}

# The recording of a thread that was attached to doesn't say which mapping is its stack.
test_stack_operations()
{
	local save spill

	save=$(objdump -d --disassemble=main "$program" |
		awk '$0 ~ /\t(push +%|stp\t.*\]!)/ { sub(":", "", $1); print $1; exit }')
	record <<<"$(code)
		mmap //anon start=3G len=1M
		sample ip=$((base + 0x$save)) addr=3G exact"
	equal "a saved register is on a stack, whatever the mapping" \
		'["[thread stack]","stack","(stack operation)"]' \
		"$(json '.objects[0] | [.name, .kind, .type]' data)"

	spill=$(objdump -d --disassemble=threaded "$program" |
		awk '$0 ~ /\t(mov .*\(%rsp\)|ldr\t.*\[sp)/ { sub(":", "", $1); print $1; exit }')
	record <<<"$(code)
		mmap //anon start=3G len=1M
		sample ip=$((base + 0x$spill)) addr=3G exact"
	equal "so is all else that goes by the stack pointer" '["[thread stack]","stack"]' \
		"$(json '.objects[0] | [.name, .kind]' data)"
}

test_changed_source()
{
	local source='.objects[].lines[] | select(.function == "main") | .source'

	lines "int hits = 1;" "int main(void) { return hits; }" >edited.c
	gcc -g -o edited edited.c
	program=$PWD/edited
	record <<<"$(code)
		sample ip=$(address main) addr=$(address hits)"
	equal "a line has its text" "int main(void) { return hits; }" "$(json "$source" data)"
	touch -d '1 hour' edited.c
	equal "but not from a file that has changed since" null "$(json "$source" data)"
}

test_rows
test_hardware
test_baseline
test_browser
test_export
test_advice
test_recorded_advice
test_stack_operations
test_changed_source
