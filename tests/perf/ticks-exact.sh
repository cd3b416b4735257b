#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: tests/perf/ticks-exact.sh [FREQUENCY MILLISECONDS]
#
# Every sample from ticks is right, on the kernel that this runs on. Each form of
# access runs for that much CPU time.

# shellcheck source=tests/lib/ticks.sh
. "$(dirname "$0")/../lib/ticks.sh"

frequency=${1:-4000} ms=${2:-150}

is_root "exactness" || exit 0

# exact NAME SAMPLES: none is wrong among at least that many
exact()
{
	judge
	at_least "$1: samples to judge" "$2" "$(verdict right)"
	equal "$1: none is wrong" "" "$(verdict wrong)"
}

ticks -F "$frequency" ./workload forms "$ms"
exact "the forms" 10000
equal "each form has samples" "" "$(verdict unsampled)"
at_least "98% have their physical address" 98 $((100 * $(verdict framed) / $(verdict right)))
for reason in $(verdict skipped); do
	at_least "$reason is counted" 1 "$(count "$reason")"
done

ticks -F "$frequency" --no-breakpoints ./workload forms $((ms / 5))
exact "from the registers alone" 1000
matches "it says what share of the ticks is lost" '^Sampled [0-9]+ of [0-9]+ ticks \([1-9][0-9.]*% lost\), 0 with a breakpoint' "$(<log)"
at_least "and why" 1 "$(count no_breakpoints)"

# The picker then passes over a store at the IP, even one that is half done.
ticks -F "$frequency" -t load ./workload forms $((ms / 10))
sed -i -E 's/^(access [^ ]+ [^ ]+ L)S/\1/' out
exact "loads alone" 500

ticks -F "$frequency" ./workload generated 300 1
exact "generated code" 30
ticks -F "$frequency" ./workload generated 60 30
exact "code that is rewritten in place" 30

# Prints the samples with the right frame, with a wrong one and with none.
frames()
{
	perf script -F addr,phys_addr | awk 'NR == FNR { frame[$1] = $2 ""; next }
		$1 in frame { n[$2 == "0" ? "none" : $2 "" == frame[$1] ? "right" : "wrong"]++ }
		END { print n["right"] + 0, n["wrong"] + 0, n["none"] + 0 }' out -
}

ticks -F "$frequency" ./workload replaced 40 30
read -r right wrong none < <(frames)
at_least "a page that keeps being replaced: some frames are known" 30 "$right"
equal "none is wrong" 0 "$wrong"
at_least "the others are unknown" 30 "$none"
at_least "and counted" "$none" $(($(count changed) + $(count absent) + $(count late)))

# sizes NAME [COMMAND...]
sizes()
{
	rm -f perf.data
	"${@:2}" "${record[@]}" ./workload sizes 300 >out 2>log
	perf script -F addr,data_page_size | awk '$2 != "N/A" { print $1, $2 }' | sort -u >sizes
	agree "$1" "$(sort out)" "$(grep -Ff <(cut -d' ' -f1 out) sizes)"
}

sizes "page sizes"
grep -q 2M out || skip "the size of a huge page" "this machine gives none"
name="page sizes without the ioctls of Linux 6.7 and 6.11"
if ./workload deny ioctl true 2>/dev/null; then
	sizes "$name" ./workload deny ioctl
else
	skip "$name" "needs seccomp"
fi
