// SPDX-License-Identifier: GPL-2.0
// As huge-workload.c, in Go. The argument "go" follows the advice.
package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

var x uint64

func main() {
	table := make([]byte, 32<<20)
	// Before 1.21, the runtime asked for huge pages by itself.
	syscall.Madvise(table, syscall.MADV_NOHUGEPAGE)
	if len(os.Args) > 1 && os.Args[1] == "go" {
		syscall.Madvise(table, syscall.MADV_HUGEPAGE)
	}
	for i := 0; i < len(table); i += 4096 {
		table[i] = 1
	}
	for i := 0; i < 8000000; i++ {
		x = x*6364136223846793005 + uint64(table[x>>39]) + 1
	}

	var kib int
	smaps, _ := os.ReadFile("/proc/self/smaps_rollup")
	fmt.Sscan(strings.Split(string(smaps), "AnonHugePages:")[1], &kib)
	fmt.Println(kib / 1024)
}
