#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: tests/project/kernel-checkers.sh ARCH
#
# sparse and W=1 on our kernel sources. Upstream's headers have findings of their own.

# shellcheck source=tests/lib/base.sh
. "$(dirname "$0")/../lib/base.sh"

arch=$1
cd "$ROOT" || exit
mapfile -t ours < <(find kernel include "arch/${arch%_64}" -name '*.[ch]' ! -name '*_test.[ch]')
objects=$(printf '%s\n' "${ours[@]}" | sed -n 's/\.c$/.o/p' | paste -sd ' ')

# Kbuild reaches a target in arch/*/lib by two ways, and parallel jobs would race for it.
if output=$(KBUILD_TARGETS="W=1 C=2 $objects" \
	make -o tree kernel ARCH="$arch" JOBS=1 KERNEL_OUTPUT="$BUILD/checkers/$arch" 2>&1); then
	pass "$arch: the sources compile with W=1"
else
	fail "$arch: the sources compile with W=1" "$(tail -n 40 <<<"$output")"
fi
if [ "$BASE" != 6.12 ] && type -P sparse >/dev/null &&
	[[ $output == *"sparse is not available or not up to date"* ]]; then
	skip "$arch: sparse saw every source" "this kernel needs a newer sparse"
else
	equal "$arch: sparse saw every source" "$(wc -w <<<"$objects")" \
		"$(grep '^  CHECK ' <<<"$output" | sort -u | grep -cFf <(printf '%s\n' "${ours[@]}"))"
fi
equal "$arch: no finding in our files" "" \
	"$(grep -E ' (warning|error): ' <<<"$output" | grep -Ff <(printf '%s:\n' "${ours[@]}"))"
