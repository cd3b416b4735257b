// SPDX-License-Identifier: GPL-2.0
/* perf mem advise as one screen, and as JSON. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/strbuf.h"
#include "mem/output/format.h"
#include "mem/output/table.h"
#include "mem/report/advise/actions.h"

#define TOP_OFFERED	4
#define TOP_DECLINED	2
#define INDENT		"   "
#define PLAIN_IN_SHELL	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:"

static const struct {
	const char *name, *title, *report;
} kinds[ADVISE_KINDS] = {
	[ADVISE_FALSE_SHARING]	= { "false_sharing", "False sharing", "share" },
	[ADVISE_TRUE_SHARING]	= { "true_sharing", "True sharing", "share" },
	[ADVISE_LAYOUT]		= { "layout", "Layout", "data" },
	[ADVISE_HUGE_PAGES]	= { "huge_pages", "Small pages", "pages" },
	[ADVISE_NODES]		= { "nodes", "Remote memory", "nodes" },
};

static __printf(2, 3) void say(const char *indent, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) >= 0) {
		mem_view__wrap(stdout, indent, text);
		free(text);
	}
	va_end(args);
}

/* The command that shows it, ready for a shell. */
static char *evidence(const struct advise *advise, const struct advise_action *action)
{
	const char *path = advise->recording;
	const char *quote = path[strspn(path, PLAIN_IN_SHELL)] ? "'" : "";
	struct strbuf text = STRBUF_INIT;

	strbuf_addf(&text, "perf mem %s -i %s", kinds[action->kind].report, quote);
	for (; *path; path++)
		strbuf_addf(&text, *path == '\'' ? "'\\%c'" : "%c", *path);
	strbuf_addstr(&text, quote);
	return strbuf_detach(&text, NULL);
}

static bool is_declined(const struct advise_action *action)
{
	return advise_action__matters(action) && !advise_action__is_offered(action) &&
	       (action->measured || action->may_cost);
}

/* On one line, so that it can be copied. */
static void print_command(const char *title, const char *command)
{
	if (!command)
		return;
	printf(INDENT "%s", title);
	mem_view__text(stdout, command, -MEM_VIEW_UNLIMITED);
	putchar('\n');
}

static void print_offered(const struct advise *advise, const struct advise_action *action,
			  size_t rank)
{
	const struct advise_gain *gain = &action->gain;
	char *command = evidence(advise, action);
	size_t length = strlen(action->advice);

	if (action->measured)
		printf("\n%zu. %s %.0f%% of the CPU time (%.0f%% to %.0f%%)\n", rank,
		       action->is_partial ? "Could save" : "Saves", gain->percent,
		       floor(fmax(gain->low, 0)), ceil(gain->high));
	else
		printf("\n%zu. Takes %.0f%% of the time; the gain is not measured\n", rank,
		       action->time_percent);

	say(INDENT, "%s: %s", kinds[action->kind].title, action->where);
	print_command("As root: ", action->setting);
	say(INDENT, "Fix: %s%s", action->advice, action->advice[length - 1] == '.' ? "" : ".");
	if (action->measured && action->is_partial)
		say(INDENT, "That is if the threads shared none of it, so expect only a part.");
	if (!action->measured)
		say(INDENT, "Not measured, as %s.", action->why_unmeasured);
	print_command("Evidence: ", command);
	free(command);
}

static void print_declined(const struct advise_action *action)
{
	const struct advise_gain *gain = &action->gain;

	if (action->measured)
		say(INDENT, "%s: %s. Curing it saves %ld%% (%ld%% to %ld%%).",
		    kinds[action->kind].title, action->where, lround(gain->percent),
		    lround(floor(gain->low)), lround(ceil(gain->high)));
	else
		say(INDENT, "%s: %s, %.0f%% of the time; but %s. To try it, %s.",
		    kinds[action->kind].title, action->where, action->time_percent,
		    action->why_unmeasured, action->advice);
}

static void print_scope(const struct advise *advise)
{
	static const char * const subjects[ADVISE_KINDS] = {
		[ADVISE_FALSE_SHARING] = "sharing", [ADVISE_LAYOUT] = "layout",
		[ADVISE_HUGE_PAGES] = "page sizes", [ADVISE_NODES] = "nodes",
	};
	struct strbuf seen = STRBUF_INIT;

	for (int kind = 0; kind < ADVISE_KINDS; kind++) {
		if (subjects[kind] && !advise->gaps[kind])
			strbuf_addf(&seen, "%s%s", seen.len ? ", " : "", subjects[kind]);
	}
	putchar('\n');
	if (seen.len)
		say("", "Looked at %s: %" PRIu64 " samples in %s.", seen.buf, advise->samples,
		    advise->recording);
	for (int kind = 0; kind < ADVISE_KINDS; kind++) {
		if (advise->gaps[kind])
			say("", "Not looked at %s: %s.", subjects[kind], advise->gaps[kind]);
	}
	/* Measured gains are sorted first. */
	if (advise->runs > 1)
		printf("The command ran %u times.%s\n", advise->runs, advise->actions->measured ?
		       " A range is meant to hold the true gain 9 times in 10." : "");
	strbuf_release(&seen);
}

static void print_more(size_t nr, size_t top)
{
	if (nr > top)
		printf(INDENT "(%zu more: --all shows them.)\n", nr - top);
}

static const char *headline(const struct advise *advise)
{
	for (size_t i = 0; i < advise->nr; i++) {
		if (advise_action__is_offered(&advise->actions[i]))
			return "What to change, best first:";
	}
	for (size_t i = 0; i < advise->nr; i++) {
		if (is_declined(&advise->actions[i]) && advise->actions[i].may_cost)
			return "No change is sure to pay.";
	}
	/* Of the rest, a recording often can't tell: most users are not root. */
	if (advise->gaps[ADVISE_FALSE_SHARING] || advise->gaps[ADVISE_HUGE_PAGES])
		return "Nothing was found that would pay, but not all could be looked at.";
	return "Nothing here would pay.";
}

void advise__print(const struct advise *advise, bool all)
{
	size_t top = all ? advise->nr : TOP_OFFERED, nr = 0;

	if (advise->no_use) {
		say("", "%s can't tell what would pay. %s", advise->recording, advise->no_use);
		return;
	}

	puts(headline(advise));
	for (size_t i = 0; i < advise->nr; i++) {
		if (advise_action__is_offered(&advise->actions[i]) && ++nr <= top)
			print_offered(advise, &advise->actions[i], nr);
	}
	print_more(nr, top);

	top = all ? advise->nr : TOP_DECLINED;
	nr = 0;
	for (size_t i = 0; i < advise->nr; i++) {
		if (!is_declined(&advise->actions[i]) || ++nr > top)
			continue;
		if (nr == 1)
			puts("\nFound, but not offered:");
		print_declined(&advise->actions[i]);
	}
	print_more(nr, top);
	print_scope(advise);
}

static void json_actions(const struct advise *advise, struct mem_json *json, const char *key,
			 bool wanted(const struct advise_action *action))
{
	mem_json__array(json, key);
	for (size_t i = 0; i < advise->nr; i++) {
		const struct advise_action *action = &advise->actions[i];
		char *command;

		if (!wanted(action))
			continue;
		command = evidence(advise, action);
		mem_json__object(json, NULL);
		mem_json__text(json, "kind", kinds[action->kind].name);
		mem_json__text(json, "advice", action->advice);
		mem_json__text(json, "setting", action->setting);
		mem_json__text(json, "where", action->where);
		mem_json__bool(json, "measured", action->measured);
		mem_json__real(json, "gain_percent", action->measured ? action->gain.percent : NAN);
		mem_json__real(json, "gain_low", action->measured ? action->gain.low : NAN);
		mem_json__real(json, "gain_high", action->measured ? action->gain.high : NAN);
		mem_json__real(json, "time_percent", action->time_percent);
		mem_json__text(json, "why_unmeasured", action->why_unmeasured);
		mem_json__text(json, "evidence", command);
		mem_json__end(json);
		free(command);
	}
	mem_json__end(json);
}

void advise__print_json(const struct advise *advise)
{
	struct mem_json json = { .out = stdout };

	mem_json__object(&json, NULL);
	mem_json__text(&json, "recording", advise->recording);
	mem_json__uint(&json, "samples", advise->samples);
	mem_json__uint(&json, "runs", advise->runs);
	json_actions(advise, &json, "actions", advise_action__is_offered);
	json_actions(advise, &json, "not_offered", is_declined);
	mem_json__object(&json, "not_looked_at");
	for (int kind = 0; kind < ADVISE_KINDS; kind++) {
		const char *why = advise->no_use ?: advise->gaps[kind];

		if (why && kind != ADVISE_TRUE_SHARING)
			mem_json__text(&json, kinds[kind].report, why);
	}
	mem_json__end(&json);
	mem_json__end(&json);
}
