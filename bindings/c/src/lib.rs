//! townclock's C interface. The comments on what is public here become those of `include/townclock.h`.

#![allow(unsafe_code, reason = "it is a C interface")]

#[cfg(target_family = "wasm")]
mod wasm;

use std::ffi::{CStr, CString, c_char};
use std::panic::catch_unwind;
use std::ptr::{null_mut, slice_from_raw_parts_mut};
use std::sync::{Mutex, PoisonError};

use townclock::{Host, Refusal, Town};

/// One town, and the worlds that are made of it.
pub struct TownclockHost(Mutex<Host>);

/// The release, such as "0.2.0". It is not to be freed.
#[unsafe(no_mangle)]
pub extern "C" fn townclock_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Opens a pack that `townclock build` wrote. Gives NULL if that is damaged, or of a later release.
///
/// `error`, unless it is NULL, gets a sentence that says why, for townclock_free_text; after a success it gets NULL.
///
/// # Safety
/// `pack` is NULL or has `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn townclock_open(pack: *const u8, length: usize, error: *mut *mut c_char) -> *mut TownclockHost {
    // SAFETY: as the caller promises.
    let (pack, error) = unsafe { (bytes(pack, length, "pack"), error.as_mut()) };
    let open = || {
        let town =
            Town::from_pack(pack.map_err(|refusal| refusal.to_string())?).map_err(|invalid| invalid.to_string())?;
        Ok(TownclockHost(Mutex::new(Host::new(town))))
    };
    let host = catch_unwind(open).unwrap_or_else(|_| Err("townclock failed while it read the pack".to_owned()));
    if let Some(error) = error {
        *error = host.as_ref().err().map_or(null_mut(), |why: &String| text_for_c(why.replace('\0', "")));
    }
    host.map_or(null_mut(), |host| Box::into_raw(Box::new(host)))
}

/// Makes one call in JSON. `method` is such as "townclock.v1.WorldService/Advance".
///
/// Gives the reply or the error as HTTP would, for townclock_free_text, and never NULL. `code`, unless it is NULL, gets
/// the gRPC code, which is 0 for a reply.
///
/// # Safety
/// `host` is NULL or open. `method` and `request` are NULL or end in a zero byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn townclock_call_json(
    host: *mut TownclockHost,
    method: *const c_char,
    request: *const c_char,
    code: *mut i32,
) -> *mut c_char {
    // SAFETY: as the caller promises.
    let reply = unsafe { call(host, method, code, |host, method| host.call_json(method, text(request, "request")?)) };
    text_for_c(reply.unwrap_or_else(|refusal| refusal.to_json()))
}

/// Makes one call in protobuf, as townclock_call_json does in JSON. An error is a `google.rpc.Status`.
///
/// Gives `*reply_length` bytes for townclock_free_bytes, which may be none. If `reply_length` is NULL, no call is made,
/// and it gives NULL.
///
/// # Safety
/// `host` is NULL or open. `method` is NULL or ends in a zero byte. `request` is NULL or has `request_length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn townclock_call(
    host: *mut TownclockHost,
    method: *const c_char,
    request: *const u8,
    request_length: usize,
    reply_length: *mut usize,
    code: *mut i32,
) -> *mut u8 {
    // SAFETY: as the caller promises.
    let (request, reply_length) = unsafe { (bytes(request, request_length, "request"), reply_length.as_mut()) };
    let request = if reply_length.is_some() { request } else { Err(null("reply_length")) };
    // SAFETY: as the caller promises.
    let reply = unsafe { call(host, method, code, |host, method| host.call(method, request?)) };
    let Some(reply_length) = reply_length else { return null_mut() };
    let reply = reply.unwrap_or_else(|refusal| refusal.to_protobuf()).into_boxed_slice();
    *reply_length = reply.len();
    Box::into_raw(reply).cast()
}

/// Frees a reply of townclock_call_json, or an error of townclock_open.
///
/// # Safety
/// `text` is NULL, or is as it was given and has not been freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn townclock_free_text(text: *mut c_char) {
    if !text.is_null() {
        // SAFETY: `text_for_c` made it.
        drop(unsafe { CString::from_raw(text) });
    }
}

/// Frees a reply of townclock_call.
///
/// # Safety
/// `bytes` is NULL, or was given with this length and has not been freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn townclock_free_bytes(bytes: *mut u8, length: usize) {
    if !bytes.is_null() {
        // SAFETY: it was a box of that length.
        drop(unsafe { Box::from_raw(slice_from_raw_parts_mut(bytes, length)) });
    }
}

/// Frees a host with its worlds.
///
/// # Safety
/// `host` is NULL or open, and no other call uses it from now on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn townclock_close(host: *mut TownclockHost) {
    if !host.is_null() {
        // SAFETY: `townclock_open` made it.
        drop(unsafe { Box::from_raw(host) });
    }
}

/// `Host` itself turns a panic into a refusal.
unsafe fn call<T>(
    host: *mut TownclockHost,
    method: *const c_char,
    code: *mut i32,
    work: impl FnOnce(&mut Host, &str) -> Result<T, Refusal>,
) -> Result<T, Refusal> {
    // SAFETY: as the caller promises.
    let (host, method, code) = unsafe { (host.as_ref(), text(method, "method"), code.as_mut()) };
    let reply = host.ok_or_else(|| null("host")).and_then(|TownclockHost(host)| {
        let method = str::from_utf8(method?).map_err(|_| Refusal::bad_argument("`method` is not UTF-8"))?;
        work(&mut host.lock().unwrap_or_else(PoisonError::into_inner), method)
    });
    if let Some(code) = code {
        *code = reply.as_ref().err().map_or(0, Refusal::code);
    }
    reply
}

fn null(name: &str) -> Refusal {
    Refusal::bad_argument(&format!("`{name}` is NULL"))
}

unsafe fn text<'a>(text: *const c_char, name: &str) -> Result<&'a [u8], Refusal> {
    // SAFETY: as the caller promises.
    if text.is_null() { Err(null(name)) } else { Ok(unsafe { CStr::from_ptr(text) }.to_bytes()) }
}

/// An empty message may come as NULL, as from an empty vector.
unsafe fn bytes<'a>(start: *const u8, length: usize, name: &str) -> Result<&'a [u8], Refusal> {
    if length == 0 {
        Ok(&[])
    } else if start.is_null() {
        Err(null(name))
    } else if length > isize::MAX as usize {
        Err(Refusal::bad_argument(&format!("the length of `{name}` is negative")))
    } else {
        // SAFETY: as the caller promises.
        Ok(unsafe { std::slice::from_raw_parts(start, length) })
    }
}

/// JSON has no zero byte, since it escapes one.
fn text_for_c(text: String) -> *mut c_char {
    CString::new(text).unwrap_or_default().into_raw()
}
