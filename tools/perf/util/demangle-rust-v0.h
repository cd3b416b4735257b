/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_DEMANGLE_RUST_V0_H
#define __PERF_DEMANGLE_RUST_V0_H

#include <string.h>
#include <linux/compiler.h>

#ifdef HAVE_LIBIBERTY_SUPPORT
/* Distributions disagree on where libiberty's demangle.h goes. */
char *rust_demangle(const char *mangled, int options);

/*
 * Returns a name to free, or NULL. Rust's older names look like those of C++,
 * whose demangler takes them unless ThinLTO has added to them.
 */
static inline char *rust_v0_demangle_sym(const char *name)
{
	return name[0] == '_' && (name[1] == 'R' || strstr(name, "E.llvm.")) ?
	       rust_demangle(name, 0) : NULL;
}
#else
static inline char *rust_v0_demangle_sym(const char *name __maybe_unused)
{
	return NULL;
}
#endif

#endif /* __PERF_DEMANGLE_RUST_V0_H */
