//! How large a request may be.

use super::refusal::{Code, Refusal};

const LARGEST_MESSAGE: usize = 4 << 20;

/// The limit on a request in one encoding.
#[derive(Clone, Copy)]
pub struct SizeLimit {
    encoding: &'static str,
    pub bytes: usize,
}

/// It holds for a request that came as JSON too.
pub const AS_PROTOBUF: SizeLimit = SizeLimit { encoding: "protobuf", bytes: LARGEST_MESSAGE };
pub const AS_JSON: SizeLimit = SizeLimit { encoding: "JSON", bytes: 4 * LARGEST_MESSAGE };

impl SizeLimit {
    pub fn refusal(self) -> Refusal {
        let message = format!("a request may have {} MiB as {}; split it", self.bytes >> 20, self.encoding);
        Refusal::new(Code::OutOfRange, "REQUEST_TOO_LARGE", message)
    }

    pub fn require(self, request: &[u8]) -> Result<(), Refusal> {
        if request.len() > self.bytes { Err(self.refusal()) } else { Ok(()) }
    }
}
