//! Asks the processor to bring a value into its cache. This has no other effect.

const CACHE_LINE: usize = 64;
const MOST_LINES: usize = 4;

/// Of a large value, only the start.
#[inline]
pub fn fetch<T: ?Sized>(value: &T) {
    fetch_bytes(value, size_of_val(value).min(MOST_LINES * CACHE_LINE));
}

#[inline]
pub fn fetch_all<T>(value: &T) {
    fetch_bytes(value, size_of::<T>());
}

#[inline]
fn fetch_bytes<T: ?Sized>(value: &T, size: usize) {
    let start = std::ptr::from_ref(value).cast::<i8>();
    for line in 0..size.div_ceil(CACHE_LINE) {
        fetch_line(start.wrapping_add(line * CACHE_LINE));
    }
    if size > align_of_val(value) {
        fetch_line(start.wrapping_add(size - 1));
    }
}

#[inline]
fn fetch_line(_address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    // SAFETY: every x86-64 has SSE, and a prefetch is only a hint, which may have any address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address);
    }
}
