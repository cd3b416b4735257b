/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the user's own code from that of the language and its libraries. */
#ifndef __PERF_MEM_OWN_CODE_H
#define __PERF_MEM_OWN_CODE_H

#include <fnmatch.h>
#include <stdbool.h>
#include <string.h>

static inline bool own_code__matches_none(const char *text, const char * const *patterns)
{
	while (*patterns && fnmatch(*patterns, text, 0))
		patterns++;
	return !*patterns;
}

/* @path is a source file's, from debug information. */
static inline bool own_code__is_source(const char *path)
{
	static const char * const libraries[] = {
		"/usr/include/*", "/usr/*-linux-gnu/include/*", "*/sysroot/usr/include/*",
		"*/include/c++/*", "*/lib/gcc/*", "*/lib/gcc-cross/*", "*/lib/clang/*",
		"*/libgcc/*", "/rustc/*", "/rust/deps/*", "*/.cargo/registry/*",
		"*library/core/src/*", "*library/alloc/src/*", "*library/std/src/*", NULL
	};

	return own_code__matches_none(path, libraries);
}

static inline bool own_code__is_binary(const char *path)
{
	static const char * const runtimes[] = {
		"libc.so*", "libc-2.*", "ld-*.so*", "libpthread[.-]*", "libm.so*", "libatomic.so*",
		"libstdc++.so*", "libc++.so*", "libc++abi.so*", "libgcc_s.so*", "libgomp.so*",
		"libstd-*.so", "libjemalloc.so*", "libtcmalloc*.so*", "libmimalloc*.so*",
		"libasan.so*", "\\[vdso\\]", NULL
	};
	const char *slash = strrchr(path, '/');

	return own_code__matches_none(slash ? slash + 1 : path, runtimes);
}

/* For code without source lines. @name is demangled. */
static inline bool own_code__is_function(const char *name)
{
	static const char * const libraries[] = {
		"std::*", "__gnu_cxx::*", "alloc::*", "core::*", "__rust_*", "__rdl_*", "_start",
		NULL
	};

	return own_code__matches_none(name, libraries);
}

#endif /* __PERF_MEM_OWN_CODE_H */
