// SPDX-License-Identifier: GPL-2.0
/* usage: tour SEED >FILE. Writes the tour of the opcodes, for objdump to read. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "encodings.h"

int main(int argc, char **argv)
{
	u8 code[ENCODING_MAX];

	if (argc != 2)
		errx(2, "usage: tour SEED >FILE");
	srandom(atoi(argv[1]));
	for (unsigned int i = 0; i < nr_encodings; i++) {
		fwrite(code, 1, write_encoding(code, i), stdout);
		fwrite(code, 1, write_register_form(code, i), stdout);
	}
	return fclose(stdout) != 0;
}
