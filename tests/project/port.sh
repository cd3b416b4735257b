#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# One series on two bases, with made-up kernels of a few files.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

export GIT_CONFIG_GLOBAL=/dev/null
unset MAKEFLAGS

# on VERSION TARGET...
on()
{
	make -s -C "$scratch/project" BUILD="$scratch/build" LINUX="$scratch/$1" "${@:2}"
}

make_base()
{
	local file

	mkdir "$1"
	printf 'VERSION = %s\nPATCHLEVEL = %s\n' "${1%.*}" "${1#*.}" >"$1/Makefile"
	echo "PERFORMANCE EVENTS SUBSYSTEM" >"$1/MAINTAINERS"
	for file in same shifted clashing fixed; do
		seq 20 >"$1/$file"
	done
}

# The files that have our change
changed()
{
	(cd build/linux && grep -rl --exclude-dir=.git ours | sort | xargs)
}

make_base 6.12
make_base 7.3
sed -i 's/^8$/eight/' 7.3/shifted
sed -i 's/^10$/ten/' 7.3/clashing 7.3/fixed

mkdir -p project/{kernel,patches/part}
cp -a "$ROOT"/{Makefile,scripts} project
cp "$ROOT/patches/bases" project/patches
echo ours | tee project/{MAINTAINERS,kernel/old.c} >/dev/null
echo part >project/patches/series
printf '%s\n' common.patch 'old.patch 6.12' >project/patches/part/series
printf 'Common\n\nAdds: MAINTAINERS\n' >project/patches/part/common.patch
printf 'Old\n\nAdds: kernel/old.c\n' >project/patches/part/old.patch
on 6.12 tree 2>/dev/null
sed -i 's/^10$/10 ours/' build/linux/{same,shifted,clashing,fixed}
on 6.12 refresh PATCH=common.patch 2>/dev/null
common=$(<project/patches/part/common.patch)

mkdir -p build/perf
refuses "a patch that does not apply points to the cure" "conflicts with .* 7.3.*make port" \
	on 7.3 kernel
check "another version's objects are gone" test ! -e build/perf
refuses "porting stops at conflicts" 'CONFLICT .*port/common/clashing' on 7.3 port
refuses "and again while they have their markers" 'CONFLICT .*port/common/fixed' on 7.3 port
sed 's/^ten$/ten ours/' 7.3/clashing >build/port/common/clashing
cp build/port/common/fixed{.orig,}
check "it goes on once they are resolved" on 7.3 port
equal "the variant has only what differs" "clashing|fixed|b/clashing" \
	"$(sed -n 's/^Drops: \([a-z]*\) .*/\1/p; s/^+++ //p' project/patches/7.3/common.patch | paste -sd'|')"

on 7.3 tree
equal "the later base has its own series" "MAINTAINERS clashing same shifted" "$(changed)"
equal "with upstream's changes and ours" "eight|10 ours" \
	"$(sed -n '8p;10p' build/linux/shifted | paste -sd'|')"

sed -i 's/^1$/1 later/' build/linux/same
on 7.3 refresh 2>/dev/null
matches "a refresh there goes to the variant" '^\+1 later' "$(<project/patches/7.3/common.patch)"
sed -i 's/^1 later$/1/' build/linux/same
on 7.3 refresh 2>/dev/null
only "and leaves it when the file is as on the first base" b/clashing b/same \
	"$(<project/patches/7.3/common.patch)"
agree "the common patch has not changed" "$common" "$(<project/patches/part/common.patch)"

on 6.12 tree 2>/dev/null
equal "nor has the first base's tree" "MAINTAINERS clashing fixed kernel/old.c same shifted" \
	"$(changed)"

sed -i 's/^10 ours$/10 still ours/' build/linux/clashing
on 6.12 refresh 2>/dev/null
refuses "a variant can't miss a later edit to its patch" 'clashing: .*7.3/common.patch drops a change' \
	on 7.3 kernel

refuses "a version that Debian lacks gets a clear message" 'Name a 0.1.y tree or tarball' \
	"$ROOT/scripts/mainline-source" 0.1 source
