#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What a stable update can do to the lines that a patch changes, on a made-up kernel.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

export GIT_CONFIG_GLOBAL=/dev/null
unset MAKEFLAGS

project()
{
	make -s -C "$scratch/project" BUILD="$scratch/build" LINUX="$scratch/base" "$@"
}

# write_source FILE: two functions with one body, so that context alone can't tell them apart
write_source()
{
	local name

	for name in twin target; do
		printf '%s\n' "int $name(void)" '{' \
			$'\t'{first,second,third,faulty,fourth,fifth,sixth}'();' '}' ''
	done >"$1"
}

# after_update FILE SED_SCRIPT: assembles the tree, and leaves what make said in "said".
after_update()
{
	write_source base/kernel/core.c
	write_source base/tools/perf/tool.c
	sed -i "$2" "base/$1"
	project tree 2>said
}

# The calls in both functions
calls()
{
	grep -o '[a-z]*(' "build/linux/$1" | tr -d '(' | xargs
}

mkdir -p base/{kernel,tools/perf} project/patches/some-fixes
printf 'VERSION = 6\nPATCHLEVEL = 12\n' >base/Makefile
echo "PERFORMANCE EVENTS SUBSYSTEM" >base/MAINTAINERS
cp -a "$ROOT"/{Makefile,scripts} project
cp "$ROOT/patches/bases" project/patches
echo ours >project/MAINTAINERS
echo some-fixes >project/patches/series
echo "The cover" | tee project/patches/{,some-fixes/}cover-letter >/dev/null
printf '%s\n' fix.patch call.patch >project/patches/some-fixes/series
printf 'A fix\n' >project/patches/some-fixes/fix.patch
printf 'A call\n\nAdds: MAINTAINERS\n' >project/patches/some-fixes/call.patch
after_update Makefile ''
sed -i '/target/,$s/\tfaulty();/\tlock();\n\tsound(1);/' build/linux/kernel/core.c
project refresh PATCH=fix.patch 2>/dev/null
sed -i '/target/,$s/\tfaulty();/&\n\tours();/' build/linux/tools/perf/tool.c
project refresh PATCH=call.patch 2>/dev/null

TWIN="twin first second third faulty fourth fifth sixth"
TARGET='/target/,$'

after_update kernel/core.c "${TARGET}s/second/other/"
equal "context that has changed is merged, in the right function" \
	"$TWIN target first other third lock sound fourth fifth sixth" "$(calls kernel/core.c)"

after_update tools/perf/tool.c "${TARGET}s/\tfourth();/\tnew();\n&/"
equal "so is a line that was added at our very place" \
	"$TWIN target first second third faulty ours new fourth fifth sixth" "$(calls tools/perf/tool.c)"

after_update kernel/core.c "${TARGET}s/\tfaulty();/\tlock();\n\tsound(1);/"
equal "a fix that the base has is left out" \
	"$TWIN target first second third lock sound fourth fifth sixth" "$(calls kernel/core.c)"
equal "with one line" 1 "$(grep -c 'fix.patch: the base has this fix' said)"
project series 2>/dev/null
equal "and has no mail" "0000-cover-letter.patch 0001-A-call.patch" "$(cd build/series && echo *.patch)"

after_update kernel/core.c "${TARGET}s/\tfaulty();/\tlock();\n\tsound(true);/"
matches "also where upstream has worded it otherwise" 'fix.patch: the base has this fix' "$(<said)"
check "and the kernel can be built" project tree-for-kernel

after_update kernel/core.c "${TARGET}s/faulty/renamed/"
refuses "another edit to those lines is a conflict" 'kernel/core.c: .*fix.patch does not apply' \
	project kernel
matches "and the twin is left alone" "^$TWIN target" "$(calls kernel/core.c)"
check "it does not stop perf" project tree-for-perf

after_update tools/perf/tool.c "${TARGET}d"
refuses "a conflict in perf stops perf" 'tool.c: .*call.patch does not apply' project perf
check "but not the kernel" project tree-for-kernel
