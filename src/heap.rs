//! The binary's allocator: mimalloc, which frees what another thread allocated without a lock, with huge pages for large
//! blocks alone.
//!
//! A large world's tables are read at random, and run a third faster on huge pages. Under small blocks those would
//! double the resident memory, since one block that is in use keeps all 2 MiB of its page.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};

use mimalloc::MiMalloc;

pub struct Heap;

/// Only a hint, for the huge pages that lie wholly inside the block.
#[cfg(target_os = "linux")]
#[inline]
fn advise(block: *mut u8, size: usize, is_in_use: bool) -> *mut u8 {
    use rustix::mm::{Advice, madvise};
    const HUGE_PAGE: usize = 2 << 20;
    if size >= HUGE_PAGE && !block.is_null() {
        let skipped = block.align_offset(HUGE_PAGE);
        let advice = if is_in_use { Advice::LinuxHugepage } else { Advice::LinuxNoHugepage };
        // SAFETY: the range is inside the block, and neither advice changes what it holds.
        _ = unsafe { madvise(block.add(skipped).cast(), (size - skipped) / HUGE_PAGE * HUGE_PAGE, advice) };
    }
    block
}

#[cfg(not(target_os = "linux"))]
fn advise(block: *mut u8, _size: usize, _is_in_use: bool) -> *mut u8 {
    block
}

// SAFETY: every call is passed on as it is.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as the caller promises.
        advise(unsafe { MiMalloc.alloc(layout) }, layout.size(), true)
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as the caller promises.
        advise(unsafe { MiMalloc.alloc_zeroed(layout) }, layout.size(), true)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as the caller promises.
        unsafe { MiMalloc.dealloc(advise(block, layout.size(), false), layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as the caller promises.
        advise(unsafe { MiMalloc.realloc(advise(block, layout.size(), false), layout, size) }, size, true)
    }
}
