//! The C library, built and then loaded as a game would load it.

#![allow(unsafe_code, reason = "it calls a C interface")]

use std::ffi::{CStr, c_char, c_void};
use std::process::Command;
use std::ptr::null_mut;

type Open = unsafe extern "C" fn(*const u8, usize, *mut *mut c_char) -> *mut c_void;
type Call = unsafe extern "C" fn(*mut c_void, *const c_char, *const u8, usize, *mut usize, *mut i32) -> *mut u8;
type CallJson = unsafe extern "C" fn(*mut c_void, *const c_char, *const c_char, *mut i32) -> *mut c_char;

#[derive(Clone, Copy)]
pub struct Library {
    open: Open,
    call: Call,
    call_json: CallJson,
    free_bytes: unsafe extern "C" fn(*mut u8, usize),
    free_text: unsafe extern "C" fn(*mut c_char),
    close: unsafe extern "C" fn(*mut c_void),
}

pub struct Host(Library, *mut c_void);

impl Library {
    pub fn build() -> Self {
        assert!(
            Command::new(env!("CARGO"))
                .args(["build", "--profile", "library", "-p", "townclock-c"])
                .status()
                .unwrap()
                .success()
        );
        let target = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("library");
        let path = target.join(libloading::library_filename("townclock_c"));
        // SAFETY: the types are those of townclock.h, and the library is never unloaded.
        unsafe {
            let library = Box::leak(Box::new(libloading::Library::new(path).unwrap()));
            Self {
                open: *library.get("townclock_open").unwrap(),
                call: *library.get("townclock_call").unwrap(),
                call_json: *library.get("townclock_call_json").unwrap(),
                free_bytes: *library.get("townclock_free_bytes").unwrap(),
                free_text: *library.get("townclock_free_text").unwrap(),
                close: *library.get("townclock_close").unwrap(),
            }
        }
    }

    pub fn open(self, pack: &[u8]) -> Host {
        // SAFETY: the pack has that length.
        let host = unsafe { (self.open)(pack.as_ptr(), pack.len(), null_mut()) };
        assert!(!host.is_null());
        Host(self, host)
    }
}

impl Host {
    pub fn call<R: prost::Message + Default>(&self, method: &CStr, request: &impl prost::Message) -> R {
        let (request, mut length, mut code) = (request.encode_to_vec(), 0, 0);
        // SAFETY: as townclock.h says.
        unsafe {
            let bytes = (self.0.call)(self.1, method.as_ptr(), request.as_ptr(), request.len(), &mut length, &mut code);
            assert_eq!(code, 0);
            let reply = R::decode(std::slice::from_raw_parts(bytes, length)).unwrap();
            (self.0.free_bytes)(bytes, length);
            reply
        }
    }

    pub fn call_json(&self, method: &CStr, request: &CStr) -> String {
        let mut code = 0;
        // SAFETY: as townclock.h says.
        unsafe {
            let text = (self.0.call_json)(self.1, method.as_ptr(), request.as_ptr(), &mut code);
            let reply = CStr::from_ptr(text).to_str().unwrap().to_owned();
            (self.0.free_text)(text);
            assert_eq!(code, 0, "{reply}");
            reply
        }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // SAFETY: it is open, and nothing else has it.
        unsafe { (self.0.close)(self.1) }
    }
}
