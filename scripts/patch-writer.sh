# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Writes a patch, or its variant, from the trees before and after it.

# shellcheck source=scripts/patches.sh
. "$(dirname "${BASH_SOURCE[0]}")/patches.sh"

# Line numbers move with every stable update, so they alone are no change.
same_hunks()
{
	cmp -s <(sed 's/^@@ .*/@@/' "$1") <(sed 's/^@@ .*/@@/' "$2")
}

# Prints the file, below patches/, that takes this base's changes to a patch.
home_of_hunks()
{
	if [ "$BASE" = "$(bases | head -n 1)" ] ||
		grep -qxF "${1##*/} $BASE" "$ROOT/patches/${1%/*}/series"; then
		echo "$1"
	else
		echo "$BASE/${1##*/}"
	fi
}

# Prints the hunks that take FILE from its state in $scratch/work to that in $scratch/wanted.
remaining_hunks()
{
	! cmp -s "$scratch"/{work,wanted}/"$1" || return 0
	printf 'diff --git a/%s b/%s\n--- a/%s\n+++ b/%s\n' "$1" "$1" "$1" "$1"
	# A hunk's header has to name the function, not a label in it.
	tree_git -c diff.default.xfuncname=$'!^[A-Za-z_0-9]+:[ \t]*$\n^[A-Za-z_$].*' \
		diff --no-index "$scratch"/{work,wanted}/"$1" | sed -n '/^@@ /,$p' || :
}

# try_dropping PATCH FILE ID... applies PATCH's other changes to the file, and prints
# how many lines would still have to change.
try_dropping()
{
	local said

	cp "$scratch"/{before,work}/"$2"
	echo "Drops: ${*:2}" >"$scratch/drops"
	said=$(place_hunks "patch=${1##*/}" part=drops "$scratch/drops" part=hunks "$scratch/common")
	[[ $said != *conflict* ]] || return 1
	diff "$scratch"/{work,wanted}/"$2" | grep -c '^[<>]' || :
}

# Keeps each change of PATCH to FILE that brings it nearer to what is wanted.
drop_what_differs()
{
	local dropped fewer id left less

	hunks_of "$2" <"$ROOT/patches/$1" >"$scratch/common"
	mapfile -t dropped < <(place_hunks -v list=1 part=hunks "$scratch/common" | awk '!seen[$0]++')
	left=$(try_dropping "$@" "${dropped[@]}")
	for id in "${dropped[@]}"; do
		mapfile -t fewer < <(printf '%s\n' "${dropped[@]}" | grep -vxF "$id")
		if less=$(try_dropping "$@" "${fewer[@]}") && [ "$less" -lt "$left" ]; then
			dropped=("${fewer[@]}") left=$less
		fi
	done
	try_dropping "$@" "${dropped[@]}" >/dev/null
	[ "${#dropped[@]}" = 0 ] || cat "$scratch/drops"
}

# stage_patch PATCH BEFORE AFTER FILE... prepares to give PATCH the difference of two
# trees in those files. It prints the name of the file that would change, if there is one.
stage_patch()
{
	local home file staged=$scratch/staged-${1##*/} old=$scratch/old

	home=$(home_of_hunks "$1")
	cat "$ROOT/patches/$home" >"$old" 2>/dev/null || :
	sed '/^diff --git /,$d' "$old" | git stripspace >"$scratch/header"
	: >"$scratch/hunks"
	for file in $({ files_of_hunks <"$old"; printf '%s\n' "${@:4}"; } | LC_ALL=C sort -u); do
		if [[ " ${*:4} " != *" $file "* ]]; then
			hunks_of "$file" <"$old" >>"$scratch/hunks"
			continue
		fi
		mkdir -p "$scratch"/{before,work,wanted}/"$(dirname "$file")"
		tree_git show "$2:$file" 2>/dev/null | tee "$scratch/before/$file" >"$scratch/work/$file" || :
		tree_git show "$3:$file" >"$scratch/wanted/$file" 2>/dev/null || :
		if [ "$home" != "$1" ]; then
			sed -i "\|^Drops: $file |d" "$scratch/header"
			drop_what_differs "$1" "$file" >>"$scratch/header"
		fi
		remaining_hunks "$file" >>"$scratch/hunks"
	done
	{
		sed '/^Drops: /d' "$scratch/header"
		grep '^Drops: ' "$scratch/header" | sort || :
	} | git stripspace >"$staged"
	[ ! -s "$staged" ] || [ ! -s "$scratch/hunks" ] || echo >>"$staged"
	cat "$scratch/hunks" >>"$staged"
	same_hunks "$staged" "$old" || echo "$home"
}

write_staged()
{
	local staged=$scratch/staged-${1##*/}

	if [ -s "$staged" ]; then
		install -Dm644 "$staged" "$ROOT/patches/$1"
	else
		rm "$ROOT/patches/$1"
	fi
}
