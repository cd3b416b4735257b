# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Reads and writes the files in patches/, as the base named in $BASE sees them.
#
# patches/FOLDER/NAME has a patch's message and its hunks. Where a file needs
# other hunks on a later base, those are in the variant, patches/BASE/NAME.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

bases()
{
	grep '^[^#]' "$ROOT/patches/bases"
}

version_of_makefile()
{
	sed -n 's/^\(VERSION\|PATCHLEVEL\) = //p' | paste -sd.
}

# A line of a "series" file is a name, and a base if it is for that one alone.
listed_in()
{
	awk -v base="$BASE" -v prefix="${2:-}" \
		'/^[^#]/ && (NF == 1 || $2 == base) { print prefix $1 }' "$ROOT/patches/$1"
}

folders()
{
	listed_in series
}

# series [FOLDER...] prints each patch as FOLDER/NAME, in order.
# shellcheck disable=SC2120 # most callers want them all
series()
{
	local folder wanted=${*:-$(folders)}

	for folder in $wanted; do
		listed_in "$folder/series" "$folder/"
	done
}

# Prints the folders that a folder's cover letter needs, and those that they need.
folder_needs()
{
	local folder needed=()

	for folder in $(folders | tac); do
		[[ " $1 ${needed[*]} " == *" $folder "* ]] || continue
		read -ra needed <<<"${needed[*]} $(sed -n 's/^Needs: //p' "$ROOT/patches/$folder/cover-letter")"
	done
	for folder in $(folders); do
		[[ " ${needed[*]} " != *" $folder "* ]] || echo "$folder"
	done
}

# Prints the patches that a patch's message needs, and those that they need.
patch_needs()
{
	local name

	for name in $(patch_message "$1" | sed -n 's/^Needs: //p'); do
		patch_needs "${1%/*}/$name"
		echo "${1%/*}/$name"
	done | grep -xFf - <(series "${1%/*}") || :
}

# mail_of OUTPUT PATCH prints the path of the mail that scripts/series wrote for it.
mail_of()
{
	local number

	number=$(series "${2%/*}" | grep -nxF "$2") || return 0
	printf '%s\n' "$1/${2%/*}/$(printf %04d "${number%%:*}")"-*
}

has_variant()
{
	[ -e "$ROOT/patches/$BASE/${1##*/}" ]
}

# header_of FILE [SED COMMAND]
header_of()
{
	sed -e '/^diff --git /,$d' -e "${2:-}" "$ROOT/patches/$1"
}

files_of_hunks()
{
	sed -n 's|^diff --git a/.* b/||p'
}

# filter_hunks keep|drop FILES, on standard input
filter_hunks()
{
	awk -v how="$1" -v files=" ${2//$'\n'/ } " '
		/^diff --git / { wanted = (index(files, " " substr($4, 3) " ") > 0) == (how == "keep") }
		wanted'
}

# read_patches hunks|adds PATCH...: one program for them all, as every build does this.
read_patches()
{
	local patch files=()

	for patch in "${@:2}"; do
		! has_variant "$patch" || files+=(variant=1 "$ROOT/patches/$BASE/${patch##*/}")
		files+=(variant=0 "$ROOT/patches/$patch")
	done
	awk -v part="$1" '
		FNR == 1 { name = FILENAME; sub(/.*\//, "", name); header = 1; wanted = 0 }
		/^diff --git / {
			header = 0
			file = substr($4, 3)
			wanted = part == "hunks" && !((name, file) in replaced)
			replaced[name, file]
		}
		header && variant && /^Drops: / { replaced[name, $2] }
		header && part == "adds" && /^Adds: / && !((name, $2) in replaced) { print $2 }
		wanted' "${files[@]}" </dev/null
}

# The message, with its "Needs:" lines.
patch_message()
{
	local text=

	! has_variant "$1" || text=$(header_of "$BASE/${1##*/}" '/^Drops: /d')
	echo "${text:-$(header_of "$1" '/^Adds: /d')}"
}

patch_hunks()
{
	read_patches hunks "$@"
}

patch_touches()
{
	patch_hunks "$@" | files_of_hunks
}

files_in()
{
	(cd "$ROOT" && find "$1" -type f ! -name '.*.sw?' ! -name '*~' | sort)
}

# A name that ends in a slash stands for all of our files in that folder.
patch_adds()
{
	local name

	for name in $(read_patches adds "$@"); do
		if [[ $name == */ ]]; then files_in "$name"; else echo "$name"; fi
	done
}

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

# as_variant PATCH HUNKS prints what tells the file HUNKS from the common patch.
as_variant()
{
	local common=$ROOT/patches/$1 file touched own=

	touched=$(files_of_hunks <"$common" | sort)
	{
		! has_variant "$1" || header_of "$BASE/${1##*/}" |
			grep -vxFf <(sed -n 's/^./Drops: &/p' <<<"$touched") || :
		comm -23 <(echo "$touched") <(files_of_hunks <"$2" | sort) | sed -n 's/^./Drops: &/p'
	} | git stripspace >"$scratch/header"
	for file in $(files_of_hunks <"$2"); do
		same_hunks <(filter_hunks keep "$file" <"$common") <(filter_hunks keep "$file" <"$2") ||
			own+=" $file"
	done
	cat "$scratch/header"
	[ -z "$own" ] || [ ! -s "$scratch/header" ] || echo
	filter_hunks keep "$own" <"$2"
}

# stage_hunks PATCH HUNKS prepares to give PATCH the hunks in the file HUNKS.
# It prints the name of the file that would change, if there is one.
stage_hunks()
{
	local home staged=$scratch/staged-${1##*/}

	! same_hunks "$2" <(patch_hunks "$1") || return 0
	home=$(home_of_hunks "$1")
	if [ "$home" = "$1" ]; then
		header_of "$1" | git stripspace
		[ ! -s "$2" ] || echo
		cat "$2"
	else
		as_variant "$1" "$2"
	fi >"$staged"
	if [ -e "$ROOT/patches/$home" ]; then
		same_hunks "$staged" "$ROOT/patches/$home" || echo "$home"
	elif [ -s "$staged" ]; then
		echo "$home"
	fi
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
