#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: tests/guest/deb-kernel.sh [PACKAGE]
#
# Boots the x86-64 kernel in a package of "make deb-kernel", the newest by default,
# and records with memsample. The package is only unpacked. Needs "make perf".
#
# A distribution's kernel may lack the 9p that scripts/vm needs. So this guest gets
# its programs in an initramfs, and sends its results back on a virtio port.

package=${1:+$(realpath -m "$1")}

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

perf=$BUILD/bin/perf workload=$scratch/counters

newest_package()
{
	find "$BUILD/deb-kernel/" -maxdepth 1 -name 'linux-image-*-perf-phys_*.deb' \
		-printf '%T@ %p\n' | sort -n | tail -n 1 | cut -d ' ' -f 2-
}

# The workload keeps its path, so that the report here finds its symbols.
make_initramfs()
{
	mkdir -p image/{bin,dev,proc,sys,results} &&
		gcc -O2 -g -pthread -o "$workload" "$ROOT/tests/workloads/memsample-counters.c" &&
		strip -o image/bin/perf "$perf" && cp /bin/busybox image/bin &&
		ldd "$perf" "$workload" | grep -oP '/\S+(?= \(0x)' | sort -u |
		xargs cp -L --parents -t image "$workload" || return
	install -m 755 /dev/stdin image/init <<-END
	#!/bin/busybox sh
	/bin/busybox --install -s /bin
	export PATH=/bin
	mount -t proc proc /proc
	mount -t sysfs sysfs /sys
	mount -t devtmpfs devtmpfs /dev
	cd /results
	uname -r >release
	cat /sys/bus/event_source/devices/memsample/caps/breakpoints >breakpoints
	perf mem record --phys-addr --page-size -- $workload >log 2>&1
	echo \$? >status
	tar -c . >\$(echo /dev/vport*)
	reboot -f
	END
	(cd image && find . | cpio --quiet -o -H newc) >initramfs
}

# For the choice of emulator and the kernel's options, see scripts/vm.
boot()
{
	timeout -k 5 1200 qemu-system-x86_64 -M q35 -accel tcg,thread=single -cpu max,la57=off \
		-smp 2 -m 1024 -nodefaults -display none -nic none -no-reboot -serial file:console \
		-device virtio-serial-pci -chardev file,id=results,path=results.tar \
		-device virtserialport,chardev=results -kernel "$1" -initrd initramfs \
		-append "console=ttyS0 panic=-1 no_timer_check memsample.block_ticks=1 \
			rcupdate.rcu_cpu_stall_timeout=120 nowatchdog" && tar -xmf results.tar
}

: "${package:=$(newest_package)}"
if [ ! -f "$package" ]; then
	fail "there is a package" "${package:-no package in $BUILD/deb-kernel}: run 'make deb-kernel'"
	exit
fi
release=$(dpkg-deb -f "$package" Package | sed 's/^linux-image-//')
dpkg-deb --fsys-tarfile "$package" | tar -x ./boot
matches "the package's config has memsample" '^CONFIG_PERF_MEMSAMPLE=y' "$(<"boot/config-$release")"

check "the guest's programs are packed" make_initramfs
check "its kernel boots" boot "boot/vmlinuz-$release"
lacks "with no fault" 'Kernel panic|WARNING: (CPU|.* at )|BUG:|Oops' "$(<console)"
equal "and is the package's" "$release" "$(<release)"
equal "its breakpoints fire" 1 "$(<breakpoints)"
equal "perf mem record succeeds" 0 "$(<status)"
sed 's/^/# /' log

only "the events are memsample's" '^memsample/' '^(cpu-clock|.*faults)' "$(perf evlist -f)"
samples=$(perf script -f -F ip,sym,phys_addr,data_page_size | grep -wE 'count|main')
matches "the accesses have a physical address and a page size" ' [0-9a-f]{4,} 4K$' "$samples"
equal "and the counters are reported as falsely shared" false "$(perf mem share -f --json |
	jq -r '.lines[] | select(any(.accesses[]; .variable // "" | test("^pair"))).verdict')"
echo "# $release: $(wc -l <<<"$samples") samples in the workload"
