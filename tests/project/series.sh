#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The mails are fit to send. That they build is for "make build-each-patch".

# shellcheck source=tests/lib/base.sh
. "$(dirname "$0")/../lib/base.sh"

MAX_ADDED_LINES=1300
export GIT_CONFIG_GLOBAL=/dev/null GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@localhost

# on_bare_base MAIL...
on_bare_base()
{
	rm -rf clean/.git/rebase-apply
	git -C clean reset -q --hard base && git -C clean am -q "$@"
}

mails_in()
{
	find "$scratch/mails/$1" -maxdepth 1 -name '*.patch' ! -name '0000-*' | sort
}

# Prints the folders whose subjects a cover letter lists, as a reader would find them.
named_by()
{
	local folder

	for folder in $(patches folders); do
		! grep -qxF " - $(head -n 1 "$ROOT/patches/$folder/cover-letter")" \
			"mails/$1"/0000-* || echo "$folder"
	done
}

test_each_series()
{
	local folder needed mails

	for folder in kernel-fixes perf-fixes walk memsample histograms recording reports; do
		matches "$folder has a cover letter" '^Subject: \[PATCH( 6.12.y)? 0+/[0-9]+\] perf' \
			"$(cat mails/$folder/0000-*)"
		mapfile -t mails < <(for needed in $(named_by $folder) $folder; do mails_in "$needed"; done)
		check "and applies after the series that it names" on_bare_base "${mails[@]}"
	done
}

# Prints each fix with the mails that have to be applied for it.
# shellcheck disable=SC2016
FIXES='for patch in $(mailed_series kernel-fixes perf-fixes); do
	echo $patch $(for needed in $(patch_needs $patch) $patch; do mail_of "$MAILS" $needed; done)
done'

test_fixes_alone()
{
	local fix mails failed='' count=0

	while read -r fix mails; do
		# shellcheck disable=SC2086 # a list of words
		on_bare_base $mails &>/dev/null || failed+=" $fix"
		count=$((count + 1))
	done < <(MAILS=$scratch/mails patches eval "$FIXES")
	equal "each fix applies alone, or after those that it names" \
		"$({ mails_in kernel-fixes; mails_in perf-fixes; } | wc -l) fixes" "$count fixes$failed"
}

# review MAIL...: prints what a reviewer would send back, and then how many it has read
review()
{
	awk -v limit=$MAX_ADDED_LINES '
	function finish_mail(    source) {
		if (size > limit)
			print "too large:", mail
		for (source in sources)
			if (!index(build_text, sources[source]))
				print "not built:", source, "in", mail
		for (source in fresh)
			added[source]
		delete sources; delete fresh; size = 0; file = ""
	}
	# A line that is in the base too may be that one.
	function in_base(text,    line, found) {
		while ((getline line <("base/" file)) > 0)
			found = found || line == text
		close("base/" file)
		return found
	}
	FNR == 1 { finish_mail(); mail = FILENAME; sub(/.*\//, "", mail); count++ }
	/^diff --git / { file = substr($4, 3); next }
	/^new file mode / && file ~ /\.[cS]$/ {
		# One rule builds all of the preloaded library.
		name = file ~ /\/preload\// ? "preload/*" : file
		if (name == file) { sub(/.*\//, "", name); sub(/\..$/, "", name) }
		sources[file] = name
	}
	!file || /^(\+\+\+|---) / { next }
	/^\+/ {
		size++
		fresh[file, substr($0, 2)]
		if (file ~ /(Build|Makefile)$/ || /#include .*\.[cS]"/)
			build_text = build_text " " $0
		if (/PERF_SAMPLE_PAGE_SIZE/ && file !~ /\.rst$/ && FILENAME != ARGV[ARGC - 1])
			print "uses the alias:", mail
	}
	/^-.*[a-z]/ && (file, substr($0, 2)) in added && !in_base(substr($0, 2)) {
		print "rewrites:", file, "in", mail
	}
	END { finish_mail(); print count, "mails" }' "$@" | uniq
}

# made_up FILE LINE...
made_up()
{
	printf '%s\n' "diff --git a/$1 b/$1" "${@:2}"
}

test_review()
{
	local mails

	made_up idle.c 'new file mode 100644' '+int a = PERF_SAMPLE_PAGE_SIZE;' >first
	made_up idle.c '-int a = PERF_SAMPLE_PAGE_SIZE;' "$(seq -f +%g 0 $MAX_ADDED_LINES)" >second
	equal "a review finds each kind of fault" \
		"uses the alias|not built|rewrites|too large|2 mails" \
		"$(review first second | cut -d: -f1 | paste -sd'|')"

	mapfile -t mails < <(mails_in .)
	equal "and none in the series" "$(patches mailed_series | wc -l) mails" "$(review "${mails[@]}")"
	matches "the last patch has the alias" '^\+#define PERF_SAMPLE_PAGE_SIZE' "$(<"${mails[-1]}")"
	matches "and is marked" '^Subject: \[NOT FOR SENDING' "$(cat mails/not-for-sending/0001-*)"
}

test_whole_run()
{
	local mails

	mapfile -t mails < <(mails_in .)
	check "the mails apply in one run too" on_bare_base "${mails[@]}"
	git -C "$BUILD/linux" diff --raw --no-abbrev --no-renames base HEAD >tested
	git -C clean diff --raw --no-abbrev --no-renames base HEAD >mailed
	equal "and change the base exactly as the tested tree does" "" \
		"$(diff tested mailed && grep -L MAINTAINERS mailed)"
}

mkdir base
cut_down_base base
cp -a base clean
git -C clean init -q
git -C clean add -Af
git -C clean -c user.name=test -c user.email=test@localhost commit -qm base
git -C clean tag base
check "the series export" "$ROOT/scripts/series" mails

test_each_series
test_fixes_alone
test_review
test_whole_run
