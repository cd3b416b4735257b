#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The attr that arm64's perf asks of an SPE PMU. Runs in an arm64 guest.
#
# QEMU has no SPE, so the PMU exists only in a copy of sysfs. The kernel checks
# privilege first, and then refuses the event for its unknown type.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

SPE_TYPE=4242
# ts_enable, load_filter and store_filter; then pa_enable too
VIRTUAL=0x600000001 PHYSICAL=0x600000003

fake_spe_pmu()
{
	local pmus=sys/bus/event_source/devices term
	local spe=$pmus/arm_spe_0

	mkdir -p $spe/{format,caps}
	ln -s /sys/devices /sys/kernel sys
	ln -s /$pmus/* $pmus
	echo $SPE_TYPE >$spe/type
	cat /sys/devices/system/cpu/online >$spe/cpumask
	echo 1024 >$spe/caps/min_interval
	for term in ts_enable=config:0 pa_enable=config:1 load_filter=config:33 \
		store_filter=config:34 min_latency=config2:0-11; do
		echo "${term#*=}" >"$spe/format/${term%=*}"
	done
	export SYSFS_PATH=$PWD/sys
}

as_user()
{
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

# spe_attr COMMAND...: the config of the last SPE event that perf tried to open,
# "PHYS_ADDR" if it has that bit, and the kernel's answer. The output goes to "log".
spe_attr()
{
	"$@" -vv -o /dev/null true >log 2>&1
	awk -v type=$SPE_TYPE '
		$1 == "type" { spe = $2 == type; if (spe) config = 0 }
		spe && $1 == "config" { config = $2 }
		spe && $1 == "sample_type" { phys = /PHYS_ADDR/ ? " PHYS_ADDR" : "" }
		spe && /sys_perf_event_open failed/ { answer = $NF == -13 ? "refused" : "allowed" }
		END { print config phys, answer }' log
}

chmod 777 .
fake_spe_pmu

equal "perf record leaves pa_enable off" "0x1 allowed" "$(spe_attr perf record -e arm_spe//)"
equal "--phys-data turns it on" "0x3 PHYS_ADDR allowed" \
	"$(spe_attr perf record --phys-data -e arm_spe//)"
equal "the event's own pa_enable=0 wins" "0x1 PHYS_ADDR allowed" \
	"$(spe_attr perf record --phys-data -e arm_spe_0/pa_enable=0/)"
matches "and draws a warning" "turns pa_enable off" "$(<log)"

equal "perf mem record chooses SPE, and pa_enable with privilege" "$PHYSICAL PHYS_ADDR allowed" \
	"$(spe_attr perf mem record)"

echo 2 >/proc/sys/kernel/perf_event_paranoid
equal "without privilege it has none, and is allowed" "$VIRTUAL allowed" \
	"$(spe_attr as_user perf mem record)"
equal "so are loads alone" "0x200000001 allowed" "$(spe_attr as_user perf mem -t load record)"
equal "and stores alone" "0x400000001 allowed" "$(spe_attr as_user perf mem -t store record)"
equal "--phys-data still asks for it, and is refused" "$PHYSICAL PHYS_ADDR refused" \
	"$(spe_attr as_user perf mem record --phys-data)"

echo 1 >/proc/sys/kernel/perf_event_paranoid
equal "perf_event_paranoid at 1 is privilege enough" "$PHYSICAL PHYS_ADDR allowed" \
	"$(spe_attr as_user perf mem record)"
