# SPDX-License-Identifier: GPL-2.0
# Reads a workload's list of loops and accesses (workloads/ticks/exact.c), then
# the samples. Only those within a loop are judged: nothing lists the others.

# Hexadecimal numbers compare as text once they are equally long.
function wide(number)
{
	return sprintf("%16s", number)
}

$1 == "loop" {
	start[++loops] = wide($2)
	end[loops] = wide($3)
	skip[loops] = $4
	name[loops] = substr($0, index($0, " " $5) + 1)
	next
}

$1 == "access" {
	frame[$2, $3, $4] = $5 ""
	next
}

{
	ip = $(NF - 1) ""
	for (loop = loops; loop && (wide(ip) < start[loop] || wide(ip) >= end[loop]); loop--)
		;
	if (!loop)
		next

	op = (/OP [A-Z+]*LOAD/ ? "L" : "") (/OP [A-Z+]*STORE/ ? "S" : "") (/LCK Yes/ ? "A" : "")
	if (skip[loop] == "-" && (ip, $1, op) in frame && ($NF == "0" || $NF "" == frame[ip, $1, op])) {
		right++
		framed += $NF != "0"
		seen[loop]++
	} else if (!told[loop]++) {
		print "wrong", name[loop] ":", $0
	}
}

END {
	print "right", right + 0
	print "framed", framed + 0
	for (loop = 1; loop <= loops; loop++) {
		if (skip[loop] == "-" && !seen[loop])
			print "unsampled", name[loop]
		if (skip[loop] != "-" && skip[loop] != "absent" && !skipped[skip[loop]]++)
			print "skipped", skip[loop]
	}
}
