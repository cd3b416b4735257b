// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>
#include "util/debuginfo.h"
#include "util/dso.h"
#include "util/namespaces.h"
#include "util/path.h"
#include "util/symbol.h"
#include "mem/resolve/debug-files.h"

static bool has_dwarf(const char *path)
{
	int fd = open(path, O_RDONLY);
	Elf *elf = elf_begin(fd, PERF_ELF_C_READ_MMAP, NULL);
	bool found = mem_elf__section(elf, ".debug_info") || mem_elf__section(elf, ".zdebug_info");

	elf_end(elf);
	if (fd >= 0)
		close(fd);
	return found;
}

static struct debuginfo *try_path(struct dso *dso, const char *path, bool *exists)
{
	struct build_id bid;

	if (!path || !is_regular_file(path) || !has_dwarf(path))
		return NULL;
	if (dso__has_build_id(dso) &&
	    (filename__read_build_id(path, &bid) <= 0 || !dso__build_id_equal(dso, &bid)))
		return NULL;
	*exists = true;
	return debuginfo__new(path);
}

static struct debuginfo *search(struct dso *dso, bool *exists)
{
	static const enum dso_binary_type places[] = {
		DSO_BINARY_TYPE__SYSTEM_PATH_DSO,
		DSO_BINARY_TYPE__BUILD_ID_CACHE,
		DSO_BINARY_TYPE__BUILD_ID_CACHE_DEBUGINFO,
		DSO_BINARY_TYPE__BUILDID_DEBUGINFO,
		DSO_BINARY_TYPE__DEBUGLINK,
		DSO_BINARY_TYPE__FEDORA_DEBUGINFO,
		DSO_BINARY_TYPE__UBUNTU_DEBUGINFO,
		DSO_BINARY_TYPE__MIXEDUP_UBUNTU_DEBUGINFO,
		DSO_BINARY_TYPE__OPENEMBEDDED_DEBUGINFO,
	};
	struct debuginfo *info = try_path(dso, dso__symsrc_filename(dso), exists);
	char path[PATH_MAX], root[] = "";

	for (size_t i = 0; !info && i < ARRAY_SIZE(places); i++) {
		if (!dso__read_binary_type_filename(dso, places[i], root, path, sizeof(path)))
			info = try_path(dso, path, exists);
	}
	return info;
}

struct debuginfo *mem_debug_file__open(struct dso *dso, bool *exists)
{
	struct nsinfo *container = dso__nsinfo(dso);
	struct debuginfo *info;
	struct nscookie cookie;

	nsinfo__mountns_enter(container, &cookie);
	info = search(dso, exists);
	nsinfo__mountns_exit(&cookie);

	/* Outside a container, only the build id shows that it is the same binary. */
	if (!info && container && nsinfo__need_setns(container) && dso__has_build_id(dso))
		info = search(dso, exists);
	return info;
}
