#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Tree assembly, refresh and porting, on a base cut down to the files that the series touches.

# shellcheck source=tests/lib/base.sh
. "$(dirname "$0")/../lib/base.sh"

tested=$BUILD/linux
core=kernel/events/core.c
export GIT_CONFIG_GLOBAL=/dev/null
unset MAKEFLAGS

project()
{
	make -s -C "$scratch/project" BUILD="$scratch/build" LINUX="$scratch/base" "$@"
}

fingerprint()
{
	find "$1" -name .git -prune -o -type f -printf '%P %s %T@\n' | sort
}

# The file that takes this base's changes to a patch
home_of()
{
	if [ "$BASE" = 6.12 ]; then echo "project/patches/$1"; else echo "project/patches/$BASE/${1##*/}"; fi
}

mkdir base project
cut_down_base base
cp -a "$ROOT"/{Documentation,Kconfig,MAINTAINERS,Makefile} project
cp -a "$ROOT"/{arch,include,kernel,patches,scripts,tools} project

before=$(fingerprint base)
check "a tree serves as the base" project tree
check "the series is applied" cmp "$tested/$core" "build/linux/$core"
agree "the user's tree is untouched" "$before" "$(fingerprint base)"
project refresh
check "a refresh without edits changes no patch" diff -r "$ROOT/patches" project/patches

before=$(fingerprint build/linux)
echo '/* edited */' >>project/kernel/events/page_walk.c
project tree
equal "an edit to one of our files rewrites that file alone" kernel/events/page_walk.c \
	"$(comm -13 <(echo "$before") <(fingerprint build/linux) | cut -d' ' -f1)"

sed -i '1a /* carried */' "build/linux/$core"
check "refresh takes an edit to an upstream file" project refresh PATCH=perf-page-walk.patch
matches "and puts it in the patch" '^\+/\* carried \*/' "$(<"$(home_of walk/perf-page-walk.patch)")"
project tree
matches "and the next build keeps it" carried "$(head -n 2 "build/linux/$core")"

tar -caf base.tar.gz base
check "a tarball serves as the base" project tree LINUX="$scratch/base.tar.gz"

: >base/init/Kconfig
refuses "a conflict in the kernel stops its build" 'patches/walk/perf-page-walk.patch does not apply' \
	project kernel
check "but not perf's" project tree-for-perf
sed -i 's/^PATCHLEVEL = .*/PATCHLEVEL = 11/' base/Makefile
refuses "another version is refused" 'is Linux [67].11, not 6.12.y or 7.3.y' project tree
check "and the build tree is left as it was" test -s build/linux/$core
tar -caf base.tar.gz base
refuses "so is its tarball" '.11, not 6.12.y or 7.3.y' project tree LINUX="$scratch/base.tar.gz"
refuses "and a folder that is no kernel" 'not the source of Linux' project tree LINUX="$scratch/project"
refuses "a program without perf's libraries is refused" 'built without libelf' \
	"$ROOT/scripts/check-libraries" /bin/true

# run_tests TIER [PATTERN], on suites that are made up
run_tests()
{
	BUILD=$scratch/build project/scripts/run-tests "$@" >&2
}

mkdir project/tests
cat >project/tests/suites <<'EOF'
# A comment
quick last alone,perf test -s "$BUILD/results/passes.tap" && echo ok 1
quick passes perf,tests/mkdata sleep 0.3; echo ok 1
quick skips perf echo 'ok 1 # SKIP'
full silent kernel true
EOF
equal "only the chosen suites' needs are built" "perf $scratch/build/tests/mkdata" \
	"$(run_tests --needs quick 2>&1 | xargs)"
check "a suite that has to be alone waits, and a skip is no failure" run_tests quick
refuses "a run of skips fails, whatever passed before" '^0 passed, 0 failed, 1 skipped' \
	run_tests quick skips
refuses "so does a name that matches nothing" "no suite .* matches 'pases'" run_tests all pases
refuses "and a suite that runs no test" '^2 passed, 1 failed, 1 skipped' run_tests all
