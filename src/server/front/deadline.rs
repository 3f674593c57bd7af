//! `grpc-timeout`. A call that is given up is dropped, and whatever of it has not begun never runs.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

use http::{HeaderMap, HeaderValue};
use tokio::time::Instant;
use tonic::{Code, Status};

use crate::server::errors::status;

const HEADER: &str = "grpc-timeout";
const LARGEST_NUMBER: u32 = 99_999_999;

#[derive(Clone, Copy)]
pub struct Deadline(Instant);

impl Deadline {
    /// A header that cannot be read sets none.
    pub fn of(headers: &HeaderMap) -> Option<Self> {
        let text = headers.get(HEADER)?.to_str().ok()?;
        let (number, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
        let unit = match unit {
            "H" => Duration::from_secs(3600),
            "M" => Duration::from_secs(60),
            "S" => Duration::from_secs(1),
            "m" => Duration::from_millis(1),
            "u" => Duration::from_micros(1),
            "n" => Duration::from_nanos(1),
            _ => return None,
        };
        Instant::now().checked_add(unit * number.parse().ok()?).map(Self)
    }

    /// Gives the next server what is left. One too far off to be written is left out.
    pub fn pass_on(self, headers: &mut HeaderMap) {
        let left = self.0.saturating_duration_since(Instant::now()).as_millis() + 1;
        if let Some(value) = HeaderValue::try_from(format!("{left}m")).ok().filter(|_| left <= LARGEST_NUMBER.into()) {
            headers.insert(HEADER, value);
        }
    }

    pub fn has_passed(self) -> bool {
        Instant::now() >= self.0
    }
}

pub fn expired() -> Status {
    let message = "the call's deadline has passed; if its turn had come, it is carried out all the same";
    status(Code::DeadlineExceeded, "DEADLINE_PASSED", message)
}

pub async fn within<T>(deadline: Option<Deadline>, call: impl Future<Output = Result<T, Status>>) -> Result<T, Status> {
    let (mut call, mut timer) = (pin!(call), pin!(deadline.map(|it| tokio::time::sleep_until(it.0))));
    // On a busy server the call's turn may come before the timer has been seen to.
    poll_fn(|context| {
        if deadline.is_some_and(Deadline::has_passed) {
            return Poll::Ready(Err(expired()));
        }
        match (call.as_mut().poll(context), timer.as_mut().as_pin_mut()) {
            (Poll::Pending, Some(timer)) => timer.poll(context).map(|()| Err(expired())),
            (outcome, _) => outcome,
        }
    })
    .await
}
