#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A name is that of the build which ran, or it is left out with the cause.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
exec </dev/null

mkdata=$BUILD/tests/mkdata
# The build-id cache is in it.
export HOME=$PWD

# build NAME [OPTION...]: NAME_fn() writes to a page of NAME_var. All builds are laid out alike.
build()
{
	printf '%s\n' "long $1_var[9999] = { 1 };" "void $1_fn(void) { $1_var[5000] = 2; }" \
		"int main(void) { $1_fn(); }" >"$1.c"
	gcc -g -no-pie -Wl,--build-id "${@:2}" "$1.c" -o "$1"
}

build_id()
{
	readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

record()
{
	perf mem record -e faults --phys-addr -q -o perf.data "$@" 2>errors
}

# The functions and variables of our builds, in the order of their samples.
names()
{
	perf mem export "$@" 2>errors | grep -oE '[a-z]+_(fn|var)' | uniq | xargs
}

# unnamed NAME CAUSE [OPTION...]
unnamed()
{
	local found

	found=$(names "${@:3}")
	matches "$1" "^# No names for $2.* found: $" "$(grep -- "$2" errors) found: $found"
}

test_deploys()
{
	local deploy='./app; rm app; cp new app; ./app'

	cp old app
	perf buildid-cache -a old
	record --buildid-mmap -- sh -c "$deploy"
	equal "two builds at one path have their own names" "old_fn old_var new_fn new_var" "$(names)"
	perf buildid-cache -r old
	equal "or none, if one is gone" "new_fn new_var" "$(names)"
	matches "which is said" "^# No names for $PWD/app: not the build that ran" "$(<errors)"

	rm app && cp old app
	record -- sh -c "$deploy"
	equal "the header's build id names only the last" "new_fn new_var" "$(names)"
	matches "with the remedy" "^# No names for $PWD/app: several builds.*--buildid-mmap" "$(<errors)"

	rm app && cp old app
	record ./app
	rm app && cp new app
	equal "a later build does not matter, thanks to the cache" "old_fn old_var" "$(names)"
}

test_streams()
{
	rm -f app && cp old app
	record -o - ./app >perf.data
	equal "a stream has names" "old_fn old_var" "$(names)"
	equal "and no complaint" 0 "$(grep -c "No names for .*app" errors)"

	cp new app
	touch -d "now + 1 minute" app
	unnamed "until its binary is overwritten" "$PWD/app: not the file that ran"
	rm app && cp -p new app
	unnamed "or built anew" "$PWD/app: not the file that ran" -i - < <(cat perf.data)
	rm app && cp old app
	equal "--symfs / vouches for a copy" "old_fn old_var" "$(names --symfs /)"
}

# runs PATH BINARY PID [KEY...]: two threads in the function of BINARY, which is mapped as PATH.
runs()
{
	local ip

	ip=0x$(nm "$2" | awk '/_fn$/ { print $1 }')
	echo "set pid=$3 ip=$ip addr=0x10000 phys=$(($3 << 12)) data_src=store"
	echo "mmap $1 start=0x400000 len=16K prot=rx ${*:4}"
	echo "mmap //anon start=0x10000"
	printf 'sample tid=%d\n' "$3" $(($3 + 1)) "$3" $(($3 + 1))
}

test_containers()
{
	local report

	mkdir -p root/srv && cp old root/srv/app
	runs /srv/app old 5000000 | "$mkdata" perf.data
	unnamed "a container's program is not found" "/srv/app: not on this machine. Use --symfs"
	equal "but under --symfs" old_fn "$(names --symfs root)"
	for report in share pages nodes heatmap; do
		refuses "$report checks --symfs" "nowhere is not a directory" \
			perf mem $report --symfs nowhere
	done

	{
		echo "build_id $PWD/new $(build_id old)"
		echo "build_id $PWD/new $(build_id new)"
		runs "$PWD/new" old 5000000 dev=0:50 ino=1
		runs "$PWD/new" new 5000010 dev=0:51 ino="$(stat -c %i new)"
	} | "$mkdata" perf.data
	equal "of two containers' builds at one path, only the one that is here is named" \
		"null new_fn" "$(perf mem export --json 2>errors | jq -r .symbol | uniq | xargs)"
	matches "with the cause" "No names for $PWD/new: several builds" "$(<errors)"

	for report in 1 2 3 4 5; do
		runs "/gone\\x1b$report" old $((5000000 + 2 * report))
	done | "$mkdata" perf.data
	unnamed "one line tells of all, with no escapes" '/gone[?]1, /gone[?]2, /gone[?]3 and 2 more'
}

source_line()
{
	perf mem share --json "$@" 2>errors | jq -r '.lines[0].accesses[0] | "\(.function) \(.source)"'
}

test_debug_files()
{
	local -x HOME=$PWD/no-cache
	local id folder

	objcopy --only-keep-debug old old.debug
	objcopy --strip-debug --add-gnu-debuglink=old.debug old split
	runs "$PWD/split" old 5000000 | "$mkdata" perf.data
	equal "a debug link is followed" "old_fn old.c:2" "$(source_line)"
	objcopy --only-keep-debug new old.debug
	equal "but not to another build" "old_fn null" "$(source_line)"

	id=$(build_id old)
	folder=root/usr/lib/debug/.build-id/${id:0:2}
	mkdir -p "$folder" root/srv
	objcopy --only-keep-debug old "$folder/${id:2}.debug"
	objcopy --strip-all old root/srv/app
	runs /srv/app old 5000000 | "$mkdata" perf.data
	equal "a debug file is found by build id" "old_fn old.c:2" "$(source_line --symfs root)"

	build static -static
	objcopy --only-keep-debug static static.debug
	objcopy --strip-all --add-gnu-debuglink=static.debug static bare
	if record --no-buildid ./bare; then
		equal "a stripped static program has its variables too" \
			"static_fn static_var" "$(names)"
	else
		skip "a stripped static program" "can't record here"
	fi
}

test_generated_code()
{
	local map=/tmp/perf-$$.map

	"$mkdata" perf.data <<-EOF
		set pid=$$
		mmap //anon start=0x70000 prot=rwx
		sample ip=0x70010 addr=0x70010
		sample ip=0x70110 addr=0x10000
	EOF
	unnamed "generated code needs a map" "the generated code of pid $$: no /tmp/perf-PID.map"
	printf '%s\n' "70000 100 compiled_fn" "70100 100 inlined_fn" >"$map"
	equal "which names its functions" "compiled_fn inlined_fn" "$(names)"
	rm "$map"
}

# in_kernel ADDRESS [DESCRIPTION]: a sample at the start of the kernel's code.
in_kernel()
{
	"$mkdata" --pipe perf.data <<-EOF
		arch $(uname -m)
		${2:-}
		mmap [kernel.kallsyms]_text kernel start=$1 len=16M pgoff=$1 prot=rx
		sample kernel ip=$(printf '0x%x' $(($1 + 16))) addr=0x10000
	EOF
}

kernel_symbol()
{
	perf mem export --json 2>errors | jq -r .symbol
}

test_kernels()
{
	local text

	in_kernel 0xffffffff81000000 "release 2.6.32"
	equal "another kernel's stream gets none of this one's names" null "$(kernel_symbol)"
	matches "with the remedy" "^# No names for the kernel: .*--vmlinux or --kallsyms" "$(<errors)"
	printf 'ffffffff81000%s\n' "000 T _text" "010 T kernel_fn" "100 T _etext" >kallsyms
	equal "--kallsyms names it" kernel_fn "$(names --kallsyms kallsyms)"

	printf '%s\n' ".globl _text" ".type _text, %function" "_text: .skip 16" \
		".type image_fn, %function" "image_fn: .skip 16" ".size image_fn, 16" >vmlinux.s
	gcc -c vmlinux.s && ld -e _text -Ttext=0xffffffff81000000 vmlinux.o -o image
	equal "so does --vmlinux" image_fn "$(names --vmlinux image)"
	in_kernel 0xffffffff81000000 "build_id [kernel.kallsyms] 0123456789 kernel"
	unnamed "unless it is of another build" "the kernel: found no symbols" -k image
	refuses "a missing --vmlinux" "Can't read nowhere" perf mem pages --vmlinux nowhere
	refuses "a missing --kallsyms" "Can't read nowhere" perf mem nodes --kallsyms nowhere

	text=0x$(awk '$3 == "_text" { print $1; exit }' /proc/kallsyms)
	if [[ $text == 0xf* ]]; then
		in_kernel "$text" "release $(uname -r)"
		lacks "this kernel's stream has names" '^null$' "$(kernel_symbol)"
	else
		skip "this kernel's stream has names" "/proc/kallsyms has no addresses"
	fi
}

build old
build new
if record ./old; then
	test_deploys
	test_streams
else
	skip "binaries that change" "can't record here"
fi
test_containers
test_debug_files
test_generated_code
test_kernels
