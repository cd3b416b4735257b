// SPDX-License-Identifier: GPL-2.0
/* All this happens before there is a second thread, since starting one allocates. */
#include <unistd.h>
#include "hooks.h"
#include "setup.h"
#include "symbols.h"

bool library_is_set_up;

/* Its reports, and what it takes for a leak, depend on who calls its allocator. */
static bool has_sanitizer(void)
{
	return symbols__next_file("__interceptor_malloc");
}

static enum heap_outcome outcome(void)
{
	if (has_sanitizer())
		return HEAP_SANITIZER;
	return symbols__entry(symbols__program(), "malloc") ? HEAP_OWN_MALLOC : HEAP_TRACED;
}

void set_up_library(void)
{
	static bool resolved;

	if (!resolved) {
		resolved = true;
		hooks__resolve();
		/* AddressSanitizer refuses to run behind any library that has a name. */
		if (has_sanitizer())
			symbols__ours()->l_name = (char *)"";
	}
	if (!environ)
		return;

	library_is_set_up = true;
	for (char **variable = environ; *variable; variable++) {
		const char *name = after_prefix(*variable, HEAP_CHANNEL_VARIABLE "=");

		if (name) {
			send__connect(name, outcome());
			break;
		}
	}
}

/* AddressSanitizer looks at the libraries with this, before any constructor runs. */
HOOK(dl_iterate_phdr, HOOK_UNTIL_SET_UP, uintptr_t, uintptr_t a, uintptr_t b, uintptr_t c)
{
	is_tracing();
	return hook_dl_iterate_phdr.next(a, b, c);
}

static void __attribute__((constructor)) on_load(void)
{
	if (is_tracing())
		send__watch_forks();
}
