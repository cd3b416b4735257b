#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The tool's package, and so "make install", used outside the checkout on the host's kernel.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

check "make deb builds a package" make -C "$ROOT" -o tree deb BUILD="$BUILD"
package=$(echo "$BUILD"/deb/perf-phys_*.deb)
equal "every file is under a name of our own" ours \
	"$(dpkg-deb -c "$package" | sed '/^d/d; s|.*/perf-phys.*|ours|' | sort -u)"
matches "it depends on its libraries" libslang2 "$(dpkg-deb -f "$package" Depends)"

dpkg-deb -x "$package" root
tool=$scratch/root/usr/bin/perf-phys
matches "the man page is installed" 'perf mem .*share' \
	"$(MANWIDTH=200 man -M root/usr/share/man perf-phys-mem perf-phys-mem-share 2>&1)"
matches "--help finds our page" symbol_paddr \
	"$(MANPATH=$scratch/root/usr/lib/perf-phys/man "$tool" report --help 2>&1)"
lacks "it does not look for its tips in the checkout" 'linux/tools/perf/Documentation' \
	"$(strings "$tool")"

if [ "$(id -u)" != 0 ]; then
	skip "it records and reports" "physical addresses need root"
	exit
fi
check "it records" "$tool" mem --phys-addr record -e faults -o perf.data -- ls -R "$ROOT/patches"
matches "and reports physical addresses" '% .*0x[0-9a-f]*[1-9a-f]' \
	"$("$tool" report --stdio --sort=symbol_paddr 2>&1)"
