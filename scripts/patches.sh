# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Replays patches/series as git trees in the build tree's repository.
#
# These trees hold only the files that the series touches. That makes a replay
# take milliseconds per patch, where the kernel's full index would take seconds.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

TREE=$BUILD/linux
OUR_FOLDERS=(Documentation Kconfig arch drivers include kernel tools)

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

# Prints each patch as FOLDER/NAME, in order.
series()
{
	local folder

	while read -r folder; do
		sed -n "s|^[^#[:space:]]|$folder/&|p" "$ROOT/patches/$folder/series"
	done < <(grep '^[^#]' "$ROOT/patches/series")
}

# A patch's text up to its first hunk.
patch_header()
{
	sed '/^diff --git /,$d' "$ROOT/patches/$1"
}

# A name that ends in a slash stands for all of our files in that folder.
patch_adds()
{
	local name

	for name in $(patch_header "$1" | sed -n 's/^Adds: //p'); do
		if [[ $name == */ ]]; then files_in "$name"; else echo "$name"; fi
	done
}

patch_touches()
{
	sed -n 's|^diff --git a/.* b/||p' "$ROOT/patches/$1"
}

files_in()
{
	(cd "$ROOT" && find "$1" -type f ! -name '.*.sw?' ! -name '*~' | sort)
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

check_series()
{
	local patch stray

	for patch in $(series); do
		[ -f "$ROOT/patches/$patch" ] || die "patches/$patch is in a series, but missing"
		patch_adds "$patch"
	done | sort >"$scratch/added"

	stray=$(our_files | sort | comm -23 - "$scratch/added")
	[ -z "$stray" ] || die "no patch has an 'Adds:' line for: $stray"
	stray=$(our_files | sort | comm -13 - "$scratch/added")
	[ -z "$stray" ] || die "missing, or added by two patches: $stray"
}

# Starts a replay from the base's version of the touched files and of FILE...
# shellcheck disable=SC2120 # only a refresh has FILEs
replay_start()
{
	local patch files

	mapfile -t files < <(for patch in $(series); do patch_touches "$patch"; done)
	rm -f "$scratch/index"
	tree_git ls-tree -r base -- MAINTAINERS "${files[@]}" "$@" |
		replay_git update-index --index-info
}

replay_hunks()
{
	[ -n "$(patch_touches "$1")" ] || return 0
	replay_git apply --cached --whitespace=nowarn "$ROOT/patches/$1" ||
		die "patches/$1 does not apply to this base"
}

# Puts ENTRY into the base's MAINTAINERS, at its place in the alphabet.
replay_maintainers()
{
	local blob

	blob=$(tree_git show base:MAINTAINERS | ENTRY=$1 awk '
		$0 == "PERFORMANCE EVENTS SUBSYSTEM" { print ENVIRON["ENTRY"] "\n" }
		{ print }' | tree_git hash-object -w --stdin)
	replay_git update-index --cacheinfo "100644,$blob,MAINTAINERS"
}

# Adds our files, named on standard input, to the replay.
replay_files()
{
	local files blobs i mode

	mapfile -t files
	[ "${#files[@]}" -gt 0 ] || return 0
	mapfile -t blobs < <(tree_git hash-object -w --no-filters "${files[@]/#/$ROOT/}")
	for i in "${!files[@]}"; do
		[ -x "$ROOT/${files[i]}" ] && mode=100755 || mode=100644
		printf '%s %s\t' "$mode" "${blobs[i]}"
		kernel_path "${files[i]}"
	done | replay_git update-index --index-info
}

# Replays the whole series, and prints the full kernel tree that results.
series_tree()
{
	local patch start

	check_series
	replay_start
	start=$(replay_git write-tree)
	for patch in $(series); do
		replay_hunks "$patch"
	done
	our_files | replay_files
	replay_maintainers "$(<"$ROOT/MAINTAINERS")"
	replay_git diff-index --cached --binary "$start" >"$scratch/whole.diff"
	replay_git read-tree base
	replay_git apply --cached --allow-empty --whitespace=nowarn "$scratch/whole.diff"
	replay_git write-tree
}
