//! Work that may be spread over threads, which the core itself never starts.

use std::sync::OnceLock;

/// Calls the job once with each index below the count, in any order and on any thread.
#[derive(Clone, Copy)]
pub struct Workers(pub fn(usize, &(dyn Fn(usize) + Sync)));

impl Workers {
    pub const THIS_THREAD: Self = Self(|count, job| (0..count).for_each(job));

    /// The results are in the order of the inputs.
    pub(super) fn map<I: Sync, O: Send + Sync>(self, inputs: &[I], job: impl Fn(&I) -> O + Sync) -> Vec<O> {
        let results: Vec<OnceLock<O>> = inputs.iter().map(|_| OnceLock::new()).collect();
        self.0(inputs.len(), &|index| _ = results[index].set(job(&inputs[index])));
        results
            .into_iter()
            .zip(inputs)
            .map(|(result, input)| result.into_inner().unwrap_or_else(|| job(input)))
            .collect()
    }
}
