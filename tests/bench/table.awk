# SPDX-License-Identifier: GPL-2.0
# usage: awk -f table.awk COMPARISONS RUNS
#
# Prints the table of tests/bench/run. The targets for time and memory hold at
# a million samples. At ten times as many, time may grow 12-fold.

BEGIN {
	TARGET_SAMPLES = 1000000
	GROWTH_SLACK = 1.2
	FORMAT = "%8s %4s %-12s %-10s %7s %7s %7s %7s %7s %6s %6s  %s\n"
}

FILENAME == ARGV[1] {
	rows++
	row_name[rows] = $1
	against[rows] = $2
	least_speedup[rows] = $3
	most_memory[rows] = $4
	next
}

{
	if (!(($1, $2) in seen)) {
		seen[$1, $2] = ++recordings
		samples_of[recordings] = $1
		buffers_of[recordings] = $2
	}
	key = $1 SUBSEP $2 SUBSEP $3 SUBSEP $4
	runs[key]++
	seconds[key, runs[key]] = $5 + $6
	mib[key, runs[key]] = $7 / 1024
}

function median(values, key,    count, sorted, i, j)
{
	count = runs[key]
	for (i = 1; i <= count; i++) {
		for (j = i; j > 1 && sorted[j - 1] > values[key, i]; j--)
			sorted[j] = sorted[j - 1]
		sorted[j] = values[key, i]
	}
	return count ? (sorted[int((count + 1) / 2)] + sorted[int(count / 2) + 1]) / 2 : 0
}

function figure(format, value)
{
	return value ? sprintf(format, value) : "-"
}

function ratio(a, b)
{
	return b ? a / b : 0
}

function verdict(target, met)
{
	return target (met ? ": met" : ": MISSED")
}

function print_row(samples, buffers, row,    ours, stock, time, speedup, memory, growth, most, target)
{
	ours = samples SUBSEP buffers SUBSEP "ours" SUBSEP row_name[row]
	stock = samples SUBSEP buffers SUBSEP "stock" SUBSEP against[row]
	time = median(seconds, ours)
	speedup = ratio(median(seconds, stock), time)
	memory = 100 * ratio(median(mib, ours), median(mib, stock))

	target = "-"
	if (samples == TARGET_SAMPLES && speedup) {
		target = verdict(least_speedup[row] "x, " most_memory[row] "%",
				 speedup >= least_speedup[row] && memory <= most_memory[row])
	} else if (samples > TARGET_SAMPLES) {
		growth = ratio(time, median(seconds, TARGET_SAMPLES SUBSEP buffers SUBSEP \
					    "ours" SUBSEP row_name[row]))
		most = GROWTH_SLACK * samples / TARGET_SAMPLES
		if (growth)
			target = verdict("growth " most "x", growth <= most)
	}

	printf FORMAT, samples, buffers, row_name[row], against[row],
	       figure("%.2f", median(seconds, stock)), figure("%.2f", time),
	       figure("%.1fx", speedup), figure("%.0f", median(mib, stock)),
	       figure("%.0f", median(mib, ours)), figure("%.0f%%", memory),
	       figure("%.1fx", growth), target
}

END {
	printf FORMAT, "", "buf-", "", "", "stock", "our", "", "stock", "our", "", "", ""
	printf FORMAT, "samples", "fers", "report", "against", "CPU s", "CPU s", "faster",
	       "MiB", "MiB", "memory", "growth", "target"
	for (recording = 1; recording <= recordings; recording++) {
		for (row = 1; row <= rows; row++)
			print_row(samples_of[recording], buffers_of[recording], row)
	}
}
