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

func main() {
	registry = &shard{}
	by_argument(registry)
	by_global()
	by_result(0, registry)
}
