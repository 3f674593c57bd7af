//! The limit on a request's entries. They are counted before they are decoded, since two bytes make an empty one.

use prost::encoding::{DecodeContext, decode_key, skip_field};

use super::refusal::{Code, Refusal};
use crate::town::QueryError;

const MOST_ENTRIES: usize = 10_000;

/// Of the field with that number, as far as the message can be read.
fn count(field: u32, mut message: &[u8]) -> usize {
    let numbers = std::iter::from_fn(|| {
        let (number, kind) = decode_key(&mut message).ok()?;
        skip_field(kind, number, &mut message, DecodeContext::default()).ok().map(|()| number)
    });
    numbers.filter(|number| *number == field).count()
}

fn refuse_a_batch(entries: &str, count: usize) -> Refusal {
    let message = format!("a batch may have {MOST_ENTRIES} {entries}, not {count}; split it");
    Refusal::new(Code::InvalidArgument, "BATCH_TOO_LARGE", message)
}

fn refuse_inputs(count: usize) -> Refusal {
    let message = format!("a request may have {MOST_ENTRIES} inputs, not {count}");
    QueryError::field("/inputs", message, "split them over several calls").into()
}

pub fn require_few_entries(path: &str, message: &[u8]) -> Result<(), Refusal> {
    let (field, refuse): (u32, fn(usize) -> Refusal) = match path.trim_start_matches('/') {
        _ if message.len() <= 2 * MOST_ENTRIES => return Ok(()),
        "townclock.v1.ScheduleService/BatchResolveActivity" => (1, |count| refuse_a_batch("requests", count)),
        "townclock.v1.ScheduleService/Steer" => (1, |count| refuse_a_batch("frames", count)),
        "townclock.v1.WorldService/Advance" => (5, refuse_inputs),
        _ => return Ok(()),
    };
    let count = count(field, message);
    if count <= MOST_ENTRIES { Ok(()) } else { Err(refuse(count)) }
}
