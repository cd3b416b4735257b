// SPDX-License-Identifier: GPL-2.0
/*
 * Only --buildid-mmap records the build that ran. The header has that of the
 * file which was at each path in the end, and a stream has none. So the inode
 * and the file's times must show that nothing has changed in between.
 */
#include <byteswap.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <linux/fs.h>
#include <linux/time64.h>
#include "util/dso.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/map.h"
#include "util/mem/compat.h"
#include "util/namespaces.h"
#include "util/session.h"
#include "util/strlist.h"
#include "util/symbol.h"
#include "mem/resolve/builds.h"

/* What is at an object's path now. */
struct local_file {
	bool exists, same_device, same_inode;
	u64 modified, changed;
	struct build_id build_id;
};

static u64 nanoseconds(s64 seconds, u32 rest)
{
	return seconds * NSEC_PER_SEC + rest;
}

static bool header_build_id(struct perf_session *session, const char *path, struct build_id *bid)
{
	struct dso *dso = dsos__find(&session->machines.host.dsos, path, /*cmp_short=*/false);
	bool found = dso && dso__header_build_id(dso);

	if (found)
		*bid = *dso__bid(dso);
	dso__put(dso);
	return found;
}

/* perf keeps the last id of a path. Containers may have one each. */
static int find_ambiguous(struct perf_file_section *section, struct perf_header *header, int feat,
			  int fd, void *data)
{
	struct mem_builds *builds = data;
	struct {
		struct perf_record_header_build_id entry;
		char path[PATH_MAX + 1];
	} record;
	struct build_id last;

	for (u64 at = 0, size; feat == HEADER_BUILD_ID && at < section->size; at += size) {
		memset(&record, 0, sizeof(record));
		if (pread(fd, &record, sizeof(record) - sizeof(u64), section->offset + at) <= 0)
			break;
		size = record.entry.header.size;
		size = header->needs_swap ? bswap_16(size) : size;
		if (size <= sizeof(record.entry))
			break;
		if (header_build_id(builds->session, record.path, &last) &&
		    memcmp(last.data, record.entry.data, last.size))
			strlist__add(builds->ambiguous, record.path);
	}
	return 0;
}

static void examine_recording(struct mem_builds *builds)
{
	struct perf_session *session = builds->session;
	int fd = perf_data__fd(session->data);
	struct statx st;

	builds->ready = true;
	if (!statx(fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &st) &&
	    S_ISREG(st.stx_mode)) {
		builds->finished = nanoseconds(st.stx_mtime.tv_sec, st.stx_mtime.tv_nsec);
		if (st.stx_mask & STATX_BTIME)
			builds->created = nanoseconds(st.stx_btime.tv_sec, st.stx_btime.tv_nsec);
	}

	builds->ambiguous = strlist__new(NULL, NULL);
	if (builds->ambiguous && !perf_data__is_pipe(session->data) &&
	    perf_header__has_feat(&session->header, HEADER_BUILD_ID)) {
		off_t position = lseek(fd, 0, SEEK_CUR);

		perf_header__process_sections(&session->header, fd, builds, find_ambiguous);
		lseek(fd, position, SEEK_SET);
	}
}

void mem_builds__exit(struct mem_builds *builds)
{
	strlist__delete(builds->ambiguous);
}

static bool examine_path(const char *path, const struct mem_object *object, struct local_file *file)
{
	u32 generation[2] = {};	/* declared as a long, but written as an int */
	struct stat st;
	int fd;

	if (stat(path, &st) || !S_ISREG(st.st_mode))
		return false;

	file->exists = true;
	file->modified = nanoseconds(st.st_mtim.tv_sec, st.st_mtim.tv_nsec);
	file->changed = nanoseconds(st.st_ctim.tv_sec, st.st_ctim.tv_nsec);
	file->same_device = st.st_dev == makedev(object->major, object->minor);
	/* On btrfs and overlayfs, stat() tells another device, and may add high bits. */
	file->same_inode = (u32)st.st_ino == (u32)object->inode;
	filename__read_build_id(path, &file->build_id);

	/* A linker deletes its output first, and often gets the same number again. */
	fd = file->same_inode && object->generation ? open(path, O_RDONLY) : -1;
	if (fd >= 0) {
		if (!ioctl(fd, FS_IOC_GETVERSION, generation))
			file->same_inode = generation[0] == (u32)object->generation;
		close(fd);
	}
	return true;
}

/* Looks where dso__load() does. */
static void examine_file(const struct mem_object *object, struct dso *dso, struct local_file *file)
{
	char path[PATH_MAX], *chrooted;
	struct nscookie cookie;

	symbol__join_symfs(path, object->path);
	nsinfo__mountns_enter(dso__nsinfo(dso), &cookie);
	if (!examine_path(path, object, file) && dso__nsinfo(dso)) {
		chrooted = dso__filename_with_chroot(dso, path);
		if (chrooted)
			examine_path(chrooted, object, file);
		free(chrooted);
	}
	nsinfo__mountns_exit(&cookie);
}

/* A wall time by which @object had surely been mapped. */
static u64 mapped_by(const struct mem_builds *builds, const struct mem_object *object)
{
	const struct evlist *evlist = builds->session->evlist;
	u64 mapped = max(object->time, evlist__first_sample_time(evlist)), time = builds->finished;
	u64 last = max(builds->last_time, evlist__last_sample_time(evlist));

	if (mapped && last > mapped)
		time -= min(time, last - mapped);
	return builds->created <= builds->finished ? max(time, builds->created) : time;
}

static bool was_replaced_meanwhile(const struct mem_builds *builds, const struct mem_object *object,
				   const struct local_file *file)
{
	if (file->same_inode)
		return file->modified > mapped_by(builds, object) &&
		       file->modified <= builds->finished;

	/* The record of the other file may not have been read yet, or it never ran. */
	return object->replaced ||
	       (file->same_device && builds->created && file->changed >= builds->created &&
		file->changed <= builds->finished);
}

static enum mem_unnamed_cause choose_build(struct mem_builds *builds,
					   const struct mem_object *object,
					   const struct local_file *file, struct build_id *bid)
{
	bool unchecked = !object->inode || builds->trusted;
	bool ambiguous = builds->ambiguous && strlist__has_entry(builds->ambiguous, object->path);

	if (!ambiguous && header_build_id(builds->session, object->path, bid)) {
		if (object->inode && was_replaced_meanwhile(builds, object, file))
			return MEM_UNNAMED_SEVERAL_BUILDS;
		return MEM_NAMED;
	}

	*bid = file->build_id;
	if (file->same_inode && (!builds->finished || file->modified <= mapped_by(builds, object)))
		return MEM_NAMED;
	if (ambiguous || object->replaced)
		return MEM_UNNAMED_SEVERAL_BUILDS;
	return unchecked || !file->exists ? MEM_NAMED : MEM_UNNAMED_OTHER_FILE;
}

enum mem_unnamed_cause mem_builds__identify(struct mem_builds *builds,
					    const struct mem_object *object, struct dso *dso,
					    enum mem_unnamed_cause *if_missing)
{
	enum mem_unnamed_cause cause = MEM_NAMED;
	struct build_id bid = object->build_id;
	struct local_file file = {};

	if (!builds->ready)
		examine_recording(builds);
	examine_file(object, dso, &file);
	file.same_inode &= !!object->inode;

	if (!build_id__is_defined(&bid))
		cause = choose_build(builds, object, &file, &bid);
	if (build_id__is_defined(&bid))
		dso__set_build_id(dso, &bid);

	if (!file.exists)
		*if_missing = MEM_UNNAMED_NOT_FOUND;
	else if (build_id__is_defined(&bid) && !dso__build_id_equal(dso, &file.build_id))
		*if_missing = MEM_UNNAMED_OTHER_BUILD;
	else
		*if_missing = MEM_UNNAMED_STRIPPED;
	return cause;
}

bool mem_builds__is_this_kernel(const struct mem_builds *builds)
{
	const struct perf_env *env = &builds->session->header.env;
	struct map *kernel = machine__kernel_map(&builds->session->machines.host);
	struct ref_reloc_sym *anchor = kernel ? map__kmap(kernel)->ref_reloc_sym : NULL;
	struct utsname uts;
	u64 addr;

	if (env->os_release && *env->os_release)
		return !uname(&uts) && !strcmp(env->os_release, uts.release) &&
		       (!env->arch || !strcmp(env->arch, uts.machine));

	/* A killed recorder leaves no header. The kernel's random address tells a boot. */
	return anchor && !kallsyms__get_symbol_start("/proc/kallsyms", anchor->name, &addr) &&
	       addr == anchor->addr;
}
