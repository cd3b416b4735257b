// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <linux/sizes.h>
#include "util/dso.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/mem/compat.h"
#include "util/namespaces.h"
#include "util/session.h"
#include "util/srcline.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "mem/resolve/debug-files.h"
#include "mem/resolve/symbols.h"
#include "mem/resolve/units.h"

#define MAX_SEGMENTS	16
/* In a byte of .go.buildinfo, a flag that Go sets since 1.18. */
#define GO_FLAGS_AT	15
#define GO_INLINE_INFO	0x2

/* An object that may have symbols. perf keeps those by their offset in the file. */
struct mem_binary {
	u32 id;
	struct map *map;	/* NULL if it has none */
	enum mem_unnamed_cause untold;	/* why, until that has been noted */
	bool is_go;
	int nr_segments;
	struct segment {
		u64 vaddr, offset, file_size, size;
	} segments[MAX_SEGMENTS];
};

static struct machine *host(struct mem_symbols *symbols)
{
	return &symbols->session->machines.host;
}

/* perf's file__read_maps() cuts a segment off where the file ends, and so loses .bss. */
static void read_elf(struct mem_symbols *symbols __maybe_unused,
		     struct mem_binary *binary __maybe_unused)
{
#ifdef HAVE_LIBELF_SUPPORT
	struct dso *dso = map__dso(binary->map);
	GElf_Phdr phdr;
	Elf_Data *go;
	Elf *elf;
	int fd;

	if (!dso__data_get_fd(dso, host(symbols), &fd))
		return;

	elf = elf_begin(fd, PERF_ELF_C_READ_MMAP, NULL);
	for (int i = 0; binary->nr_segments < MAX_SEGMENTS && gelf_getphdr(elf, i, &phdr); i++) {
		if (phdr.p_type == PT_LOAD)
			binary->segments[binary->nr_segments++] = (struct segment){
				phdr.p_vaddr, phdr.p_offset, phdr.p_filesz, phdr.p_memsz
			};
	}
	go = elf_rawdata(mem_elf__section(elf, ".go.buildinfo"), NULL);
	binary->is_go = go && go->d_buf && go->d_size > GO_FLAGS_AT &&
			(((u8 *)go->d_buf)[GO_FLAGS_AT] & GO_INLINE_INFO);
	elf_end(elf);
	dso__data_put_fd(dso);
#endif
}

/* perf's own look-up, for code that has no file. */
static struct map *fileless_map(struct mem_symbols *symbols, const struct mem_mapping *mapping,
				char *name)
{
	s32 pid = mapping->process->pid;
	struct thread *thread = machine__findnew_thread(host(symbols), pid, pid);
	struct map *map = NULL;

	if (thread)
		map = map__new(host(symbols), mapping->start, mapping->end - mapping->start, 0,
			       &dso_id_empty, PROT_EXEC, 0, name, thread);
	thread__put(thread);
	return map;
}

/* These two set the map, and return why there are no names if that fails to load. */
static enum mem_unnamed_cause open_vdso(struct mem_symbols *symbols, struct mem_binary *binary,
					const struct mem_mapping *mapping)
{
	binary->map = fileless_map(symbols, mapping, mapping->object->path);
	if (binary->map && !dso__has_build_id(map__dso(binary->map)) &&
	    !mem_builds__is_this_kernel(&symbols->builds))
		map__zput(binary->map);
	return MEM_UNNAMED_NOT_FOUND;
}

/* The machine would hand out one dso for all builds that had the path. */
static enum mem_unnamed_cause open_file(struct mem_symbols *symbols, struct mem_binary *binary,
					const struct mem_mapping *mapping)
{
	struct dso *dso = dso__new(mapping->object->path);
	enum mem_unnamed_cause cause, if_missing;

	if (!dso)
		return MEM_NAMED;

	/* Its namespaces tell where the files of a running container are. */
	if (!symbols->builds.trusted)
		dso__set_nsinfo(dso, nsinfo__new(mapping->process->pid));

	cause = mem_builds__identify(&symbols->builds, mapping->object, dso, &if_missing);
	binary->map = cause || dsos__add(&symbols->dsos, dso) ? NULL :
		      map__new2(mapping->start, dso);
	if (binary->map) {
		map__set_end(binary->map, mapping->end);
		map__set_pgoff(binary->map, mapping->pgoff);
	}
	dso__put(dso);
	return cause ?: if_missing;
}

static void load(struct mem_symbols *symbols, struct mem_binary *binary,
		 const struct mem_mapping *mapping)
{
	enum mem_unnamed_cause cause;

	if (mapping->object->kind == MEM_OBJECT_SPECIAL)
		cause = open_vdso(symbols, binary, mapping);
	else
		cause = open_file(symbols, binary, mapping);

	if (!binary->map || map__load(binary->map)) {
		map__zput(binary->map);
		binary->untold = cause;
		return;
	}
	read_elf(symbols, binary);
}

static struct mem_binary *binary_of(struct mem_symbols *symbols, const struct mem_mapping *mapping)
{
	struct mem_object *object = mapping->object;
	struct mem_binary *binary = object->binary;

	if (object->kind != MEM_OBJECT_FILE && object->kind != MEM_OBJECT_POSIX &&
	    strcmp(object->path, "[vdso]"))
		return NULL;

	if (!binary) {
		binary = mem_pool__new(&symbols->binaries, sizeof(*binary));
		if (!binary)
			return NULL;
		object->binary = binary;
		load(symbols, binary, mapping);
	}
	/* Nobody expects names in a file of data. */
	if (binary->untold && (mapping->prot & PROT_EXEC)) {
		mem_unnamed__add(&symbols->unnamed, binary->untold, object->path);
		binary->untold = MEM_NAMED;
	}
	return binary->map ? binary : NULL;
}

bool mem_symbols__is_go(struct mem_symbols *symbols, const struct mem_mapping *code)
{
	struct mem_object *object = code->object;

	if (object->kind == MEM_OBJECT_FILE && !object->has_language) {
		struct mem_binary unloaded = {};

		open_file(symbols, &unloaded, code);
		if (unloaded.map)
			read_elf(symbols, &unloaded);
		map__put(unloaded.map);
		object->has_language = true;
		object->is_go = unloaded.is_go;
	}
	return object->is_go;
}

static bool is_generated(const struct mem_mapping *code)
{
	enum mem_object_kind kind = code->object->kind;

	return (code->prot & PROT_EXEC) && (kind == MEM_OBJECT_ANON ||
					    kind == MEM_OBJECT_SHARED_ANON ||
					    kind == MEM_OBJECT_MEMFD);
}

/* By what a process's /tmp/perf-PID.map says of the code that it generated. */
static struct symbol *generated_symbol(struct mem_symbols *symbols, const struct mem_mapping *code,
				       u64 ip)
{
	u32 known = symbols->jit_maps.nr;
	struct mem_kept *jit = mem_kept__findnew(&symbols->jit_maps, code->process->pid);
	char anon[] = "//anon", what[64];

	if (symbols->jit_maps.nr > known) {
		struct map *map = fileless_map(symbols, code, anon);

		if (!map || map__load(map)) {
			map__zput(map);
			sprintf(what, "the generated code of pid %d", code->process->pid);
			mem_unnamed__add(&symbols->unnamed, MEM_UNNAMED_NO_JIT_MAP, what);
		}
		jit->data = map;
	}
	return jit && jit->data ? map__find_symbol(jit->data, ip) : NULL;
}

void mem_symbols__init(struct mem_symbols *symbols, struct perf_session *session)
{
	*symbols = (struct mem_symbols){ .session = session, .builds.session = session };
	dsos__init(&symbols->dsos);
}

void mem_symbols__exit(struct mem_symbols *symbols)
{
	struct mem_kept *jits = symbols->jit_maps.entries, *units = symbols->units.entries;

	mem_kept__exit(&symbols->sites);
	mem_kept__exit(&symbols->calls);
	for (u32 i = 0; i < symbols->jit_maps.nr; i++)
		map__put(jits[i].data);
	mem_set__exit(&symbols->jit_maps);
	for (u32 i = 0; i < symbols->units.nr; i++)
		units__delete(units[i].data);
	mem_set__exit(&symbols->units);
	mem_builds__exit(&symbols->builds);
	mem_unnamed__exit(&symbols->unnamed);

	for (size_t i = 0; i < symbols->binaries.nr; i++)
		map__put(((struct mem_binary *)symbols->binaries.items[i])->map);
	mem_pool__exit(&symbols->binaries);
	dsos__exit(&symbols->dsos);
	map__put(symbols->kernel_map);
	mem_kept__exit(&symbols->texts);
}

const char *mem_symbols__path(struct mem_symbols *symbols, const char *folder, const char *file)
{
	if (file && *file != '/' && folder)
		return mem_symbols__text(symbols, "%s/%s", folder, file);
	return file ? mem_symbols__text(symbols, "%s", file) : NULL;
}

struct units *mem_symbols__units(struct mem_symbols *symbols, struct dso *dso)
{
	u32 known = symbols->units.nr;
	struct mem_kept *kept = mem_kept__findnew(&symbols->units, (uintptr_t)dso);

	if (symbols->units.nr > known)
		kept->data = units__new(dso, &symbols->unnamed);
	return kept ? kept->data : NULL;
}

/* Most kernel addresses are of allocations, and not worth reading kallsyms for. */
static bool is_near_image(struct map *kernel, u64 vaddr)
{
	return !map__start(kernel) || vaddr - map__start(kernel) < SZ_256M;
}

/* With no build id to go by, perf would take the symbols of any kernel that runs here. */
static void check_kernel(struct mem_symbols *symbols, struct map *kernel)
{
	symbols->kernel_checked = true;
	if (!dso__has_build_id(map__dso(kernel)) && !symbol_conf.vmlinux_name &&
	    !symbol_conf.kallsyms_name && !*symbol_conf.symfs &&
	    !mem_builds__is_this_kernel(&symbols->builds)) {
		symbols->kernel_refused = true;
		mem_unnamed__add(&symbols->unnamed, MEM_UNNAMED_OTHER_KERNEL, "the kernel");
	}
}

static struct symbol *kernel_symbol(struct mem_symbols *symbols, u64 vaddr,
				    struct mem_map_place *place)
{
	struct map *kernel = machine__kernel_map(host(symbols));

	if (kernel && !symbols->kernel_checked)
		check_kernel(symbols, kernel);
	if (!kernel || symbols->kernel_refused)
		return NULL;

	/* Loading may split the kernel's map, and stretches it over the data. */
	if (is_near_image(kernel, vaddr) && map__load(kernel)) {
		mem_unnamed__add(&symbols->unnamed, MEM_UNNAMED_NO_KERNEL_SYMBOLS, "the kernel");
		return NULL;
	}

	place->map = maps__find(machine__kernel_maps(host(symbols)), vaddr);
	map__put(symbols->kernel_map);
	symbols->kernel_map = place->map;
	if (!place->map)
		return NULL;
	place->addr = map__map_ip(place->map, vaddr);
	return map__find_symbol(place->map, place->addr);
}

struct symbol *mem_symbols__locate(struct mem_symbols *symbols, const struct mem_mapping *mapping,
				   u64 vaddr, struct mem_map_place *place)
{
	struct mem_binary *binary;

	if (mapping->object->kind == MEM_OBJECT_KERNEL)
		return kernel_symbol(symbols, vaddr, place);

	binary = binary_of(symbols, mapping);
	if (!binary)
		return NULL;
	place->map = binary->map;
	place->addr = mem_mapping__offset(mapping, vaddr);
	return map__find_symbol(place->map, place->addr);
}

/* What was added to the addresses in @binary when it was loaded as @code. */
static bool load_bias(const struct mem_binary *binary, const struct mem_mapping *code, u64 *bias)
{
	u64 end = mem_mapping__offset(code, code->end), most = 0;

	/* A page at either end may hold part of another segment. */
	for (int i = 0; i < binary->nr_segments; i++) {
		const struct segment *s = &binary->segments[i];
		u64 from = max(s->offset, code->pgoff), to = min(s->offset + s->file_size, end);

		if (to > from && to - from > most) {
			most = to - from;
			*bias = code->start - code->pgoff - (s->vaddr - s->offset);
		}
	}
	return most;
}

/*
 * Goes by the address in the loaded program. That finds .bss, which is not in
 * the file, and variables over which the program has mapped shared memory.
 */
static struct symbol *loaded_symbol(struct mem_symbols *symbols, const struct mem_mapping *code,
				    u64 vaddr, struct mem_map_place *place)
{
	struct mem_binary *binary = code ? binary_of(symbols, code) : NULL;
	u64 bias = 0;

	if (!binary || !load_bias(binary, code, &bias))
		return NULL;

	for (int i = 0; i < binary->nr_segments; i++) {
		const struct segment *s = &binary->segments[i];

		if (vaddr - bias - s->vaddr < s->size) {
			place->map = binary->map;
			place->addr = vaddr - bias - s->vaddr + s->offset;
			return map__find_symbol(place->map, place->addr);
		}
	}
	return NULL;
}

/* perf stretches a symbol that has no size, such as _end, up to the next one. */
static bool is_label(const struct symbol *symbol)
{
	static const char * const markers[] = {
		"_DYNAMIC", "__dso_handle", "__FRAME_END__", "__TMC_END__",
	};

	for (size_t i = 0; i < ARRAY_SIZE(markers); i++) {
		if (!strcmp(symbol->name, markers[i]))
			return true;
	}
	return symbol__type(symbol) == STT_NOTYPE;
}

const char *mem_symbols__variable(struct mem_symbols *symbols, struct mem_mapping *mapping,
				  u64 vaddr, u64 *offset)
{
	struct symbol *symbol;
	struct mem_map_place place;

	symbol = loaded_symbol(symbols, mapping->image, vaddr, &place) ?:
		 mem_symbols__locate(symbols, mapping, vaddr, &place);
	if (!symbol || (mapping->object->kind != MEM_OBJECT_KERNEL && is_label(symbol)))
		return NULL;
	*offset = place.addr - symbol->start;
	return symbol->name;
}

const char *mem_symbols__function(struct mem_symbols *symbols, struct mem_mapping *code, u64 ip)
{
	struct mem_map_place place;
	struct symbol *symbol = is_generated(code) ? generated_symbol(symbols, code, ip) :
				mem_symbols__locate(symbols, code, ip, &place);

	return symbol ? symbol->name : NULL;
}

const char *mem_symbols__line(struct mem_symbols *symbols, const struct scope *scope)
{
	if (!scope->file || !scope->line)
		return NULL;
	return mem_symbols__text(symbols, "%s:%u", basename(scope->file), scope->line);
}

/* addr2line is far slower, but knows how the kernel and its modules are placed. */
static char *kernel_srcline(struct dso *dso, u64 addr, u64 offset)
{
	char *srcline = srcline__tree_find(dso__srclines(dso), offset);

	if (!srcline) {
		srcline = get_srcline(dso, addr, NULL, /*show_sym=*/false, /*show_addr=*/false,
				      offset);
		srcline__tree_insert(dso__srclines(dso), offset, srcline);
	}
	return srcline == SRCLINE_UNKNOWN || !strncmp(srcline, "??", 2) ? NULL : srcline;
}

const char *mem_symbols__srcline(struct mem_symbols *symbols, struct mem_mapping *code, u64 ip)
{
	struct scope scope;
	struct mem_map_place place;
	struct dso *dso;
	u64 addr;

	if (!mem_symbols__locate(symbols, code, ip, &place))
		return NULL;

	dso = map__dso(place.map);
	addr = map__rip_2objdump(place.map, place.addr);
	if (code->object->kind == MEM_OBJECT_KERNEL)
		return kernel_srcline(dso, addr, place.addr);
	return units__scopes(mem_symbols__units(symbols, dso), addr, &scope, 0) ?
	       mem_symbols__line(symbols, &scope) : NULL;
}

bool mem_symbols__is_static(struct mem_symbols *symbols, u64 vaddr)
{
	struct map *map = maps__find(machine__kernel_maps(host(symbols)), vaddr);
	/* With kptr_restrict, the kernel's map is said to be all of memory. */
	bool found = map && map__start(map) && map__end(map) != ~0ULL;
	struct mem_map_place place;

	map__put(map);
	return found || kernel_symbol(symbols, vaddr, &place);
}
