#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf report's memory keys, perf mem report and its dump, on constructed and real recordings.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# perf would take a pipe here for the recording.
exec </dev/null

mkdata=$BUILD/tests/mkdata

# The rows of a report, with single spaces, joined by "|"
rows()
{
	"$@" 2>/dev/null | awk '!/^#/ && NF { $1 = $1; print }' | paste -sd'|'
}

# The column titles of a report
titles()
{
	"$@" 2>&1 | sed -n 's/^# *\(Overhead.*[^ ]\) *$/\1/p' | sed -E 's/  +/|/g' | head -n 1
}

samples()
{
	"$@" 2>/dev/null | awk '!/^#/ && NF { n += $2 } END { print n + 0 }'
}

dumped()
{
	"$@" 2>/dev/null | grep -vc '^#'
}

# Two processes reach frame 0x5000 through different addresses.
cat >script <<-'EOF'
	comm one pid=1 exec
	comm two pid=2 exec
	mmap /bin/one pid=1 start=0x400000 prot=rx
	mmap /bin/two pid=2 start=0x400000 prot=rx
	set ip=0x400010 weight=10
	sample pid=1 cpu=0 addr=0x7f0000001fd8 phys=0x5fd8 repeat=4
	sample pid=2 cpu=3 addr=0x20fd8 phys=0x5fd8 data_src=store,l1,hit repeat=2
	sample pid=2 cpu=1 addr=0x40000000 phys=0x80000000 page_size=1G weight=910
	sample pid=1 cpu=1 addr=0x3000 phys=0 page_size=0 repeat=2
	sample pid=1 cpu=1 addr=0 phys=0x123 page_size=0
EOF
"$mkdata" perf.data <script
"$mkdata" --pipe pipe.data <script
"$mkdata" --compress=81 zstd.data <script
"$mkdata" --swap swapped.data <script
for field in phys cpu page_size; do
	{ echo "event mem without=$field"; cat script; } | "$mkdata" "no-$field.data"
done
{ echo "event mem without=phys"; cat script; } | "$mkdata" --pipe no-phys-pipe.data
{ echo "event minor-faults type=1 config=5"; echo "sample addr=0x1000 phys=0x2000 data_src=0x5080021"; } |
	"$mkdata" faults.data

# The sort keys

by_address="60.00% 6 0x5fd8|30.00% 3 unknown|10.00% 1 0x80000000"
equal "symbol_paddr joins two processes, and gathers 0 and bogus values" "$by_address" \
	"$(rows perf report --sort=symbol_paddr)"
equal "--mem-mode weighs it by latency" "91.00% 1 0x80000000|6.00% 6 0x5fd8|3.00% 3 unknown" \
	"$(rows perf report --mem-mode --sort=symbol_paddr)"
equal "its title" "Overhead|Samples|Data Physical Addr" "$(titles perf report -s symbol_paddr)"
equal "page_size" "60.00% 6 4K|30.00% 3 unknown|10.00% 1 1G" "$(rows perf report -s page_size)"
equal "page_size with --mem-mode" "91.00% 1 1G|6.00% 6 4K|3.00% 3 unknown" \
	"$(rows perf report --mem-mode -s page_size)"
equal "the keys combine with others" \
	"40.00% 4 0x5fd8 one 4K|30.00% 3 unknown one unknown|20.00% 2 0x5fd8 two 4K|10.00% 1 0x80000000 two 1G" \
	"$(rows perf report -s symbol_paddr,comm,page_size)"
matches "and nest" '^60.00% 6 0x5fd8\|40.00% 4 one\|20.00% 2 two\|' \
	"$(rows perf report --hierarchy -s symbol_paddr,comm)"
equal "and are output fields" "3 unknown|6 0x5fd8|1 0x80000000" \
	"$(rows perf report -F sample,symbol_paddr -s symbol_paddr)"
report=$(perf report -s symbol_paddr 2>&1)
matches "zeros are counted, with the reason" '^# Physical address unknown in 2 samples: .*absent' "$report"
matches "so are bogus values" '^# Physical address unknown in 1 sample: bogus' "$report"
matches "page sizes that were not recorded name the option" 'in 10 samples: .*--page-size' \
	"$(perf report -i no-page_size.data -s page_size 2>&1)"
for file in pipe zstd swapped; do
	equal "symbol_paddr reads $file.data" "$by_address" "$(rows perf report -i $file.data -s symbol_paddr)"
done

{ echo "event mem exclude_kernel"; cat script; } | "$mkdata" user.data
screen=$(echo q | TERM=vt100 timeout 300 script -qec \
	"stty rows 24 cols 200; perf report --tui -i user.data -s symbol_paddr,page_size" /dev/null | tr -d '\0')
matches "the TUI shows the keys" 'Data Physical Addr.*Data Page Size.*60.00%.*0x5fd8.*4K.*unknown' "$(tr -d '\n' <<<"$screen")"
matches "and the notes" 'Physical address unknown in 2 samples' "$screen"

equal "-s sym is still the symbol" "Overhead|Symbol" "$(titles perf report -s sym)"
equal "-s phys is still phys_daddr" "Overhead|Data Physical Address" \
	"$(titles perf report --mem-mode -s phys)"
equal "-s p is still the pid" "Overhead|Pid:Command" "$(titles perf report -s p)"

if have_recording ibs-zen4-ring.data "a real IBS recording"; then
	report=$(perf report -i ibs-zen4-ring.data --sort=symbol_paddr 2>&1)
	matches "real IBS: 3,395 samples at the hottest address" '% +3395 +0x3a9253f50 *$' "$report"
	matches "real IBS: 20,294 zeros and 1,298 bogus values are unknown" '% +21592 +unknown' "$report"
	matches "real IBS: the bogus ones are counted" 'in 1298 samples: bogus' "$report"
	equal "real IBS: the dump agrees" 3395 \
		"$(perf mem --phys-addr report -D -i ibs-zen4-ring.data 2>&1 | grep -c ' 0x00000003a9253f50 ')"
fi
if have_recording pebs-skylake-no-phys.data "a real PEBS recording"; then
	refuses "real PEBS without physical addresses" 'Record with --phys-data' \
		perf mem -p report -i pebs-skylake-no-phys.data
fi

# perf mem report

matches "--phys-addr: symbol_paddr follows symbol_daddr" \
	'Local Weight.*\|Data Symbol\|Data Physical Addr\|Data Object\|Snoop' \
	"$(titles perf mem --phys-addr report)"
matches "also for stores" '^Overhead\|Samples\|Memory access.*\|Data Symbol\|Data Physical Addr\|Data Object\|TLB' \
	"$(titles perf mem -t store report --phys-addr)"
equal "and after the user's keys" "Overhead|Samples|Command|Data Physical Addr|Data Page Size" \
	"$(titles perf mem --phys-addr --page-size report -s comm)"
matches "a key that the user gave is not added again" "Sort order +: page_size,symbol_paddr$" \
	"$(perf mem --phys-addr --page-size report -s page_size,symbol_paddr 2>&1)"
for options in "-D share" "-x, nodes" "-U record true"; do
	# shellcheck disable=SC2086
	refuses "mem $options is refused" "for report only" perf mem $options
done
for option in -p --phys-data --phys --p; do
	matches "$option keeps phys_daddr at the end" 'Data Symbol\|Data Object.*Blocked\|Data Physical Address' \
		"$(titles perf mem report "$option")"
done

for view in "report -s symbol_paddr" "report --mem-mode -s phys_daddr" "mem -p report" \
	"mem --phys-addr report" "mem -p report -D" "mem --phys-addr report -D"; do
	for file in no-phys no-phys-pipe; do
		# shellcheck disable=SC2086
		refuses "$view refuses $file.data" 'Record with --phys-data' perf $view -i $file.data
	done
done

for view in "report -s page_size" "mem report" "mem report -D" "c2c report --stdio"; do
	# shellcheck disable=SC2086
	matches "$view says what faults are" 'first touches, not accesses' "$(perf $view -i faults.data 2>&1)"
done
printf 'event memsample/accesses/ type=20\nsample\n' | "$mkdata" memsample.data
matches "perf c2c says that memsample can't show HITM" 'no HITM' "$(perf c2c report --stdio -i memsample.data 2>&1)"
only "but not of hardware" 'Total records +: +[1-9]' 'no HITM' "$(perf c2c report --stdio 2>&1)"
only "other samples are not called first touches" '^ +[0-9.]+%' 'first touches' "$(perf mem report 2>&1)"
matches "a perf that is not installed has its tips" '^# \(Tip: ' "$(perf report --stdio 2>&1)"

long=local_weight,mem,symbol,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,symbol_iaddr,dcacheline
long+=,data_page_size,local_ins_lat,comm,pid,cpu
matches "a long list of keys is whole" '\|CPU\|Data Physical Address' "$(titles perf mem -p report -s "$long")"
matches "also in perf report" '\|Pid:Command\|CPU' "$(titles perf report --mem-mode -s "$long")"
refuses "an unknown sort key fails" 'Unknown --sort key' perf report -s nonesuch
refuses "also in perf mem report" 'Unknown --sort key' perf mem report -s nonesuch
refuses "so does an unknown field" 'Unknown --fields key' perf report -F nonesuch
refuses "and an unknown type" 'load, store' perf mem -t loads report

while read -r -u 3 count options; do
	# shellcheck disable=SC2086
	equal "mem $options takes $count samples" "$count $count $count" \
		"$(samples perf mem $options -s comm) $(dumped perf mem $options -D) $(samples perf mem $options -s comm -i pipe.data)"
done 3<<-EOF
	10 report
	2 -C 3 report
	8 report -C 0-1
	2 -t store report
	8 report -t load
	10 -t store,load report
	0 -C 1 -t store report
	0 report -U
EOF
for dump in --stdio -D; do
	refuses "-C needs the CPU ($dump)" --sample-cpu perf mem -C 1 report $dump -i no-cpu.data
	refuses "-C needs a CPU of that machine ($dump)" 'no CPU 9' perf mem -C 9 report $dump
	refuses "-C needs a list ($dump)" 'Invalid --cpu' perf mem -C x report $dump
	refuses "-t needs the operation ($dump)" 'loads from stores' perf mem -t load report $dump -i faults.data
done
if [ "$(id -u)" = 0 ]; then
	install -o 12345 perf.data foreign.data
	equal "-f reads another user's file" 10 "$(samples perf mem -f report -i foreign.data)"
fi

# These differ only in mem_lvl_num (bit 33), mem_remote (bit 37) and mem_snoopx (bit 38).
"$mkdata" levels.data <<-EOF
	sample data_src=$((0x42 | 0xe << 33)) repeat=4
	sample data_src=$((0x42 | 0x9 << 33)) repeat=3
	sample data_src=$((0x42 | 0x9 << 33 | 1 << 37 | 1 << 38)) repeat=2
	sample data_src=$((0x42 | 0xd << 33 | 2 << 38))
EOF
equal "-s mem keeps PMEM and CXL apart" \
	"40.00% 4 PMEM hit|30.00% 3 CXL hit|20.00% 2 Remote CXL hit|10.00% 1 RAM hit" \
	"$(rows perf mem report -i levels.data -s mem)"
equal "-s snoop keeps forwarded and peer apart" "70.00% 7 N/A|20.00% 2 Fwd|10.00% 1 Peer" \
	"$(rows perf mem report -i levels.data -s snoop)"

"$mkdata" modify.data <<<"sample addr=0x1000 phys=0x5000 data_src=load,store repeat=3"
equal "a read-modify-write is a load and a store" "3 3" \
	"$(samples perf mem -t load report -i modify.data) $(samples perf mem -t store report -i modify.data)"
matches "perf script says so" 'OP LOAD\+STORE' "$(perf script -i modify.data -F data_src 2>&1)"
matches "perf c2c counts the store" 'Store Operations +: +3$' "$(perf c2c report --stdio -i modify.data 2>&1)"

# The dump

dump()
{
	perf mem report -D "$@" 2>/dev/null
}

row="    1     1 0x0000000000400010 0x00007f0000001fd8    10 0x68100142 /bin/one:???"
src=$(dump | awk 'NR == 2 { print $6 }')
row=${row/0x68100142/$src}
equal "every row is padded alike" "# PID, TID, IP, ADDR, LOCAL WEIGHT, DSRC, SYMBOL|$row|$row" \
	"$(dump | head -n 3 | paste -sd'|')"
equal "--phys-data keeps its columns" \
	"# PID, TID, IP, ADDR, PHYS ADDR, DATA PAGE SIZE, LOCAL WEIGHT, DSRC, SYMBOL|1,1,0x400010,0x0,0x0000000000000123,N/A,10,$src,/bin/one:???" \
	"$(dump -p --data-page-size -x, | sed -n '1p;$p' | paste -sd'|')"
equal "--phys-addr has its own" "# PID, TID, CPU, IP, ADDR, PADDR, LOCAL WEIGHT, DSRC, SYMBOL" \
	"$(dump --phys-addr | head -n 1)"
equal "with the page size if asked, and unknown for what is" \
	"# PID, TID, CPU, IP, ADDR, PADDR, DATA PAGE SIZE, LOCAL WEIGHT, DSRC, SYMBOL|2,2,1,0x400010,0x40000000,0x80000000,1G,910,$src,/bin/two:???|1,1,1,0x400010,0x0,unknown,unknown,10,$src,/bin/one:???" \
	"$(dump --phys-addr --page-size -x, | sed -n '1p;8p;$p' | paste -sd'|')"
for file in pipe zstd swapped; do
	agree "the dump reads $file.data" "$(dump --phys-addr)" "$(dump --phys-addr -i $file.data)"
done
agree "and a pipe without -i" "$(dump)" "$(dump < <(cat pipe.data))"
matches "an option that it can't obey is named" "ignores '--pid=1'" "$(perf mem report -D --pid=1 2>&1)"

"$mkdata" remap.data <<-EOF
	set ip=0x1000 addr=0xffffffffffffffff weight=18446744073709551615
	sample
	mmap /first start=0x1000 prot=rx
	sample
	sample kernel
	fork pid=101 ppid=100
	mmap /second start=0x1000 prot=rx
	sample
	sample pid=101
	sample pid=102
	fork pid=102 ppid=100
	sample pid=102
EOF
equal "an address follows its mappings" "??? /first ??? /second /first ??? /second" \
	"$(dump -i remap.data -x: | sed 1d | cut -d: -f7 | xargs)"
{ echo "sample guest"; cat script; } | "$mkdata" guest.data
equal "a guest's samples are left out, as in the report" 10 "$(dumped perf mem report -D -i guest.data)"
matches "the largest numbers are whole" ' 0xffffffffffffffff 18446744073709551615 ' "$(dump -i remap.data)"

objcopy --redefine-sym 'main=pair<int,int>' "$mkdata" 'a,b'
"$mkdata" names.data <<-EOF
	mmap "$PWD/a,b" start=0x10000000 len=1M prot=rx
	mmap "/two\x0alines::" start=0x1000 prot=rx
	sample ip=$((0x10000000 + 0x$(nm "$mkdata" | awk '$3 == "main" { print $1 }')))
	sample ip=0x1000
EOF
equal "-x, keeps its columns whatever the names" "7 a.b:pair<int.int>|7 two.lines:::???" \
	"$(dump -i names.data -x, | awk -F, 'NR > 1 { sub(".*/", "", $7); print NF, $7 }' | paste -sd'|')"
equal "so does a longer separator" "7 7" \
	"$(dump -i names.data -x:: | awk -F:: 'NR > 1 { print NF }' | xargs)"
matches "without -x a comma stays" '/a,b:pair<int,int>$' "$(dump -i names.data)"

printf '%s\n' 'mmap "=1+1" start=0x1000 prot=rx' 'mmap \"@a start=0x2000 prot=rx' \
	"sample ip=0x1000" "sample ip=0x2000" | "$mkdata" formula.data
equal "-x guards what a spreadsheet would run" "'=1+1:???|'\"@a:???" \
	"$(dump -i formula.data -x, | sed 1d | cut -d, -f7 | paste -sd'|')"
matches "without -x there is no guard" ' =1\+1:' "$(dump -i formula.data)"

# Several buffers of output, and of the file
awk 'BEGIN { for (i = 0; i < 20; i++) print "sample addr=" (i * 5000 + 1) " phys=" (i * 5000 + 4096) " step=1 repeat=5000\nround" }' |
	"$mkdata" large.data
equal "a large dump is whole" \
	"$(awk 'BEGIN { for (i = 0; i < 100000; i++) printf "0x%x,0x%x\n", i + 1, i + 4096 }' | cksum)" \
	"$(dump --phys-addr -x, -i large.data | sed 1d | cut -d, -f5,6 | cksum)"

to_full_disk()
{
	"$@" >/dev/full
}

# As under a service manager, where SIGPIPE is ignored.
to_closed_pipe()
(
	trap '' PIPE
	exec 3> >(:)
	wait $!
	"$@" >&3
)

for dump in --stdio -D; do
	refuses "a full disk fails ($dump)" 'No space left' to_full_disk perf mem report $dump
	refuses "a closed pipe fails ($dump)" 'Broken pipe' to_closed_pipe perf mem report $dump
done
refuses "a large dump fails on a full disk too" 'No space left' to_full_disk perf mem report -D -i large.data
