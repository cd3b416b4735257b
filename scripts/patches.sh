# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Replays patches/series as git trees in the build tree's repository.
#
# These trees hold only the files that the series touches. That makes a replay
# take milliseconds per patch, where the kernel's full index would take seconds.

# shellcheck source=scripts/patch-files.sh
. "$(dirname "${BASH_SOURCE[0]}")/patch-files.sh"

TREE=$BUILD/linux
# What place-hunks.awk said when the tree was assembled
REPORT=$TREE/.git/report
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

place_hunks()
{
	LC_ALL=C awk -v work="$scratch/work" -f "$ROOT/scripts/place-hunks.awk" "$@" </dev/null
}

# replay_files FOLDER puts the files there, named on standard input, in the replay.
replay_files()
{
	local files blobs i mode

	mapfile -t files
	[ "${#files[@]}" -gt 0 ] || return 0
	mapfile -t blobs < <(tree_git hash-object -w --no-filters "${files[@]/#/$1/}")
	for i in "${!files[@]}"; do
		[ "${files[i]}" != MAINTAINERS ] || blobs[i]=$(maintainers_blob)
		[ -x "$1/${files[i]}" ] && mode=100755 || mode=100644
		printf '%s %s\t' "$mode" "${blobs[i]}"
		kernel_path "${files[i]}"
	done | replay_git update-index --index-info
}

# Applies as much of the patches as fits, and prints what place-hunks.awk has to say.
replay_loosely()
{
	local patch touched files variant inputs=()

	mapfile -t touched < <(patch_touches "$@")
	[ "${#touched[@]}" -gt 0 ] || return 0
	for patch; do
		variant=$ROOT/patches/$BASE/${patch##*/}
		inputs+=("patch=$patch")
		! has_variant "$patch" || inputs+=(part=drops "$variant")
		inputs+=(part=hunks "$ROOT/patches/$patch")
		! has_variant "$patch" || inputs+=(part=variant "$variant")
	done
	files=$(replay_git ls-files -- "${touched[@]}")
	rm -rf "$scratch/work"
	: >"$scratch/rejects"
	[ -z "$files" ] || replay_git checkout-index --prefix="$scratch/work/" --stdin <<<"$files"
	place_hunks -v rejects="$scratch/rejects" "${inputs[@]}"
	[ -z "$files" ] || replay_files "$scratch/work" <<<"$files"
}

# Turns what replay_loosely printed into a sentence for each conflict.
conflicts_in()
{
	sed -n "s|^conflict \(.*\) \(.*\)|\2: patches/\1 does not apply|p
		s|^outdated .*/\(.*\) \(.*\)|\2: patches/$BASE/\1 drops a change that its patch no longer has|p"
}

replay_hunks()
{
	local conflicts

	conflicts=$(replay_loosely "$1" | conflicts_in)
	[ -z "$conflicts" ] || die "$conflicts: see 'make port'"
}

# Prints the patches that the base has already, which have no mail.
left_out()
{
	local patch

	sed -n 's/^present //p' "$REPORT" | while read -r patch; do
		[ -n "$(patch_adds "$patch")" ] || echo "$patch"
	done
}

# shellcheck disable=SC2120 # the suites name folders
mailed_series()
{
	series "$@" | grep -vxFf <(left_out) || :
}

# mail_of OUTPUT PATCH prints the path of the mail that scripts/series wrote for it.
mail_of()
{
	local number

	number=$(mailed_series "${2%/*}" | grep -nxF "$2") || return 0
	printf '%s\n' "$1/${2%/*}/$(printf %04d "${number%%:*}")"-*
}

# Stores the base's MAINTAINERS with our entry, at its place in the alphabet.
maintainers_blob()
{
	tree_git show base:MAINTAINERS | ENTRY=$(<"$ROOT/MAINTAINERS") awk '
		$0 == "PERFORMANCE EVENTS SUBSYSTEM" { print ENVIRON["ENTRY"] "\n" }
		{ print }' | tree_git hash-object -w --stdin
}

# Replays the whole series, and prints the full kernel tree that results.
series_tree()
{
	local patches

	files_for_base >"$scratch/files"
	replay_start
	mapfile -t patches < <(series)
	replay_loosely "${patches[@]}" >"$scratch/report"
	replay_files "$ROOT" <"$scratch/files"
	replay_git ls-files --stage >"$scratch/entries"
	replay_git read-tree base
	replay_git update-index --index-info <"$scratch/entries"
	replay_git write-tree
}
