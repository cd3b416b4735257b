// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <linux/err.h>
#include <linux/string.h>
#include "util/event.h"
#include "mem/read/objects.h"

#define DELETED	" (deleted)"

struct inode_entry {
	struct inode_key {
		u64 inode;
		u32 major, minor;
		/* SysV ids, memfds and shared anonymous memory have one device. */
		u64 kind;
	} key;
	struct mem_object *object;
};

static bool is_anon_path(const char *path)
{
	return !strcmp(path, "//anon") || !strcmp(path, "/dev/zero") ||
	       !strcmp(path, "/dev/zero" DELETED) || strstarts(path, "/anon_hugepage") ||
	       strstarts(path, "[anon");
}

static enum mem_object_kind kind_of(const char *path, bool shared)
{
	if (is_anon_path(path))
		return shared ? MEM_OBJECT_SHARED_ANON : MEM_OBJECT_ANON;
	if (!strcmp(path, "[heap]") || strstarts(path, "[stack"))
		return MEM_OBJECT_ANON;
	if (strstarts(path, "/SYSV"))
		return MEM_OBJECT_SYSV;
	if (strstarts(path, "/memfd:"))
		return MEM_OBJECT_MEMFD;
	if (strstarts(path, "/dev/shm/") || strstarts(path, "/run/shm/"))
		return MEM_OBJECT_POSIX;
	if (path[0] != '/' || (strstarts(path, "/dev/") && !strstarts(path, "/dev/hugepages")))
		return MEM_OBJECT_SPECIAL;
	return MEM_OBJECT_FILE;
}

bool mem_object__grows(const struct mem_object *object)
{
	return !strcmp(object->path, "[heap]") || !strcmp(object->path, "[stack]");
}

static char *display_name(struct mem_set *texts, const struct mem_object *object)
{
	const char *path = object->path, *deleted = strstr(path, DELETED);
	int len = deleted ? deleted - path : (int)strlen(path);
	enum mem_object_kind kind = object->kind;

	if ((kind == MEM_OBJECT_ANON || kind == MEM_OBJECT_SHARED_ANON) && path[0] != '[')
		return mem_kept__printf(texts, "[%sanon]",
					kind == MEM_OBJECT_ANON ? "" : "shared ");
	/* The inode is the segment's id, but only MMAP2 records have one. */
	if (kind == MEM_OBJECT_SYSV && object->minor)
		return mem_kept__printf(texts, "%.*s id %" PRIu64, len - 1, path + 1,
					object->inode);
	if (kind == MEM_OBJECT_SYSV || kind == MEM_OBJECT_MEMFD)
		return mem_kept__printf(texts, "%.*s", len - 1, path + 1);
	return object->path;
}

static struct mem_object *new_object(struct mem_objects *objects, const struct mem_object *like,
				     const char *path)
{
	struct mem_object *object = mem_pool__new(&objects->pool, sizeof(*object)), *old;
	struct mem_kept *latest;

	if (!object)
		return NULL;

	*object = *like;
	object->id = objects->pool.nr - 1;
	object->path = mem_kept__printf(&objects->texts, "%s", path);
	object->name = object->path ? display_name(&objects->texts, object) : NULL;
	latest = mem_kept__findnew(&objects->paths, (uintptr_t)object->path);
	if (!object->name || !latest)
		return NULL;

	old = latest->data;
	latest->data = object;

	if (old && old->inode && old->major == object->major && old->minor == object->minor)
		old->replaced = true;
	return object;
}

static struct mem_object *by_path(struct mem_objects *objects, const struct mem_object *like,
				  const char *path)
{
	const char *kept = mem_kept__printf(&objects->texts, "%s", path);
	struct mem_object *object = mem_kept__data(&objects->paths, (uintptr_t)kept);

	if (object && object->kind == like->kind &&
	    !memcmp(object->build_id.data, like->build_id.data, BUILD_ID_SIZE))
		return object;
	return new_object(objects, like, path);
}

static struct mem_object *by_inode(struct mem_objects *objects, const struct mem_object *like,
				   const char *path)
{
	struct inode_key key = { like->inode, like->major, like->minor, like->kind };
	struct inode_entry *entry;
	struct mem_object *old;

	/* What perf found in /proc calls a hugetlbfs file anonymous. */
	if (like->kind == MEM_OBJECT_SHARED_ANON)
		key.kind = MEM_OBJECT_FILE;

	entry = mem_set__findnew(&objects->inodes, &key);
	if (IS_ERR(entry))
		return NULL;

	/* Inode numbers are used again. /proc gives no generation to tell by. */
	old = entry->object;
	if (!old || (old->generation && like->generation && old->generation != like->generation) ||
	    (like->kind == MEM_OBJECT_SYSV && strcmp(old->path, path)))
		entry->object = new_object(objects, like, path);
	else if (like->generation)
		old->generation = like->generation;
	return entry->object;
}

static struct mem_object *find_object(struct mem_objects *objects, const struct mem_object *like,
				      const char *path)
{
	bool has_inode = like->inode || like->major || like->minor;

	if (like->kind == MEM_OBJECT_ANON)
		return by_path(objects, &(struct mem_object){ .kind = MEM_OBJECT_ANON },
			       path[0] == '[' ? path : "//anon");
	/* Every ring buffer of perf or io_uring may have the same inode. */
	if (strstarts(path, "anon_inode:"))
		return new_object(objects, like, path);
	if (has_inode)
		return by_inode(objects, like, path);
	/* With neither a name nor a number, only fork() is known to pass it on. */
	if (like->kind == MEM_OBJECT_SHARED_ANON)
		return new_object(objects, like, path);
	return by_path(objects, like, path);
}

static void parse_mmap(struct mem_mapping *mapping, const struct perf_record_mmap *mmap,
		       const char *path)
{
	enum mem_object_kind kind = kind_of(path, strstr(path, DELETED));

	if (mmap->header.misc & PERF_RECORD_MISC_MMAP_DATA)
		mapping->prot = PROT_READ | PROT_WRITE;
	else
		mapping->prot = PROT_READ | PROT_EXEC;
	mapping->no_flags = true;
	mapping->shared = kind != MEM_OBJECT_ANON && kind != MEM_OBJECT_FILE &&
			  kind != MEM_OBJECT_SPECIAL;
}

static void parse_mmap2(struct mem_mapping *mapping, const struct perf_record_mmap2 *mmap,
			struct mem_object *like)
{
	mapping->prot = mmap->prot;
	mapping->shared = mmap->flags & MAP_SHARED;
	mapping->hugetlb = mmap->flags & MAP_HUGETLB;

	if (mmap->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		build_id__init(&like->build_id, mmap->build_id,
			       min_t(size_t, mmap->build_id_size, BUILD_ID_SIZE));
	} else {
		like->major = mmap->maj;
		like->minor = mmap->min;
		like->inode = mmap->ino;
		like->generation = mmap->ino_generation;
	}
}

int mem_mapping__parse(struct mem_mapping *mapping, struct mem_objects *objects,
		       const union perf_event *event)
{
	bool mmap2 = event->header.type == PERF_RECORD_MMAP2;
	const char *name = mmap2 ? event->mmap2.filename : event->mmap.filename;
	int room = event->header.size - (name - (const char *)event);
	struct mem_object like = { .time = mapping->time };
	char path[PATH_MAX];

	if (room <= 0)
		return 0;
	snprintf(path, sizeof(path), "%.*s", room, name);

	if (mmap2)
		parse_mmap2(mapping, &event->mmap2, &like);
	else
		parse_mmap(mapping, &event->mmap, path);

	like.kind = kind_of(path, mapping->shared);
	mapping->start = event->mmap.start;
	mapping->end = event->mmap.start + event->mmap.len;
	mapping->pgoff = like.kind == MEM_OBJECT_ANON ? 0 : event->mmap.pgoff;
	mapping->was_writable = mapping->prot & PROT_WRITE;
	mapping->object = find_object(objects, &like, path);
	return mapping->object ? 0 : -ENOMEM;
}

int mem_objects__init(struct mem_objects *objects)
{
	struct mem_object unknown = { .kind = MEM_OBJECT_UNKNOWN };
	struct mem_object kernel = { .kind = MEM_OBJECT_KERNEL };
	struct mem_object anon = { .kind = MEM_OBJECT_ANON };

	mem_set__init(&objects->inodes, sizeof(struct inode_entry), sizeof(struct inode_key));
	objects->unknown = new_object(objects, &unknown, "[unknown]");
	objects->kernel = new_object(objects, &kernel, "[kernel]");
	objects->anon = new_object(objects, &anon, "//anon");
	return objects->unknown && objects->kernel && objects->anon ? 0 : -ENOMEM;
}

void mem_objects__exit(struct mem_objects *objects)
{
	mem_pool__exit(&objects->pool);
	mem_set__exit(&objects->inodes);
	mem_set__exit(&objects->paths);
	mem_kept__exit(&objects->texts);
}
