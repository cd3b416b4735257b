// SPDX-License-Identifier: GPL-2.0
/* usage: mutate SEED <FILE >FILE: damages a small file. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "random.h"

int main(int argc, char **argv)
{
	static unsigned char bytes[1 << 22];
	size_t size;

	if (argc != 2)
		errx(2, "usage: mutate SEED <FILE >FILE");
	size = fread(bytes, 1, sizeof(bytes), stdin);
	if (!feof(stdin))
		errx(1, "the file is too large");

	random_seed(strtoull(argv[1], NULL, 0));
	size = mutate(bytes, size);
	return fwrite(bytes, 1, size, stdout) != size;
}
