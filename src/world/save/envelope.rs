//! Saves, snapshots and packs as they are stored: a header with a format version and a checksum, then a body. That of a save
//! or snapshot is deflated bytes.
//!
//! The header is 8 bytes that name the kind, the version (4 bytes), the inflated length and the body's (8 each),
//! all little-endian, and the SHA-256 of those fields and the body.

use sha2::{Digest, Sha256};

use super::format::SAVE_FORMAT;

const FIELDS: usize = 28;
const HEADER: usize = FIELDS + 32;
const PACK_FORMAT: u32 = 1;
const LARGEST_INFLATED: u64 = 1 << 31;

#[derive(Clone, Copy)]
pub enum Envelope {
    Save,
    Snapshot,
    Pack,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unopened {
    #[error("is not one of townclock's")]
    Foreign,
    #[error("is cut short: it has {0} bytes, and should have {1}")]
    Truncated(usize, u64),
    #[error("is corrupt: its checksum does not match")]
    Corrupt,
    #[error("has format {format}, and this release reads up to {newest}; upgrade townclock")]
    Newer { format: u32, newest: u32 },
    #[error("holds more than {LARGEST_INFLATED} bytes")]
    TooLarge,
}

impl Envelope {
    fn mark(self) -> &'static [u8; 8] {
        match self {
            Self::Save => b"TCLKSAVE",
            Self::Snapshot => b"TCLKSNAP",
            Self::Pack => b"TCLKPACK",
        }
    }

    fn format(self) -> u32 {
        match self {
            Self::Save | Self::Snapshot => SAVE_FORMAT,
            Self::Pack => PACK_FORMAT,
        }
    }

    pub fn begins(self, bytes: &[u8]) -> bool {
        bytes.starts_with(self.mark())
    }

    pub fn seal(self, bytes: &[u8]) -> Result<Vec<u8>, Unopened> {
        self.around(bytes.len(), || miniz_oxide::deflate::compress_to_vec(bytes, 1))
    }

    /// For a body that inflates to that size. It makes nothing that it could not open.
    pub fn around(self, size: usize, body: impl FnOnce() -> Vec<u8>) -> Result<Vec<u8>, Unopened> {
        if size as u64 > LARGEST_INFLATED {
            return Err(Unopened::TooLarge);
        }
        let body = body();
        let lengths = [size, body.len()].map(|length| (length as u64).to_le_bytes());
        let fields = [&self.mark()[..], &self.format().to_le_bytes(), &lengths[0], &lengths[1]].concat();
        let checksum = Sha256::new().chain_update(&fields).chain_update(&body).finalize();
        Ok([&fields[..], &checksum, &body].concat())
    }

    /// All that can be told without taking memory.
    pub fn check(self, sealed: &[u8]) -> Result<Deflated<'_>, Unopened> {
        if !self.mark().starts_with(&sealed[..sealed.len().min(8)]) {
            return Err(Unopened::Foreign);
        }
        let (header, body) = sealed.split_at_checked(HEADER).ok_or(Unopened::Truncated(sealed.len(), HEADER as u64))?;
        let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |all, byte| all << 8 | u64::from(*byte));
        let (version, inflated, deflated) =
            (number(&header[8..12]) as u32, number(&header[12..20]), number(&header[20..FIELDS]));
        if version > self.format() {
            Err(Unopened::Newer { format: version, newest: self.format() })
        } else if (body.len() as u64) < deflated {
            Err(Unopened::Truncated(sealed.len(), deflated.saturating_add(HEADER as u64)))
        } else if Sha256::new().chain_update(&header[..FIELDS]).chain_update(body).finalize()[..] != header[FIELDS..] {
            Err(Unopened::Corrupt)
        } else if inflated > LARGEST_INFLATED {
            Err(Unopened::TooLarge)
        } else {
            Ok(Deflated { body, format: version, size: inflated as usize })
        }
    }
}

/// A body whose checksum matches.
pub struct Deflated<'a> {
    pub body: &'a [u8],
    pub format: u32,
    /// Once it is inflated.
    pub size: usize,
}

impl Deflated<'_> {
    pub fn inflate(&self) -> Result<Vec<u8>, Unopened> {
        let (mut bytes, body) = (vec![0; self.size], std::iter::once(self.body));
        let size = miniz_oxide::inflate::decompress_slice_iter_to_slice(&mut bytes, body, false, true);
        if size == Ok(self.size) { Ok(bytes) } else { Err(Unopened::Corrupt) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cut_and_every_flipped_bit_is_refused() {
        let sealed = Envelope::Save.seal(b"the whole of a small town").unwrap();
        assert_eq!(Envelope::Save.check(&sealed).unwrap().inflate().unwrap(), b"the whole of a small town");
        assert_eq!(Envelope::Snapshot.check(&sealed).err(), Some(Unopened::Foreign));
        for at in 0..sealed.len() {
            assert!(matches!(Envelope::Save.check(&sealed[..at]), Err(Unopened::Truncated(..))));
            for bit in 0..8 {
                let mut flipped = sealed.clone();
                flipped[at] ^= 1 << bit;
                assert!(Envelope::Save.check(&flipped).is_err());
            }
        }
    }
}
