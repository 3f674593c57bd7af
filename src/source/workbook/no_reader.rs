//! In WebAssembly, calamine would bring imports of wasm-bindgen, and the module would not start without its glue.

use super::{Refusal, refusal};

pub fn read(_: &[u8]) -> Result<String, Refusal> {
    Err(refusal("workbooks are not read in WebAssembly", "make a pack of it with `townclock build`, and load that"))
}
