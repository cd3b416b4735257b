#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The layers of tools/perf/mem/, as development.rst draws them.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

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

# calls FOLDER: "OBJECT OBJECT" where the first uses a symbol of the second. This
# finds the circles that a header common to several files would hide.
calls()
(
	cd "$1" || exit
	find mem -name '*.c' | sed 's/c$/o/' | (cd "$BUILD/perf" && xargs nm -APg) |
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
	awk '
		BEGIN { for (i = split("model resolve read structures output report cmd", name); i; i--) rank[name[i]] = i }
		{ split($1, from, "/"); split($2, to, "/") }
		from[1] == "mem" && !(from[2] in rank) { print "in no layer:", $1; next }
		to[1] != "mem" { next }
		from[1] != "mem" || rank[from[2]] < rank[to[2]] { print "upward:", $0 }
		from[2] == "report" && to[2] == "report" && from[3] != to[3] { print "across:", $0 }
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

found=$(includes "$ROOT/tools/perf")
matches "the includes are found" '^mem/cmd/share.c mem/report/share/' "$found"
equal "includes point down, and make no circle" "" "$(violations <<<"$found")"

found=$(calls "$ROOT/tools/perf")
matches "the calls are found" '^mem/read/reader.o mem/read/tasks.o' "$found"
equal "calls point down, and make no circle" "" "$(violations <<<"$found")"

matches "an include from above is caught" ^upward "$(with mem/read/tasks.c mem/output/view.h)"
matches "also by a relative path" ^upward "$(with mem/read/tasks.c ../output/view.h)"
matches "so is one from util/" ^upward "$(with util/mem/hist/dump.c mem/model/access.h)"
matches "one of another report" ^across "$(with mem/report/nodes/nodes.c mem/report/pages/pages.h)"
matches "a circle within a folder" ^circle "$(with mem/read/objects.c mem/read/tasks.h)"
matches "and a file in no layer" '^in no layer' "$(with mem/misc/new.c mem/model/access.h)"
