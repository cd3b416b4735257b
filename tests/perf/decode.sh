#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: tests/perf/decode.sh ARCH [short|long [SEED [FILE...]]]
#
# One architecture's decoder in user space: against objdump, under the
# sanitizers and, where this machine is of that kind, against its CPU.
#
# A second reader, decode/reference-*.c, works out each instruction from objdump's
# text alone; name a new mnemonic there if the comparison asks for it. Compilers
# use few of the opcodes, so it also reads a generated tour of them all. The CPU
# runs that tour against unmapped memory, where each fault must lie in the decoded
# operand, and single-steps it, to check what each instruction does to registers.
#
# To list what is skipped in a file, or has unknown effects:
#   objdump -d -M intel --insn-width=16 FILE | build/tests/decode/compare-x86_64 -v

arch=$1 length=${2:-short} seed=${3:-1}
files=()
[ $# -le 3 ] || mapfile -t files < <(realpath -- "${@:4}")

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

programs=$BUILD/tests/decode
machine=${arch/arm64/aarch64}
case $arch in
x86_64) objdump=(x86_64-linux-gnu-objdump -m i386:x86-64 -M intel --insn-width=16) ;;
arm64) objdump=(aarch64-linux-gnu-objdump -m aarch64) ;;
esac

library()
{
	realpath "$("$machine-linux-gnu-gcc" -print-file-name="$1")"
}

program()
{
	if [ "$machine" = "$(uname -m)" ]; then
		command -v "$1"
	else
		echo "$BUILD/$arch/userland/usr/bin/$1"
	fi
}

choose_files()
{
	files=("$(library libc.so.6)" "$(library libm.so.6)" "$(library libstdc++.so.6)")
	[ "$length" = short ] ||
		files+=("$(library libasan.so)" "$(program bash)" "$(program perl)" "$(program strace)")
}

# compare NAME LEAST-PERCENT OBJDUMP-ARGUMENT...
compare()
{
	local name=$1 least=$2 insns memory exact sized known

	if "${objdump[@]}" "${@:3}" | "$programs/compare-$arch" >report; then
		pass "$name: no disagreement with objdump"
	else
		fail "$name: no disagreement with objdump" "$(cat report)"
	fi
	read -r insns memory exact sized known _ < <(tail -n 1 report)
	echo "# $insns instructions, $memory name memory, $exact of them decoded exactly"
	echo "# $sized have a size, and $known have known effects"
	check "$name: $least% of the memory instructions are covered" \
		test $((memory > 0 && exact * 100 >= memory * least)) = 1
	check "$name: 99% of those have a size" \
		test $((sized > 0 && sized * 100 >= exact * 99)) = 1
	check "$name: $least% of all instructions have known effects" \
		test $((known > 0 && known * 100 >= insns * least)) = 1
}

compare_with_faults()
{
	local encoding faults first_byte disagreements
	local -A feature=([legacy]=sse2 [VEX]=avx2 [EVEX]=avx512vl)

	"$programs/faults-$arch" "$seed" >report
	for encoding in legacy VEX EVEX; do
		local name="$encoding instructions fault where the decoder says"

		if ! grep -qw "${feature[$encoding]}" /proc/cpuinfo; then
			skip "$name" "this CPU lacks ${feature[$encoding]}"
			continue
		fi
		read -r _ faults first_byte disagreements < <(grep "^$encoding " report)
		if ((${faults:-0} >= 1000 && disagreements == 0)); then
			pass "$name"
			echo "# $faults faults, $first_byte at the operand's first byte"
		else
			fail "$name" "$(cat report)"
		fi
	done
}

compare_with_steps()
{
	local name="instructions change only the registers that the library says"
	local rounds=1 ran moved disagreements

	[ "$length" = short ] || rounds=20
	"$programs/effects-$arch" "$seed" $rounds >report
	read -r ran moved disagreements < <(tail -n 1 report)
	if ((${ran:-0} >= 10000 && moved >= 1000 && disagreements == 0)); then
		pass "$name"
		echo "# $ran ran, $moved of them moved a register by a constant"
	else
		fail "$name" "$(cat report)"
	fi
}

pick_in_small_cases()
{
	local verdict name

	"$programs/picks-$arch" >report || fail "the picker's small cases" "status $?"
	while read -r verdict name; do
		equal "the picker takes $name" ok "$verdict"
	done <report
}

pick_on_real_ticks()
{
	local name="the picker finds the stalled load of a $1" status=0 ticks landed picked

	"$programs/ticks-$arch" "$1" 3000 >report 2>&1 || status=$?
	read -r ticks landed picked <report
	if ((status == 4)); then
		skip "$name" "$(cat report)"
	elif ((status == 0 && picked * 100 >= ticks * 90)); then
		pass "$name"
		echo "# $ticks ticks, $landed landed on the load, $picked picked it"
	else
		fail "$name" "ticks, landed on the load, picked it: $(cat report)"
	fi
}

((${#files[@]})) || choose_files
for file in "${files[@]}"; do
	compare "${file##*/}" 98 -d "$file"
done

"$programs/tour-$arch" "$seed" >tour
compare "every opcode" 85 -D -b binary tour

if [ "$length" = short ]; then rounds=300000; else rounds=5000000; fi
if "$programs/fuzz-$arch" "$seed" $rounds >report 2>&1; then
	pass "fuzzing with ASan and UBSan"
	sed 's/^/# /' report
else
	fail "fuzzing with ASan and UBSan" "$(cat report)"
fi

if [ "$machine" = "$(uname -m)" ]; then
	if [ "$arch" = x86_64 ]; then
		compare_with_faults
		compare_with_steps
	fi
	pick_in_small_cases
	pick_on_real_ticks chase
	pick_on_real_ticks gather
fi
