// SPDX-License-Identifier: GPL-2.0
// As ways.c, for Go.
package main

import "sync"

type counter struct {
	value, last int64
}

type shard struct {
	hits counter
	sync.RWMutex
	items []int64
}

var registry *shard

//go:noinline
func by_argument(s *shard) {
	s.hits.last++ /* = main.shard.hits.last */
}

//go:noinline
func by_global() {
	registry.hits.value++ /* = main.registry.hits.value */
}

//go:noinline
func pair(s *shard) (int, *counter) {
	return len(s.items), &s.hits
}

// The second result comes in the register that had the second argument.
//
//go:noinline
func by_result(other int, s *shard) {
	_, c := pair(s)
	c.last++ /* = main.counter.last */
}

//go:noinline
func by_slice(counts []int64, i int) {
	counts[i]++ /* = counts[] */
}

// No flow leads from this type to the method that takes one of its locks.
type stripes []sync.RWMutex

var lockers []sync.Locker

//go:noinline
func (s stripes) list() {
	for i := range s {
		lockers = append(lockers, s[i].RLocker())
	}
}

func main() {
	make(stripes, 2).list()
	lockers[0].Lock()
	registry = &shard{}
	by_argument(registry)
	by_global()
	by_result(0, registry)
	by_slice(make([]int64, 1), 0)
}
