# SPDX-License-Identifier: GPL-2.0
# As huge-workload.c, in Python, whose small objects lie in mappings of its own.
table = [bytes(400) for _ in range(80000)]
for _ in range(24):
    sum(len(table[i * 7919 % 80000]) for i in range(80000))

with open("/proc/self/smaps_rollup") as smaps:
    print(sum(int(line.split()[1]) for line in smaps if "AnonHuge" in line) // 1024)
