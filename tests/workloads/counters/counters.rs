// SPDX-License-Identifier: GPL-2.0
//! counters.c in Rust.

use std::os::unix::io::AsRawFd;
use std::sync::atomic::{compiler_fence, AtomicU64, Ordering};

type CpuSet = [u8; 128];

extern "C" {
    fn clock_gettime(clock: i32, time: *mut [i64; 2]) -> i32;
    fn mmap(addr: usize, size: usize, prot: i32, flags: i32, fd: i32, offset: i64) -> usize;
    fn sched_getaffinity(pid: i32, size: usize, cpus: *mut CpuSet) -> i32;
    fn sched_setaffinity(pid: i32, size: usize, cpus: *const CpuSet) -> i32;
}

const CLOCK_THREAD_CPUTIME_ID: i32 = 3;
const PROT_READ_WRITE: i32 = 3;
const MAP_SHARED: i32 = 1;

#[repr(align(256))]
struct Counters([u64; 32]);

fn has_time() -> bool {
    let mut now = [0; 2];
    unsafe { clock_gettime(CLOCK_THREAD_CPUTIME_ID, &mut now) };
    now[0] == 0 && now[1] < 120_000_000
}

fn keep_to_cpu(index: usize) {
    let (mut allowed, mut one): (CpuSet, CpuSet) = ([0; 128], [0; 128]);
    unsafe { sched_getaffinity(0, allowed.len(), &mut allowed) };
    let cpu = (0..1024).filter(|i| allowed[i / 8] >> (i % 8) & 1 == 1).nth(index).unwrap();
    one[cpu / 8] = 1 << (cpu % 8);
    assert_eq!(unsafe { sched_setaffinity(0, one.len(), &one) }, 0);
}

fn count(address: usize, atomic: bool, index: usize) {
    let counter = address as *mut u64;
    keep_to_cpu(index);
    while has_time() {
        let mut i = 0;
        while i < 50_000 {
            if atomic {
                unsafe { &*(counter as *const AtomicU64) }.fetch_add(1, Ordering::Relaxed);
            } else {
                unsafe { *counter += 1 };
                compiler_fence(Ordering::SeqCst);
            }
            i += 1;
        }
    }
}

fn main() {
    let args: Vec<String> = std::env::args().collect();
    let atomic = args[1] == "atomic";
    let gap = 8 * args[2].parse::<usize>().unwrap();

    if args.len() > 3 {
        let file = std::fs::OpenOptions::new().read(true).write(true).open(&args[3]).unwrap();
        let shared = unsafe { mmap(0, 256, PROT_READ_WRITE, MAP_SHARED, file.as_raw_fd(), 0) };
        let index: usize = args[4].parse().unwrap();
        return count(shared + gap * index, atomic, index);
    }

    let own = Box::leak(Box::new(Counters([0; 32]))).0.as_mut_ptr() as usize;
    let other = std::thread::spawn(move || count(own + gap, atomic, 1));
    count(own, atomic, 0);
    other.join().unwrap();
}
