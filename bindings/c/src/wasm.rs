//! What JavaScript needs beside the C interface.

#[link(wasm_import_module = "townclock")]
unsafe extern "C" {
    fn townclock_random(start: *mut u8, length: usize);
}

/// Zeros in the module's memory, for `townclock_free_bytes`.
#[unsafe(no_mangle)]
extern "C" fn townclock_allocate(length: usize) -> *mut u8 {
    Box::into_raw(vec![0_u8; length].into_boxed_slice()).cast()
}

/// Seeds hash tables, on which no result depends.
#[unsafe(no_mangle)]
unsafe extern "Rust" fn __getrandom_v03_custom(start: *mut u8, length: usize) -> Result<(), getrandom::Error> {
    // SAFETY: getrandom gives room for that many bytes.
    unsafe { townclock_random(start, length) };
    Ok(())
}
