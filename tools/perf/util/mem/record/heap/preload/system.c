// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/mman.h>
#include "system.h"

bool system_calls_are_filtered;

long system_call(long number, long a, long b, long c, long d, long e, long f)
{
#ifdef __x86_64__
	register long r10 asm("r10") = d, r8 asm("r8") = e, r9 asm("r9") = f;

	asm volatile("syscall" : "+a" (number)
		     : "D" (a), "S" (b), "d" (c), "r" (r10), "r" (r8), "r" (r9)
		     : "rcx", "r11", "memory");
#else
	register long x0 asm("x0") = a, x1 asm("x1") = b, x2 asm("x2") = c, x3 asm("x3") = d;
	register long x4 asm("x4") = e, x5 asm("x5") = f, x8 asm("x8") = number;

	asm volatile("svc #0" : "+r" (x0)
		     : "r" (x1), "r" (x2), "r" (x3), "r" (x4), "r" (x5), "r" (x8) : "memory");
	number = x0;
#endif
	return number;
}

void *map_memory(size_t size, int flags, int fd)
{
	long address = SYSTEM_CALL(mmap, NULL, size, PROT_READ | PROT_WRITE, flags, fd);

	return address < 0 ? NULL : (void *)address;
}

bool read_lines(const char *path, void (*fn)(const char *line, void *priv), void *priv)
{
	long fd = SYSTEM_CALL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC), got;
	char chunk[1024], line[128];
	size_t length = 0;

	if (fd < 0)
		return false;

	while ((got = SYSTEM_CALL(read, fd, chunk, sizeof(chunk))) > 0) {
		for (long i = 0; i < got; i++) {
			if (chunk[i] == '\n') {
				line[length] = 0;
				fn(line, priv);
				length = 0;
			} else if (length < sizeof(line) - 1) {
				line[length++] = chunk[i];
			}
		}
	}
	SYSTEM_CALL(close, fd);
	return true;
}

uint64_t take_hex(const char **text)
{
	uint64_t number = 0;

	while (**text) {
		char digit = *(*text)++;

		if (digit >= '0' && digit <= '9')
			number = number * 16 + digit - '0';
		else if (digit >= 'a' && digit <= 'f')
			number = number * 16 + digit - 'a' + 10;
		else
			break;
	}
	return number;
}

const char *after_prefix(const char *text, const char *prefix)
{
	while (*prefix) {
		if (*text++ != *prefix++)
			return NULL;
	}
	return text;
}
