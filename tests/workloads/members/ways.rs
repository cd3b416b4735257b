// SPDX-License-Identifier: GPL-2.0
//! Like ways.cc.
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

#[repr(C)]
pub struct Stats {
    hits: AtomicU64,
    misses: AtomicU64,
    plain: u64,
}

#[repr(C)]
pub struct Shared {
    stats: [Stats; 2],
    pair: (u32, u32),
    lock: Mutex<u32>,
}

const ZERO: Stats = Stats { hits: AtomicU64::new(0), misses: AtomicU64::new(0), plain: 0 };

#[no_mangle]
pub static SHARED: Shared = Shared { stats: [ZERO; 2], pair: (0, 0), lock: Mutex::new(0) };

#[no_mangle]
pub fn by_field(shared: &mut Shared) {
    shared.stats[1].plain ^= 1; /* = Shared.stats[1].plain */
    shared.pair.1 ^= 1; /* = Shared.pair.1 */
}

#[no_mangle]
pub fn by_atomic(stats: &Stats) {
    stats.hits.fetch_add(1, Relaxed); /* -O2 = Stats.hits */
}

#[no_mangle]
pub fn by_slice(stats: &mut [Stats], i: usize) {
    stats[i].plain ^= 1; /* = Stats.plain */
}

#[no_mangle]
pub fn by_vec(stats: &Vec<Stats>, i: usize) {
    stats[i].misses.fetch_add(1, Relaxed); /* -O2 = Stats.misses */
}

#[no_mangle]
pub fn by_arc(stats: &Arc<Stats>) {
    stats.misses.fetch_add(1, Relaxed); /* -O2 = Stats.misses */
}

fn main() {}
