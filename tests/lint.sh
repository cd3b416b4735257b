#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: tests/lint.sh [FILE...]
#
# checkpatch on the mails and on the tests' C, and shellcheck on every script.

# shellcheck source=tests/tap.sh
. "$(dirname "$0")/tap.sh"

# checkpatch OPTION FILE...: one run for all, as each has to index the kernel's headers.
checkpatch()
{
	# With a repository it starts a Python program, and its modules, for every file.
	cd "$BUILD/linux" && GIT_DIR=/nonexistent scripts/checkpatch.pl --strict -q --showfile \
		--show-types --no-summary "$@"
}

mail_of()
{
	local number

	number=$(awk -v name="${1##*/}" 'NF && !/^#/ && ++n && $1 == name { print n }' \
		"$ROOT/patches/series")
	[ -z "$number" ] || printf '%s\n' "$scratch/mails/$(printf %04d "$number")"-*
}

files=("$@") mails=() sources=() scripts=()
cd "$ROOT" || exit
[ $# -gt 0 ] || mapfile -t files < <(find .ci patches scripts tests -type f
	find tools -name '*.sh')
check "the series exports" scripts/series "$scratch/mails"
for file in "${files[@]}"; do
	case $file in
	*.patch) mails+=("$(mail_of "$file")") ;;
	*.[ch]) sources+=("$ROOT/$file") ;;
	*) ! head -n 2 "$file" | grep -qE '^#!.*sh$|^# shellcheck shell' || scripts+=("$file") ;;
	esac
done

[ "${#mails[@]}" = 0 ] || check "checkpatch on the mails" checkpatch --no-signoff "${mails[@]}"
[ "${#sources[@]}" = 0 ] || check "checkpatch on C files" checkpatch -f "${sources[@]}"
[ "${#scripts[@]}" = 0 ] || check shellcheck shellcheck -x -f gcc "${scripts[@]}"
