#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Under --heap a program runs as it does alone, and perf says truly what it could not see.

# shellcheck source=tests/lib/heap.sh
. "$(dirname "$0")/../lib/heap.sh"

C=$BUILD/tests/heap-workload MUSL=$BUILD/tests/heap-workload-musl H=$BUILD/tests/heap-hazards

# steps_aside NAME MESSAGE COMMAND...: the command succeeds, and that is all that --heap says.
steps_aside()
{
	record_heap -- "${@:3}"
	equal "$1" "0 --heap did not see the allocations of $2." "$? $(grep -e --heap log)"
}

# compile FILE SOURCE [OPTION...]
compile()
{
	gcc -w -o "$1" "${@:3}" -x c - <<<"$2"
}

# Any C library
# shellcheck disable=SC2016 # the path may be good only in the program
record_heap -- sh -c 'cat "$LD_PRELOAD"'
only "the library needs no other, and no version of any symbol" ' malloc$' 'NEEDED|VERNEED|RELR' \
	"$(readelf -W --dynamic --dyn-syms truth)"
check "and it is the one that was built" cmp truth "$BUILD/perf/util/mem/record/heap/libperf-heap.so"
follows "musl" -- "$MUSL" threads
follows "musl, as a child that forks" -- sh -c "$MUSL children; :"

# What the library defines
cat >plugin.cc <<'END'
#include <cstdio>
#include <cstdlib>
void *operator new(size_t size) { puts("new"); return (char *)malloc(size + 16) + 16; }
void operator delete(void *block, size_t) noexcept { puts("delete"); free((char *)block - 16); }
extern "C" void run() { delete new long; }
END
g++ -w -shared -fPIC -o plugin.so plugin.cc
PLUGIN=$PWD/plugin.so record_heap -- "$C" plugin
equal "a plugin keeps its own operators" $'new\ndelete' "$(<truth)"

compile sized.so 'void *__libc_malloc(long); void __libc_free(void *);
	void *malloc(long size) { return __libc_malloc(size); }
	void free_sized(void *block) { ((void (*)(void *))dlsym((void *)-1, "__libc_free"))(block); }' \
	-shared -fPIC -include dlfcn.h
LD_PRELOAD=$PWD/sized.so follows "free_sized() ends a block" -- "$C" own_functions

compile sanitized 'const char *__asan_default_options(void) { return "exitcode=9"; } int main(void) {}' \
	-fsanitize=address -no-pie
steps_aside "AddressSanitizer, with options of its own and in the environment" \
	"sanitized: it has a sanitizer, whose findings tracing would change" \
	env ASAN_OPTIONS=detect_leaks=1 ./sanitized

# What the program does
follows "stacks that the program made" -- "$H" own_stack
follows "a child for which no fork handler ran" -- "$H" cloned
follows "a child of vfork() that allocates" -- "$H" vforked
follows "mlockall() pins none of perf's memory" -- "$H" locked
[ "$(id -u)" != 0 ] || without_privilege=(setpriv --bounding-set=-ipc_lock)
follows "and none counts against its limit" -- \
	prlimit --memlock=$((8 << 20)) "${without_privilege[@]}" "$H" locked
steps_aside "a limit on address space is left to the program" \
	"heap-workload: its limit on address space leaves too little room" \
	prlimit --as=$((150 << 20)) "$C" family

follows "a program that installs a seccomp filter" -- "$H" sandboxed
if printf '%s\n' 6.11 "$(uname -r)" | sort -VC; then
	follows "a program that starts under one" -- "$H" filtered "$C" children
else
	steps_aside "a program that starts under one" \
		"heap-workload: seccomp may forbid what tracing needs" "$H" filtered "$C" family
fi
if grep -q '^Seccomp:.0' /proc/self/status; then
	steps_aside "seccomp's strict mode" "heap-hazards: seccomp may forbid what tracing needs" \
		"$H" strict
	equal "and the blocks until then keep their names" "" "$(wrong_sites)"
else
	skip "seccomp's strict mode" "it can't be entered under a filter"
fi

# Programs that can't be traced
compile static 'int main(void) {}' -static
record_heap -- ./static
equal "a static command is recorded, with one message" \
	"0 --heap can't see the allocations of ./static, which is linked statically. Recording without them." \
	"$? $(grep -e --heap log)"
steps_aside "a static child" "static: it is linked statically" sh -c './static; :'
steps_aside "a child without the environment" \
	"true: it did not load the library: LD_PRELOAD was changed, or led nowhere" env -i /bin/true
compile own-malloc 'void *malloc(unsigned long size) { return 0; } int main(void) {}'
steps_aside "a program with its own malloc()" "own-malloc: malloc() is built into the program" ./own-malloc
compile prefixed 'void *je_malloc(long size) { return 0; } int main(void) {}'
steps_aside "one with jemalloc under a prefix" "prefixed: jemalloc is built into the program" ./prefixed
compile stripped 'int getpid(void);
	int main(void) { return !"<jemalloc>: Error in munmap()"[getpid() < 0]; }' -s
steps_aside "also if it is stripped" "stripped: jemalloc is built into the program" ./stripped

# Where the library is, for an ordinary user with a copy of perf and nothing beside it
if [ "$(id -u)" != 0 ] || [ "$(</proc/sys/kernel/perf_event_paranoid)" -gt 2 ]; then
	skip "other users" "needs root, and a perf_event_paranoid that lets them record"
	exit
fi
chmod 755 . && mkdir -m 777 open && cp "$(command -v perf)" "$C" open

# as_nobody HOME COMMAND...
as_nobody()
{
	(cd open && HOME=$1 XDG_RUNTIME_DIR='' setpriv --reuid=65534 --regid=65534 --clear-groups \
		./perf mem record --heap -e faults -N -- "${@:2}") >truth 2>log
}

install -d -o 65534 own
for home in /nonexistent "$PWD/open" "$PWD/own"; do
	as_nobody "$home" printenv LD_PRELOAD
	matches "HOME=${home#"$PWD"}: the library is nowhere that others could write, or make again" \
		'^/proc/self/fd/[0-9]+$' "$(<truth)"
done
as_nobody /nonexistent ./heap-workload children
equal "and it works from there" "" "$(wrong_sites -f -i open/perf.data)"
as_nobody /nonexistent sh -c "printf x >>\$LD_PRELOAD || echo sealed"
equal "where not even the program can change it" sealed "$(<truth)"

if setcap cap_perfmon=ep open/perf; then
	as_nobody /nonexistent ./heap-workload children
	equal "a perf with capabilities that the program lacks" "" "$(wrong_sites -f -i open/perf.data)"
else
	skip "a perf with capabilities that the program lacks" "setcap failed"
fi

steps_aside "a child that is another user" \
	"true: it could not open perf's buffer in /proc, as with another user, root folder or namespace" \
	setpriv --reuid=65534 --regid=65534 --clear-groups /bin/true

install -m 4755 -o 65534 "$C" setuid
record_heap -- ./setuid layout
matches "a setuid program gets a message" "can't see .*setuid.* is setuid" "$(<log)"
