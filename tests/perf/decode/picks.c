// SPDX-License-Identifier: GPL-2.0
/*
 * usage: picks
 *
 * Ticks at chosen places in small pieces of this machine's kind of code. Prints
 * a line for each case: "ok" or "wrong", and its name.
 */
#include <linux/kernel.h>
#include <stdio.h>

#include "arch.h"
#include "own-code.h"

#ifdef __x86_64__
#define LOAD		"mov (%rsi), %rax;"
#define STORE		"mov %rax, (%rdi);"
#define INEXACT		"bt %rax, (%rdi);"
#define PREFETCH	"prefetcht0 (%rdx);"
#define DIVIDE		"divq (%rsi);"
#define CLOCK		"rdtsc;"
#define SPIN		"pause;"
#define COMPUTE		"add $1, %rax;"
#define BRANCH(to)	"jne " to ";"
#define JUMP(to)	"jmp " to ";"
#define STOP		"int3;"
#else
#define LOAD		"ldr x0, [x1];"
#define STORE		"str x0, [x2];"
#define INEXACT		".inst 0xf8200420;"	/* ldraa x0, [x1] */
#define PREFETCH	"prfm pldl1keep, [x3];"
#define DIVIDE		"udiv x0, x0, x1;"
#define CLOCK		"mrs x0, cntvct_el0;"
#define SPIN		"yield;"
#define COMPUTE		"add x0, x0, 1;"
#define BRANCH(to)	"b.ne " to ";"
#define JUMP(to)	"b " to ";"
#define STOP		"brk 0;"
#endif

#define TICK		"8:"
#define PICK		"9:"
#define FENCE		".rept 64;" STOP ".endr;"

struct test {
	const char *name;
	u64 tick, pick;
	u64 want;
	u64 misses;	/* so many picks come first, and are never reached */
};

#define TEST(name, want, misses, pick, code)						\
	asm(".pushsection .rodata; 7: .asciz \"" name "\"; .balign 16;" FENCE code FENCE	\
	    ".section cases, \"aw\"; .quad 7b, 8b, " pick ", " want ", " misses "; .popsection")
#define PICKS(name, want, misses, code)	TEST(name, #want, #misses, "9b", code)
#define PICKS_NOTHING(name, want, code)	TEST(name, #want, "0", "0", code)

PICKS("the access before the tick", 3, 0, STORE PICK LOAD TICK STORE);
PICKS("the access before a branch", 3, 0, PICK LOAD BRANCH("1f") TICK STORE "1:");
PICKS("or else the one at the tick", 3, 0, LOAD COMPUTE TICK PICK STORE);
PICKS("or else the next", 3, 0, LOAD COMPUTE TICK COMPUTE PICK STORE LOAD);
PICKS("only a store, if asked", 2, 0, LOAD TICK LOAD PICK STORE);
PICKS("only a load, if asked", 1, 0, STORE TICK STORE PICK LOAD);
PICKS("a loop's end, at its head", 3, 0, LOAD TICK COMPUTE LOAD PICK STORE BRANCH("8b"));
PICKS("round a loop", 3, 0, "1:" PICK LOAD COMPUTE TICK COMPUTE BRANCH("1b") STORE);
PICKS("out of a loop that has no access", 3, 0, "1:" COMPUTE TICK COMPUTE BRANCH("1b") PICK STORE);
PICKS("through a jump", 3, 0, TICK JUMP("1f") LOAD "1:" PICK STORE);
PICKS("the same after one miss", 3, 1, TICK BRANCH("1f") PICK LOAD "1:" STORE);
PICKS("the other way after two", 3, 2, TICK BRANCH("1f") LOAD LOAD "1:" PICK STORE);
PICKS("a prefetch before the tick", 3, 0, LOAD PICK PREFETCH TICK LOAD);
PICKS("but none after it", 3, 0, COMPUTE TICK PREFETCH PICK LOAD);
PICKS("nor for stores", 2, 0, PREFETCH TICK PICK STORE);
PICKS("an access since a division", 3, 0, DIVIDE PICK LOAD TICK STORE);
PICKS("the load that a thread spins on", 3, 0, "1:" SPIN TICK PICK LOAD BRANCH("1b"));
PICKS_NOTHING("nothing after a division", 3, LOAD DIVIDE TICK STORE);
PICKS_NOTHING("nor soon after reading the clock", 3, CLOCK COMPUTE TICK LOAD);
PICKS_NOTHING("nor where a loop ends with one", 3, STORE TICK LOAD DIVIDE COMPUTE BRANCH("8b"));
PICKS_NOTHING("nothing after an inexact access", 3, INEXACT TICK LOAD);
PICKS_NOTHING("nothing in a loop of them", 3, LOAD "1:" COMPUTE TICK INEXACT BRANCH("1b") LOAD);
PICKS_NOTHING("nothing in an endless loop", 3, TICK COMPUTE JUMP("8b") LOAD);

int main(void)
{
	const struct test *end = (void *)__stop_cases;
	bool all_right = true;

	for (const struct test *test = (void *)__start_cases; test < end; test++) {
		struct memsample_picker picker = { .read = read_own_code };
		struct memsample_regs regs = { .reg[MEMSAMPLE_REG_IP] = test->tick };
		u64 first = 0, pick = 0, forgiven = 0;
		bool right;

		arch->pick(&picker, &regs, test->want, &first);
		for (u64 i = 0; i <= test->misses; i++) {
			if (!arch->pick(&picker, &regs, test->want, &pick))
				arch->pick_missed(&picker, pick);
		}
		/* A pick that runs after all is the first choice again. */
		arch->pick_ran(&picker, first);
		arch->pick(&picker, &regs, test->want, &forgiven);

		right = pick == test->pick && forgiven == first;
		printf("%s %s\n", right ? "ok" : "wrong", test->name);
		all_right &= right;
	}
	return !all_right;
}
