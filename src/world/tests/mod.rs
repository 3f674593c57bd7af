//! Seeded property tests of the world's promises, and tests of its cost. Behaviour has its tests in `tests/scenarios/`.

pub mod audit;
mod chains;
mod common_sense;
#[cfg(feature = "service")]
mod contracts;
mod cost;
mod edits;
mod errors;
mod fake_game;
mod forecasts;
mod growth;
mod growth_cases;
mod needs;
mod play;
mod promised_values;
mod promises;
mod random_edits;
mod saves;
mod stints;
mod stories;
mod towns;

use crate::random::share;

/// A seeded source of choices.
pub struct Dice {
    seed: u64,
    throws: u64,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { seed, throws: 0 }
    }

    pub fn below(&mut self, limit: i64) -> i64 {
        self.throws += 1;
        (share(self.seed, "", [self.throws, 0, 0]) * limit as f64) as i64
    }

    /// Others, which leave these as they are.
    pub fn aside(&self) -> Self {
        Self::new(self.seed ^ (self.throws << 20) ^ 0x5555)
    }

    pub fn chance(&mut self, percent: i64) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as i64) as usize].clone()
    }
}

/// Runs a test for each seed, and names the seed that fails. `PROPTEST_CASES` asks for more, and `SEED` for one.
pub fn for_each_seed(cases: u64, test: impl Fn(u64) + std::panic::RefUnwindSafe) {
    let number = |name| std::env::var(name).ok().map(|it| it.parse::<u64>().unwrap());
    let seeds = number("SEED").map_or(0..number("PROPTEST_CASES").unwrap_or(cases), |seed| seed..seed + 1);
    let failed: Vec<u64> = seeds.filter(|seed| std::panic::catch_unwind(|| test(*seed)).is_err()).take(5).collect();
    assert!(failed.is_empty(), "with seeds {failed:?}");
}
