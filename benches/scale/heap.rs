//! The binary's allocator, with each thread's bytes counted.

#![allow(unsafe_code)]

#[path = "../../src/heap.rs"]
mod binary;

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;

use binary::Heap;

pub struct Counted;

thread_local! {
    /// Now, and at the peak.
    static BYTES: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

fn count(change: isize) {
    let (now, peak) = BYTES.get();
    BYTES.set((now + change, peak.max(now + change)));
}

pub fn in_use() -> f64 {
    BYTES.get().0 as f64
}

/// Since the last call.
pub fn take_peak() -> f64 {
    let (now, peak) = BYTES.get();
    BYTES.set((now, now));
    peak as f64
}

// SAFETY: every call is passed on as it is.
unsafe impl GlobalAlloc for Counted {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: as the caller promises.
        unsafe { Heap.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: as the caller promises.
        unsafe { Heap.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        // SAFETY: as the caller promises.
        unsafe { Heap.realloc(pointer, layout, size) }
    }
}
