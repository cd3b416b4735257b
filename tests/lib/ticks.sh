# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Recording the ticks source's workloads. Sourced in place of tap.sh.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"
# perf reads a pipe on its standard input in preference to perf.data.
exec </dev/null

# A copy, which an ordinary user can reach wherever the project is.
install "$BUILD/tests/$(uname -m | sed s/aarch64/arm64/)/ticks-workload" workload
record=(perf mem record -e ticks -N -B --no-bpf-event -o perf.data)

# ticks ARGUMENT...: records. The program's output is in "out", and perf's in "log".
ticks()
{
	rm -rf perf.data
	"${record[@]}" "$@" >out 2>log
}

# count REASON: how many ticks or samples the recorder counted for it
count()
{
	awk -v reason="$1" '$3 == reason { n = $1 } END { print n + 0 }' log
}

# column FIELD: that field of each sample
column()
{
	perf script -f -G -F "$1" | awk '{ print $1 }'
}

# at_least NAME MINIMUM ACTUAL
at_least()
{
	if [ "$3" -ge "$2" ]; then pass "$1"; else fail "$1" "expected at least $2, got: $3" "$(<log)"; fi
	echo "# $3"
}

# Compares perf.data with the accesses that the workload listed in "out", into "verdict".
judge()
{
	perf script -f -G -F ip,addr,phys_addr,data_src | awk -f "$ROOT/tests/lib/exact.awk" out - >verdict
}

# verdict KEY: "right", "wrong", "framed", "unsampled" or "skipped"
verdict()
{
	sed -n "s/^$1 //p" verdict
}

# is_root NAME: or skips that test
is_root()
{
	[ "$(id -u)" = 0 ] || { skip "$1" "needs root"; return 1; }
}

# started COMMAND...: runs a "wary" workload in the background, and sets $pid to its own idea of its id.
started()
{
	rm -f stop wary
	"$@" >wary 2>&1 &
	job=$!
	until [ -s wary ] || ! kill -0 $job; do sleep 0.05; done
	# shellcheck disable=SC2034 # for the suites
	pid=$(head -n 1 wary)
}

# stopped: ends it, and sets $ending to what it noticed and its status
stopped()
{
	local status=0

	touch stop
	wait "$job" || status=$?
	# shellcheck disable=SC2034 # for the suites
	ending="$(tail -n +2 wary | xargs) status $status"
}

# A command that ends once process $1 has had 300 ms more of CPU time, however busy the machine is.
cat >outlast <<'END'
#!/bin/sh
cpu_time() { cut -d' ' -f14 "/proc/$1/stat"; }
end=$(($(cpu_time "$1") + 30))
while [ "$(cpu_time "$1")" -lt $end ]; do sleep 0.1; done
END
chmod +x outlast

# has_loops NAME: both loops of the workload have samples, one from registers and one from breakpoints
has_loops()
{
	local symbols

	symbols=$(perf script -f -G -F ip,sym | awk '{ print $2 }' | sort | uniq -c | awk '$1 >= 5 { print $2 }')
	equal "$1" "chase_for store_for" "$(grep -E '^(chase|store)_for' <<<"$symbols" | xargs || :)"
}

# percent_of FUNCTION: its samples' periods, against the time that the workload says it took
percent_of()
{
	perf script -f -F period,ip,sym | awk -v name="$1" '
		NR == FNR { took[$1] = $2; next }
		$3 == name { seen += $1 }
		END { printf "%d\n", 100 * seen / took[name] }' out -
}

# between NAME LEAST MOST ACTUAL
between()
{
	check "$1" test "$2" -le "$4" -a "$4" -le "$3"
	echo "# $4"
}

# keeps_secret: for a recording of the workload "secret"
keeps_secret()
{
	lacks "a secret in the goroutine's register stays out of the file" cae7c25ee7c25e \
		"$(od -An -v -tx1 perf.data | tr -d ' \n')"
	equal "but its two values are told apart" 2 \
		"$(perf script -F ip,sym,uregs | awk '/run_secret/ { print $NF }' | sort -u | wc -l)"
}
