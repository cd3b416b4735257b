#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs in the guest: the advice on huge pages that starts with a setting of root's.

# shellcheck source=tests/lib/huge.sh
. "$(dirname "$0")/../lib/huge.sh"

THP=/sys/kernel/mm/transparent_hugepage
# An emulated CPU is slow to give samples.
export MS=2500
options=(-e memsample -F 2000)
MAY_SET=1

echo never >$THP/enabled
follows "huge pages that are off" madvise "$WORKLOAD" block

echo always >$THP/enabled
echo never >$THP/hugepages-2048kB/enabled
follows "or off for that size alone" madvise "$WORKLOAD" block
matches "the general mode is not turned down" '\[always\]' "$(<$THP/enabled)"

echo never >$THP/shmem_enabled
follows "shared memory" shmem "$WORKLOAD" shared

mkdir -p /dev/shm
mount -t tmpfs none /dev/shm
ask "$WORKLOAD" tmpfs >/dev/null
mount -o "remount,$(best advice | grep -oE 'huge=\w+')" /dev/shm
follows "a tmpfs" tmpfs "$WORKLOAD" tmpfs

# The name is all that tells it, and huge_pages = on makes it use MAP_HUGETLB.
cp "$WORKLOAD" postgres
follows "the pool for PostgreSQL is large enough" postgres ./postgres shared
