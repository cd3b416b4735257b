// SPDX-License-Identifier: GPL-2.0
// usage: counters GOROUTINES GAP preempted|yielding
//
// Each goroutine has a counter, GAP words from the last one. They count until
// two threads have run at once for half a second, or ten seconds have passed.
package main

import (
	"os"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

var counters [256]int64
var start = time.Now()

func hasTime() bool {
	var usage syscall.Rusage

	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	passed := time.Since(start)
	return time.Duration(usage.Utime.Nano())-passed < time.Second/2 && passed < 10*time.Second
}

func count(counter *int64, yield bool, done *sync.WaitGroup) {
	for hasTime() {
		for i := 0; i < 40000; i++ {
			atomic.AddInt64(counter, 1)
		}
		if yield {
			runtime.Gosched()
		}
	}
	done.Done()
}

func main() {
	var done sync.WaitGroup

	goroutines, _ := strconv.Atoi(os.Args[1])
	gap, _ := strconv.Atoi(os.Args[2])
	yield := os.Args[3] == "yielding"
	// Go can't align a variable.
	first := int(-uintptr(unsafe.Pointer(&counters)) % 128 / 8)

	// One more, far from the rest, makes even two of them change threads.
	done.Add(goroutines + 1)
	go count(new(int64), yield, &done)
	for i := 0; i < goroutines; i++ {
		go count(&counters[first+i*gap], yield, &done)
	}
	done.Wait()
}
