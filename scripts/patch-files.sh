# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Reads and writes the files in patches/, as the base named in $BASE sees them.
#
# patches/FOLDER/NAME has a patch's message and its hunks. What a later base needs
# besides is in the variant, patches/BASE/NAME, which applies on top. Its line
# "Drops: FILE ID..." leaves out those changes of the patch, and "Drops: FILE" one of our files.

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

# Prints the hunks to one file, of those on standard input.
hunks_of()
{
	awk -v file="b/$1" '/^diff --git / { wanted = $4 == file } wanted'
}

# Prints the paths of each patch's variant, if it has one, and of the patch.
patch_paths()
{
	local patch

	for patch; do
		! has_variant "$patch" || echo "$ROOT/patches/$BASE/${patch##*/}"
		echo "$ROOT/patches/$patch"
	done
}

# The message, with its "Needs:" lines.
patch_message()
{
	local text=

	! has_variant "$1" || text=$(header_of "$BASE/${1##*/}" '/^Drops: /d')
	echo "${text:-$(header_of "$1" '/^Adds: /d')}"
}

patch_touches()
{
	patch_paths "$@" | xargs -r cat | files_of_hunks | sort -u
}

files_in()
{
	(cd "$ROOT" && find "$1" -type f ! -name '.*.sw?' ! -name '*~' | sort)
}

# A name that ends in a slash stands for all of our files in that folder.
patch_adds()
{
	local name

	# shellcheck disable=SC2016 # an awk program
	for name in $(patch_paths "$@" | xargs -r awk '/^Drops: / && NF == 2 { dropped[$2] }
			/^Adds: / && !($2 in dropped) { print $2 }'); do
		if [[ $name == */ ]]; then files_in "$name"; else echo "$name"; fi
	done
}
