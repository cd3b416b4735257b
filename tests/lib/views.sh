# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Every way to look at a recording, behind one name each. Sourced in place of tap.sh.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"
# perf reads a pipe on its standard input in preference to perf.data.
exec </dev/null

# shellcheck disable=SC2034 # for the suites
MEM_VIEWS="report dump share pages nodes heatmap export"
# 7.3 says this of a file that perf inject made from a stream, or from an unfinished file.
# shellcheck disable=SC2034
NO_CPU_COUNT="is missing HEADER_NRCPUS"

mkdata()
{
	rm -rf "${@: -1}"
	"$BUILD/tests/mkdata" "$@"
}

# verdict NAME PROBLEMS: passes if there are none.
verdict()
{
	if [ -z "$2" ]; then pass "$1"; else fail "$1" "$2"; fi
}

# view NAME [OPTION...]: writes the files "output" and "errors", and returns perf's status.
view()
{
	case $1 in
	report)	 perf mem report --stdio -s pid,phys_daddr,data_page_size,dso_daddr,mem "${@:2}" |
			 without_tip ;;
	dump)	 perf mem -p --data-page-size report -D -x, "${@:2}" ;;
	heatmap) perf mem heatmap -o - "${@:2}" ;;
	plain)	 perf report --stdio -n -s comm,dso "${@:2}" | without_tip ;;
	script)	 perf script -F pid,tid,cpu,time,event,addr,phys_addr,weight "${@:2}" ;;
	c2c)	 perf c2c report --stats "${@:2}" ;;
	*)	 perf mem "$1" --json "${@:2}" ;;
	esac >output 2>errors
}

# counted NAME: how many samples the view's rows hold, with those that it says it left out
counted()
{
	case $1 in
	report | plain)	awk '!/^#/ && $1 ~ /%$/ { n += $2 } END { print n + 0 }' output ;;
	dump | script)	grep -avc '^#' output ;;
	export)		wc -l <output ;;
	c2c)		awk '/Total records/ { print $NF }' output ;;
	heatmap)	awk -F '"' '/class="band"/ { n += $4 } END { print n + 0 }' output ;;
	*)		jq '[(.lines, .unproven, .mappings, .nodes) // [] | .[].samples] +
			    [.excluded[]] | add // 0' output ;;
	esac
}
