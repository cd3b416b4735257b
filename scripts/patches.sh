# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Replays patches/series as git trees in the build tree's repository.
#
# These trees hold only the files that the series touches. That makes a replay
# take milliseconds per patch, where the kernel's full index would take seconds.

# shellcheck source=scripts/patch-files.sh
. "$(dirname "${BASH_SOURCE[0]}")/patch-files.sh"

TREE=$BUILD/linux
OUR_FOLDERS=(Documentation Kconfig MAINTAINERS arch drivers include kernel tools)

# The user's git settings must not change a patch, and no identity is needed.
tree_git()
{
	GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_SYSTEM=/dev/null \
	GIT_DIR=$TREE/.git GIT_WORK_TREE=$TREE \
		git -C "$TREE" -c user.name=perf-phys -c user.email=perf-phys@localhost \
		-c core.compression=0 -c gc.auto=0 -c safe.directory='*' "$@"
}

replay_git()
{
	GIT_INDEX_FILE=$scratch/index tree_git "$@"
}

# Sets $BASE to the version that the build tree was made from.
read_base()
{
	BASE=$(tree_git show base:Makefile | version_of_makefile)
}

our_files()
{
	local folder

	for folder in "${OUR_FOLDERS[@]}"; do
		[ ! -e "$ROOT/$folder" ] || files_in "$folder"
	done
}

kernel_path()
{
	case $1 in
	Kconfig) echo kernel/events/Kconfig ;;
	*) echo "$1" ;;
	esac
}

# Prints those of our files that this base gets.
added_files()
{
	local patch patches

	mapfile -t patches < <(series)
	for patch in "${patches[@]}"; do
		[ -f "$ROOT/patches/$patch" ] || die "patches/$patch is in a series, but missing"
	done
	patch_adds "${patches[@]}" | sort
}

check_series()
{
	local base stray

	for base in $(bases); do
		BASE=$base added_files >"$scratch/added-$base"
		stray=$(our_files | sort | comm -13 - "$scratch/added-$base")
		[ -z "$stray" ] || die "missing, or added by two patches: $stray"
	done
	stray=$(our_files | sort | comm -23 - <(sort -u "$scratch"/added-*))
	[ -z "$stray" ] || die "no patch has an 'Adds:' line for: $stray"
}

# A new file needs no "Adds:" line to be built, only to be sent.
files_for_base()
{
	local base

	added_files >"$scratch/added"
	for base in $(bases); do
		[ "$base" = "$BASE" ] || BASE=$base added_files
	done | sort -u | comm -23 - "$scratch/added" >"$scratch/foreign"
	our_files | sort | comm -23 - "$scratch/foreign"
}

# Starts a replay from the base's version of the touched files and of FILE...
# shellcheck disable=SC2120 # only a refresh has FILEs
replay_start()
{
	local patches files

	mapfile -t patches < <(series)
	mapfile -t files < <(patch_touches "${patches[@]}")
	rm -f "$scratch/index"
	tree_git ls-tree -r base -- MAINTAINERS "${files[@]}" "$@" |
		replay_git update-index --index-info
}

replay_apply()
{
	replay_git apply --cached --allow-empty --whitespace=nowarn "$@"
}

replay_hunks()
{
	patch_hunks "$1" | replay_apply ||
		die "patches/$1 does not apply to this base: see 'make port'"
}

# Stores the base's MAINTAINERS with our entry, at its place in the alphabet.
maintainers_blob()
{
	tree_git show base:MAINTAINERS | ENTRY=$(<"$ROOT/MAINTAINERS") awk '
		$0 == "PERFORMANCE EVENTS SUBSYSTEM" { print ENVIRON["ENTRY"] "\n" }
		{ print }' | tree_git hash-object -w --stdin
}

# Adds our files, named on standard input, to the replay.
replay_files()
{
	local files blobs i mode

	mapfile -t files
	[ "${#files[@]}" -gt 0 ] || return 0
	mapfile -t blobs < <(tree_git hash-object -w --no-filters "${files[@]/#/$ROOT/}")
	for i in "${!files[@]}"; do
		[ "${files[i]}" != MAINTAINERS ] || blobs[i]=$(maintainers_blob)
		[ -x "$ROOT/${files[i]}" ] && mode=100755 || mode=100644
		printf '%s %s\t' "$mode" "${blobs[i]}"
		kernel_path "${files[i]}"
	done | replay_git update-index --index-info
}

# Replays the whole series, and prints the full kernel tree that results.
series_tree()
{
	local patch patches start

	files_for_base >"$scratch/files"
	replay_start
	start=$(replay_git write-tree)
	mapfile -t patches < <(series)
	# One by one is slow, but names the patch that fails.
	patch_hunks "${patches[@]}" | replay_apply 2>/dev/null ||
		for patch in "${patches[@]}"; do replay_hunks "$patch"; done
	replay_files <"$scratch/files"
	replay_git diff-index --cached --binary "$start" >"$scratch/whole.diff"
	replay_git read-tree base
	replay_apply "$scratch/whole.diff"
	replay_git write-tree
}
