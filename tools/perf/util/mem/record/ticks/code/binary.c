// SPDX-License-Identifier: GPL-2.0
/*
 * The files that code is mapped from, and the bounds of their functions.
 *
 * The bounds come from the unwind tables, which stripped files keep. Files are
 * read and not mapped, as a rebuild may cut them short at any time.
 */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/base/array.h"
#include "util/mem/record/ticks/code/binary.h"

/* Version 1, and the encodings that every linker uses: all fields have 32 bits. */
static const u8 table_format[] = { 1, 0x1b, 0x03, 0x3b };

static bool read_at(const struct tick_binary *binary, void *to, u64 offset, size_t size)
{
	return pread(binary->fd, to, size, offset) == (ssize_t)size;
}

bool tick_binary__read(const struct tick_binary *binary, void *to, u64 addr, size_t size)
{
	for (unsigned int i = 0; i < binary->nr_headers; i++) {
		const Elf64_Phdr *segment = &binary->headers[i];
		u64 offset = addr - segment->p_vaddr;

		if (segment->p_type == PT_LOAD && offset < segment->p_filesz)
			return read_at(binary, to, segment->p_offset + offset, size);
	}
	return false;
}

bool tick_binary__read_cached(struct tick_binary *binary, void *to, u64 offset, size_t size)
{
	while (size) {
		u64 number = offset / TICK_BLOCK_BYTES, within = offset % TICK_BLOCK_BYTES;
		size_t part = min_t(u64, size, TICK_BLOCK_BYTES - within);
		size_t slot = number % TICK_NR_BLOCKS;
		u8 *block = binary->blocks[slot];

		if (binary->block_numbers[slot] != number + 1) {
			binary->block_numbers[slot] = 0;
			/* The file's last block is short. */
			if (!read_at(binary, block, offset - within, TICK_BLOCK_BYTES))
				return read_at(binary, to, offset, size);
			binary->block_numbers[slot] = number + 1;
		}
		to = mempcpy(to, block + within, part);
		offset += part;
		size -= part;
	}
	return true;
}

static bool is_code(const Elf64_Phdr *segment)
{
	return segment->p_type == PT_LOAD && (segment->p_flags & PF_X);
}

bool tick_binary__address(const struct tick_binary *binary, u64 offset, u64 *addr)
{
	for (unsigned int i = 0; i < binary->nr_headers; i++) {
		const Elf64_Phdr *segment = &binary->headers[i];

		if (is_code(segment) && offset - segment->p_offset < segment->p_filesz) {
			*addr = segment->p_vaddr + offset - segment->p_offset;
			return true;
		}
	}
	return false;
}

long tick_binary__function_before(const struct tick_binary *binary, u64 addr)
{
	return mem_search(i, binary->nr_functions,
			  binary->functions_base + binary->functions[i].start <= addr) - 1;
}

bool tick_binary__function(const struct tick_binary *binary, long number, u64 *start, u64 *end)
{
	struct {
		u32 length, common_part;
		s32 start;
		u32 size;
	} description;
	u64 addr;

	if (number < 0 || number >= binary->nr_functions)
		return false;

	addr = binary->functions_base + binary->functions[number].description;
	if (!tick_binary__read(binary, &description, addr, sizeof(description)))
		return false;

	*start = binary->functions_base + binary->functions[number].start;
	*end = *start + description.size;
	/* The two starts agree only if the description has the encoding that is assumed here. */
	return *start == addr + offsetof(typeof(description), start) + description.start &&
	       *start >= binary->text_start && *end <= binary->text_end && *start < *end;
}

static void read_function_table(struct tick_binary *binary, const Elf64_Phdr *section)
{
	struct {
		u8 format[sizeof(table_format)];
		s32 eh_frame;
		u32 count;
	} header;
	size_t size;

	if (binary->functions || !read_at(binary, &header, section->p_offset, sizeof(header)) ||
	    memcmp(header.format, table_format, sizeof(table_format)))
		return;

	size = (size_t)header.count * sizeof(*binary->functions);
	binary->functions = size < (size_t)binary->stat.st_size ? malloc(size) : NULL;
	if (binary->functions &&
	    read_at(binary, binary->functions, section->p_offset + sizeof(header), size)) {
		binary->nr_functions = header.count;
		binary->functions_base = section->p_vaddr;
	}
}

static bool read_headers(struct tick_binary *binary)
{
	Elf64_Ehdr elf;

	if (!read_at(binary, &elf, 0, sizeof(elf)) || memcmp(elf.e_ident, ELFMAG, SELFMAG) ||
	    elf.e_ident[EI_CLASS] != ELFCLASS64)
		return false;

	binary->headers = calloc(elf.e_phnum, sizeof(Elf64_Phdr));
	if (!binary->headers ||
	    !read_at(binary, binary->headers, elf.e_phoff, elf.e_phnum * sizeof(Elf64_Phdr)))
		return false;

	binary->nr_headers = elf.e_phnum;
	binary->text_start = ULLONG_MAX;
	for (Elf64_Phdr *h = binary->headers; h < binary->headers + elf.e_phnum; h++) {
		if (h->p_type == PT_GNU_EH_FRAME)
			read_function_table(binary, h);
		if (is_code(h)) {
			binary->text_start = min(binary->text_start, h->p_vaddr);
			binary->text_end = max(binary->text_end, h->p_vaddr + h->p_filesz);
		}
	}
	return binary->text_start < binary->text_end;
}

static void close_binary(struct tick_binary *binary)
{
	if (binary->fd >= 0)
		close(binary->fd);
	free(binary->headers);
	free(binary->functions);
	free(binary->flow);
	free(binary);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       !memcmp(&a->st_mtim, &b->st_mtim, sizeof(a->st_mtim));
}

struct tick_binary *tick_binary__get(struct list_head *binaries, const char *path, u64 inode)
{
	struct tick_binary *binary;
	struct stat st;

	if (stat(path, &st) || !S_ISREG(st.st_mode) || st.st_ino != inode)
		return NULL;

	list_for_each_entry(binary, binaries, list) {
		if (is_same_file(&binary->stat, &st)) {
			binary->users++;
			return binary;
		}
	}

	binary = zalloc(sizeof(*binary));
	if (!binary)
		return NULL;

	/* The sampled process may put a FIFO or a device there in the meantime. */
	binary->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (binary->fd < 0 || fstat(binary->fd, &binary->stat) ||
	    !is_same_file(&binary->stat, &st) || !read_headers(binary)) {
		close_binary(binary);
		return NULL;
	}
	binary->users = 1;
	list_add(&binary->list, binaries);
	return binary;
}

void tick_binaries__sweep(struct list_head *binaries, unsigned int sweeps)
{
	struct tick_binary *binary, *next;

	list_for_each_entry_safe(binary, next, binaries, list) {
		binary->idle_sweeps = binary->users ? 0 : binary->idle_sweeps + 1;
		if (binary->idle_sweeps > sweeps) {
			list_del(&binary->list);
			close_binary(binary);
		}
	}
}
