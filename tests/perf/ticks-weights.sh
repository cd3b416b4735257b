#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The periods of samples from ticks say where the CPU time went. A neighbour that often
# takes the CPU from the workload would bring bursts, whose samples are too few for these bounds.

# shellcheck source=tests/lib/ticks.sh
. "$(dirname "$0")/../lib/ticks.sh"

# Prints the periods as a percentage of the time that the loops took, and by how many
# points the worst loop's share is off.
compare()
{
	perf script -f -F period,ip,sym | awk '
		NR == FNR { took[$1] = $2; all_took += $2; next }
		$3 in took { seen[$3] += $1; all_seen += $1 }
		END {
			for (loop in took) {
				off = 100 * (seen[loop] / (all_seen + 1) - took[loop] / all_took)
				worst = off > worst ? off : -off > worst ? -off : worst
				printf "# %s: %.1f%% of the time, off by %.1f\n", loop,
					100 * took[loop] / all_took, off >"/dev/stderr"
			}
			printf "%d %d\n", 100 * all_seen / all_took, worst + 0.999
		}' out -
}

# weighs NAME
weighs()
{
	read -r covered off < <(compare)
	sed -n 's/^Sampled\|^ /# &/p' log
	at_least "$1: the periods cover 85% of the time" 85 "$covered"
	check "$1: and no more than all of it" test "$covered" -le 103
	check "$1: 55/20/15/10 within 5 points" test "$off" -le 5
}

ticks ./workload split 2000 1
weighs "one thread"
at_least "200 samples for each CPU-second" 400 "$(column ip | wc -l)"

ticks ./workload split 6100 16
weighs "16 threads"

# in_background ARGUMENT...: records, and returns once the workload runs
in_background()
{
	rm -f perf.data out
	"${record[@]}" ./workload "$@" >out 2>log &
	recorder=$!
	until grep -qs "(workload) . $recorder " /proc/[0-9]*/stat || ! kill -0 $recorder; do
		sleep 0.01
	done
}

# The recorder is stopped for ten of its rounds at once, and for over half of the time.
in_background split 4000 2
for _ in {1..6}; do
	kill -STOP $recorder
	sleep 0.2
	kill -CONT $recorder
	sleep 0.05
done
wait $recorder
weighs "a recorder that falls behind"

in_background split 1000 1
kill -STOP $recorder
until [ -s out ]; do sleep 0.05; done
sleep 0.2
kill -CONT $recorder
wait $recorder
at_least "what a thread left behind at its end is counted as lost" 200 "$(count exited)"
