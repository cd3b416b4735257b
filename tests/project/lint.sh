#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: tests/project/lint.sh [FILE...]
#
# checkpatch on the mails and on the tests' C, and shellcheck on every script.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# These come from libc, elfutils, slang and zstd, and are not ours to rename.
LIBRARY_NAMES='(PRI|SCN)[dux](8|16|32|64|PTR)|Dl_info|(G?Elf|Dwarf|Dwfl|SL|ZSTD_|deflate)[A-Za-z0-9_]*'
# "perf test" takes a script's second line for its name, so the licence is on the third.
PERF_TEST_LICENCE='^tools/perf/tests/shell/[a-z_]+\.sh:[23]: WARNING:SPDX_LICENSE_TAG'

# checkpatch NAME OPTION FILE...: one run for all, as each has to index the kernel's headers.
checkpatch()
{
	local output summary='^total: [0-9]+ errors, '

	# With a repository it starts a Python program, and its modules, for every file.
	output=$(cd "$BUILD/linux" && GIT_DIR=/nonexistent scripts/checkpatch.pl --strict \
		--ignore FILE_PATH_CHANGES --emacs --showfile --show-types "${@:2}" 2>&1)
	equal "$1: it read them all" $(($# - 2)) "$(grep -cE "$summary" <<<"$output")"
	equal "$1: no finding" "" "$(grep -E ' (ERROR|WARNING|CHECK):[A-Z_0-9]+: ' <<<"$output" |
		grep -vE "CamelCase: <($LIBRARY_NAMES)>|$PERF_TEST_LICENCE")"
}

# checkpatch can only ask whether MAINTAINERS covers a new file. This is the answer.
unmaintained()
{
	local file pattern patterns

	mapfile -t patterns < <(sed -n 's/^F:\t//p' MAINTAINERS)
	for file in $(git -C "$BUILD/linux" diff --name-only --diff-filter=A base HEAD); do
		for pattern in "${patterns[@]}"; do
			# shellcheck disable=SC2053 # it is a glob, or a folder
			[[ $file != ${pattern/%\//\/*} ]] || continue 2
		done
		echo "$file"
	done
	echo "$file is the last"
}

# Prints the mails of patch files, be they common ones or this base's own.
mails_of()
{
	bash -c '. scripts/patches.sh; read_base
		for patch in $(series); do
			[[ "$* " != *"/${patch##*/} "* ]] || mail_of "$0" "$patch"
		done' "$scratch/mails" "$@"
}

files=("$@") patches=() sources=() scripts=()
cd "$ROOT" || exit
[ $# -gt 0 ] || mapfile -t files < <(find .ci patches scripts tests -type f
	find tools -name '*.sh')
check "the series exports" scripts/series "$scratch/mails"
matches "MAINTAINERS covers all our files" '^[^ ]+ is the last$' "$(unmaintained | xargs)"
for file in "${files[@]}"; do
	case $file in
	*.patch) patches+=("$file") ;;
	*.[ch]) sources+=("$ROOT/$file") ;;
	*) ! head -n 2 "$file" | grep -qE '^#!.*sh$|^# shellcheck shell' || scripts+=("$file") ;;
	esac
done
mapfile -t mails < <(mails_of "${patches[@]}")

[ "${#mails[@]}" = 0 ] || checkpatch "checkpatch on the mails" --no-signoff "${mails[@]}"
[ "${#sources[@]}" = 0 ] || checkpatch "checkpatch on C files" -f "${sources[@]}"
[ "${#scripts[@]}" = 0 ] || check shellcheck shellcheck -x -f gcc "${scripts[@]}"
