#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: tests/project/layers.sh [kernel]
#
# The layers of our part of tools/perf/, as development.rst draws them, or of the kernel.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# From the bottom. A file is in the layer of the nearest folder that is listed.
LAYERS="util/base util util/mem util/mem/format util/mem/record util/mem/hist
	mem/model mem/resolve mem/read mem/structures mem/output mem/report mem/cmd mem"
MOST_FILES=32

# includes FOLDER: "FILE HEADER" for each include of one of our headers.
includes()
(
	cd "$1" || exit
	grep -rE '^#\s*include "' --include='*.[ch]' . | sed -E 's/^\.\/([^:]*):[^"]*"([^"]*)".*/\1 \2/' |
		while read -r file header; do
			[ ! -e "${file%/*}/$header" ] || header=$(realpath --relative-to=. "${file%/*}/$header")
			[ ! -e "$header" ] || echo "$file $header"
		done
)

# calls FOLDER OBJECTS: "OBJECT OBJECT" where the first uses a symbol of the second. This
# finds the circles that a header common to several files would hide.
calls()
(
	cd "$1" || exit
	find . -name '*.c' -printf '%P\n' | sed 's/c$/o/' | (cd "$2" && xargs nm -APg 2>/dev/null) |
		awk '{ sub(/:$/, "", $1) }
			$3 == "U" { uses[$1, $2]; next }
			{ home[$2] = $1 }
			END {
				for (use in uses) {
					split(use, part, SUBSEP)
					if (part[2] in home) print part[1], home[part[2]]
				}
			}'
)

# Reads pairs of files, and prints those that break a rule.
violations()
{
	local pairs

	pairs=$(cat)
	awk -v layers="$LAYERS" '
		function layer(file) {
			while (!(file in rank) && sub(/\/[^\/]*$/, "", file))
				;
			return file
		}
		function report(file) {
			return match(file, /^mem\/report\/[^\/]*/) ? substr(file, 1, RLENGTH) : ""
		}
		BEGIN { for (i = split(layers, name); i; i--) rank[name[i]] = i }
		{ from = layer($1); to = layer($2) }
		from == "mem" || (from == "util/mem" && $1 ~ /^util\/mem\/.*\//) { print "in no layer:", $1; next }
		!(from in rank) || !(to in rank) { next }
		rank[from] < rank[to] { print "upward:", $0 }
		report($1) && report($2) && report($1) != report($2) { print "across:", $0 }
	' <<<"$pairs"
	# A module is a .c file and its header.
	sed -E 's/\.[cho]( |$)/\1/g' <<<"$pairs" | tsort 2>&1 >/dev/null | sed 's/^/circle: /'
}

# with FILE HEADER: the violations, if FILE also included HEADER.
with()
{
	rm -rf perf && cp -r "$ROOT/tools/perf" . && mkdir -p "perf/${1%/*}"
	echo "#include \"$2\"" >>"perf/$1"
	includes perf | violations
}

if [ "${1:-}" = kernel ]; then
	found=$(calls "$ROOT" "$BUILD/x86_64/obj")
	matches "the kernel's calls are found" '^kernel/events/memsample.o kernel/events/' "$found"
	equal "and make no circle" "" "$(violations <<<"$found")"
	exit
fi

found=$(includes "$ROOT/tools/perf")
matches "the includes are found" '^mem/cmd/share.c mem/report/share/' "$found"
equal "includes point down, and make no circle" "" "$(violations <<<"$found")"

found=$(calls "$ROOT/tools/perf" "$BUILD/perf")
matches "the calls are found" '^mem/read/reader.o mem/read/tasks.o' "$found"
matches "also the recorder's" '^util/mem/record/[a-z/-]*.o util/mem/format/' "$found"
equal "calls point down, and make no circle" "" "$(violations <<<"$found")"

equal "no folder has over $MOST_FILES files" "" \
	"$(cd "$ROOT" && find tools/perf tools/lib kernel arch -type f -printf '%h\n' | sort | uniq -c |
		awk -v most=$MOST_FILES '$1 > most')"

matches "an include from above is caught" ^upward "$(with mem/read/tasks.c mem/output/view.h)"
matches "also by a relative path" ^upward "$(with mem/read/tasks.c ../output/view.h)"
matches "so is one from util/" ^upward "$(with util/mem/hist/dump.c mem/model/access.h)"
matches "one of the recorder by a format" ^upward "$(with util/mem/format/layout.c util/mem/record/source.h)"
matches "one of another report" ^across "$(with mem/report/nodes/nodes.c mem/report/pages/pages.h)"
matches "a circle within a folder" ^circle "$(with mem/read/objects.c mem/read/tasks.h)"
matches "and a file in no layer" '^in no layer' "$(with mem/misc/new.c mem/model/access.h)"
