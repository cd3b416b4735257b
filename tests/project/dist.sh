#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: tests/project/dist.sh [ARCH]
#
# The tarball, in a root that has nothing else but the program to record.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

arch=${1:-$(uname -m | sed s/aarch64/arm64/)}
mkdir -p "root/opt/any where" root/{proc,sys,dev,tmp}
chmod 1777 root/tmp
check "the tarball unpacks" tar -C "root/opt/any where" --strip-components=1 \
	-xf "$BUILD"/dist/perf-phys-*-"$arch".tar.gz
tool="/opt/any where/bin/perf-phys"
lacks "its perf needs no library" 'NEEDED|INTERP' "$(readelf -ld "root$tool")"
check "it has the man pages and the licences" test -s "root/opt/any where/LICENSE" -a \
	-s "root/opt/any where/licences/libslang2" -a \
	-s "root/opt/any where/share/man/man1/perf-phys-mem-share.1.gz"

if [ "$(id -u)" != 0 ]; then
	skip "it works in an empty root" "chroot needs root"
	exit
fi
cat >inside <<END
#!/bin/sh
exec unshare --mount sh -ec 'mount -t proc proc root/proc; mount --rbind /sys root/sys
	mount --rbind /dev root/dev; exec env -i TERM=xterm "\$0" root "\$@"' $(type -P chroot) "$tool" "\$@"
END
chmod +x inside

matches "--help shows a page" 'perf-mem-share - ' "$(./inside mem share --help 2>&1)"
matches "also one of upstream's" symbol_paddr "$(./inside report --help 2>&1)"
matches "it records" '^ticks .* ok ' "$(./inside test -F 'Memory sources' 2>&1)"

# Only the program gets its libraries.
gcc -O2 -g -pthread -o root/stats "$ROOT/scripts/demo/stats.c"
ldd root/stats | grep -o '/[^ ]*' | xargs cp --parents -L -t root
check "it records the heap" ./inside mem record --heap -o /perf.data -- /stats
matches "and names the block and its members" 'stats\.c:[0-9]+.*replies' \
	"$(./inside mem share -i /perf.data --stdio 2>&1 | paste -s)"

tmux=(tmux -S "$scratch/socket" -f /dev/null)
"${tmux[@]}" new-session -d -x 160 -y 40 './inside mem pages -i /perf.data'
for _ in {1..100}; do
	screen=$("${tmux[@]}" capture-pane -p)
	[[ $screen != *"ENTER: open"* ]] || break
	sleep 0.2
done
matches "the browser opens" 'ENTER: open' "$screen"
"${tmux[@]}" kill-server
