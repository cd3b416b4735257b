# SPDX-License-Identifier: GPL-2.0
# Applies patches to the files below the folder "work", also where the base has moved.
#
# usage: awk -v work=FOLDER -f place-hunks.awk \
#		{ patch=NAME [part=drops VARIANT] part=hunks PATCH [part=variant VARIANT] }...
#
# A change is one run of removed and added lines. It goes where all the lines that it
# removes are, and most of its context. "git apply" would want all the context, and
# patch(1) would take the first place that has a little of it.
#
# It prints "merged NAME FILE", "conflict NAME FILE", "outdated NAME FILE" for a variant
# that drops an unknown change, and "present NAME" if the base needs none of a patch.
# With -v rejects=FILE it writes the changes that it can't place there, and with
# -v list=1 it only prints the id of each change.

BEGIN {
	WHOLE = 100000	# the score of a place that has all of a hunk
	NEARBY = 30
	for (i = 1; i < 256; i++)
		code[sprintf("%c", i)] = i
}

function load(file,    line, n) {
	if (file in size)
		return
	while ((getline line <(work "/" file)) > 0)
		text[file, ++n] = line
	close(work "/" file)
	size[file] = n + 0
}

# The function that a line of source starts, if it does. A label starts none.
function function_of(line) {
	if (line !~ /^[A-Za-z_$]/ || line ~ /^[A-Za-z_0-9]+:[ \t]*$/)
		return ""
	if (sub(/\(.*/, "", line))
		sub(/.*[ *]/, "", line)
	return substr(line, 1, 40)
}

function function_at(file, at,    name) {
	while (--at > 0 && (name = function_of(text[file, at])) == "")
		;
	return name
}

function tells(line) {
	return line ~ /[A-Za-z0-9]/
}

function id_of(c,    i, all, sum) {
	for (i = 0; i < count[c, "-"]; i++)
		all = all "-" side[hunk[c], "-", start[c, "-"] + i]
	for (i = 0; i < count[c, "+"]; i++)
		all = all "+" side[hunk[c], "+", start[c, "+"] + i]
	for (i = length(all); i; i--)
		sum = (sum * 131 + code[substr(all, i, 1)]) % 16777213
	return sprintf("%06x", sum)
}

# How well the old ("-") or new ("+") side of a change fits at a line: 0 if too little.
function fit(c, way, at,    file, h, first, last, up, down, i, evidence, whole, inside) {
	file = path[c]; h = hunk[c]; first = start[c, way]; last = first + count[c, way] - 1
	at -= first
	if (at + first < 1 || at + last > size[file])
		return 0
	for (i = first; i <= last; i++)
		if (text[file, at + i] != side[h, way, i])
			return 0
	for (up = first; up > 1 && at + up > 1 && text[file, at + up - 1] == side[h, way, up - 1]; )
		up--
	for (down = last; down < lines[h, way] && at + down < size[file] &&
	     text[file, at + down + 1] == side[h, way, down + 1]; )
		down++
	for (i = up; i <= down; i++)
		evidence += tells(side[h, way, i])
	whole = up == 1 && down == lines[h, way]
	if (!evidence && !whole)
		return 0
	inside = function_at(file, at + first) == home[c]
	# Functions can be alike, so a statement stays in its own, however well it fits elsewhere.
	if (is_statement[c] && !inside)
		return 0
	if (whole)
		return WHOLE + inside
	# That lines are gone already shows only in both their neighbours.
	if (way == "+" && last < first && (up == first || down == last))
		return 0
	if (evidence + inside + (up < first && down > last) < 3)
		return 0
	return down - up + 1 + 2 * inside
}

function distance(a, b) {
	return a > b ? a - b : b - a
}

# Returns the line that fits best and sets "score", which is 0 without one clear place.
function find(c, way,    file, h, first, expected, at, best, this, rival) {
	file = path[c]; h = hunk[c]; first = start[c, way]
	expected = origin[h] + start[c, "-"] - 1 + drift[file]
	if ((score = fit(c, way, expected)) > WHOLE)
		return expected
	score = 0
	for (at = 1; at <= size[file] + 1; at++) {
		if (text[file, at] != side[h, way, first] &&
		    (count[c, way] || text[file, at - 1] != side[h, way, first - 1]))
			continue
		this = fit(c, way, at)
		if (this > score || (this == score && this >= WHOLE &&
				     distance(at, expected) < distance(best, expected))) {
			score = this; best = at; rival = 0
		} else if (this == score && this < WHOLE) {
			# Lines that upstream added at our very place leave one on each side.
			rival = rival || count[c, way] || at - best > NEARBY
		}
	}
	if (rival)
		score = 0
	return best
}

# Sets the state of a change to "exact", "merged", "present" or "conflict".
function locate(c,    forward) {
	load(path[c])
	place[c] = find(c, "-")
	forward = score
	if (forward < WHOLE)
		find(c, "+")
	state[c] = forward >= WHOLE ? "exact" : score > forward ? "present" : forward ? "merged" : "conflict"
	if (state[c] == "exact")
		drift[path[c]] = place[c] - (origin[hunk[c]] + start[c, "-"] - 1)
}

function bare(line) {
	gsub(/[ \t]/, "", line)
	return line
}

# Counts in "wanted" the code on one side of a change, and in "found" what its function has of it.
function look_for(c, way,    file, at, name, inside, there, i, line) {
	file = path[c]
	for (at = 1; at <= size[file]; at++) {
		if ((name = function_of(text[file, at])) != "")
			inside = name == home[c]
		if (inside)
			there[bare(text[file, at])]
	}
	for (i = 0; i < count[c, way]; i++) {
		line = side[hunk[c], way, start[c, way] + i]
		if (tells(line) && line !~ /^[ \t]*(\/\*|\* )/) {
			wanted[way]++
			found[way] += bare(line) in there
		}
	}
}

# Upstream's version of a fix: none of the faulty lines is left, and half of ours are there.
function fixed_in_other_words(    c) {
	split("", wanted); split("", found)
	for (c = 1; c <= changes; c++) {
		look_for(c, "-")
		look_for(c, "+")
	}
	return wanted["-"] && !found["-"] && found["+"] && 2 * found["+"] >= wanted["+"]
}

function reject(c,    h, first, last, up, down, i) {
	report("conflict", path[c])
	if (!rejects)
		return
	h = hunk[c]; first = start[c, "-"]; last = first + count[c, "-"] - 1
	up = first > 3 ? first - 3 : 1
	down = last + 3 < lines[h, "-"] ? last + 3 : lines[h, "-"]
	printf "diff --git a/%s b/%s\n--- a/%s\n+++ b/%s\n", path[c], path[c], path[c], path[c] >rejects
	printf "@@ -%d,%d +%d,%d @@\n", origin[h] + up - 1, down - up + 1, origin[h] + up - 1,
	       down - up + 1 - count[c, "-"] + count[c, "+"] >rejects
	for (i = up; i <= last; i++)
		print (i < first ? " " : "-") side[h, "-", i] >rejects
	for (i = 0; i < count[c, "+"]; i++)
		print "+" side[h, "+", start[c, "+"] + i] >rejects
	for (i = last + 1; i <= down; i++)
		print " " side[h, "-", i] >rejects
}

function report(what, file) {
	if (!((what, name, file) in reported))
		print what, name, file
	reported[what, name, file]
}

function edit(file,    c, queue, n, at, k, due, i, result, kept) {
	for (c = 1; c <= changes; c++)
		if (path[c] == file && state[c] ~ /exact|merged/)
			queue[place[c]] = queue[place[c]] " " c
	for (at = 1; at <= size[file] + 1; at++) {
		for (k = 1; at in queue && k <= split(queue[at], due); k++) {
			c = due[k]
			if (at < kept) {
				reject(c)
				continue
			}
			for (i = 0; i < count[c, "+"]; i++)
				result[++n] = side[hunk[c], "+", start[c, "+"] + i]
			kept = at + count[c, "-"]
		}
		if (at >= kept && at <= size[file])
			result[++n] = text[file, at]
	}
	for (size[file] = n + 0; n; n--)
		text[file, n] = result[n]
	edited[file]
}

# Places all the changes of one patch file, and only then edits.
function apply_changes(    c, id, states, files, file) {
	for (c = 1; c <= changes; c++) {
		if (list) {
			print id_of(c)
		} else if (!is_variant && (name, path[c]) in drops_in && (name, path[c], id = id_of(c)) in drops) {
			state[c] = "dropped"
			drops[name, path[c], id] = "used"
		} else {
			locate(c)
			states[state[c]]
		}
	}
	if (!(name in applied) && "conflict" in states && name ~ /-fixes\// && fixed_in_other_words())
		needless[name] = "whole"
	for (c = 1; c <= changes && !list && !(name in needless && needless[name]); c++) {
		if (state[c] == "present")
			needless[name]
		else if (state[c] != "dropped")
			applied[name] = files[path[c]] = 1
		if (state[c] == "conflict")
			reject(c)
		if (state[c] == "merged")
			report("merged", path[c])
	}
	for (file in files)
		edit(file)
	changes = hunks = 0
	split("", drift)
}

function add_line(way) {
	side[hunks, way, ++lines[hunks, way]] = substr($0, 2) ""
}

FNR == 1 {
	apply_changes()
	name = patch; is_variant = part == "variant"; file = ""; in_hunk = 0
}

part == "drops" {
	for (i = 3; /^Drops: / && i <= NF; i++) {
		drops_in[name, $2]
		drops[name, $2, $i]
	}
	next
}

/^diff --git / { file = substr($4, 3); in_hunk = 0; next }

file && /^@@ / {
	in_hunk = 1; in_change = 0; hunks++
	origin[hunks] = -$2
	lines[hunks, "-"] = lines[hunks, "+"] = 0
	sub(/^@@[^@]*@@ ?/, "")
	within = function_of($0)
	next
}

in_hunk {
	way = substr($0, 1, 1)
	if (way != "-" && way != "+") {
		in_change = 0
		add_line("-")
		add_line("+")
	} else {
		if (!in_change++) {
			c = ++changes
			path[c] = file; hunk[c] = hunks; home[c] = within
			is_statement[c] = file ~ /\.[ch]$/ && within != "" && /^.[ \t]+[^ \t*]/
			start[c, "-"] = lines[hunks, "-"] + 1
			start[c, "+"] = lines[hunks, "+"] + 1
			count[c, "-"] = count[c, "+"] = 0
		}
		add_line(way)
		count[c, way]++
	}
	if (way != "+" && function_of(substr($0, 2)) != "")
		within = function_of(substr($0, 2))
}

END {
	apply_changes()
	for (name in needless)
		if (!(name in applied))
			print "present", name
	for (key in drops) {
		split(key, word, SUBSEP)
		name = word[1]
		if (!drops[key])
			report("outdated", word[2])
	}
	for (file in edited) {
		for (i = 1; i <= size[file]; i++)
			print text[file, i] >(work "/" file)
		close(work "/" file)
	}
}
