//! The table of `docs/performance.md`: `cargo bench --bench scale`. Words after `--` choose rows, out of `day`, `hard`,
//! `city`, `million`, `resolve`, `durable`, `cores` and `quiet`.

#![allow(clippy::print_stdout, clippy::unwrap_used, reason = "a benchmark reports, and stops if it is wrong")]

#[cfg(feature = "service")]
mod bare_server;
mod heap;
mod rivals;
#[cfg(feature = "service")]
mod service;
#[cfg(feature = "service")]
#[path = "../support/mod.rs"]
mod support;
mod town;
mod worlds;

use std::time::Instant;

#[global_allocator]
static HEAP: heap::Counted = heap::Counted;

enum Reach {
    AtLeast(f64),
    AtMost(f64),
    Any,
}

fn row(measure: &str, figure: &str, beside: &str, result: f64, reach: Reach) {
    let verdict = |is_met: bool| if is_met { "" } else { ", **missed**" };
    let goal = match reach {
        Reach::AtLeast(goal) => format!("≥ {goal}{}", verdict(result >= goal)),
        Reach::AtMost(goal) => format!("≤ {goal}{}", verdict(result <= goal)),
        Reach::Any => String::new(),
    };
    println!("| {measure} | {figure} | {beside} | {result:.*} | {goal} |", if result < 100.0 { 2 } else { 0 });
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let clock = Instant::now();
    (work(), clock.elapsed().as_secs_f64())
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    #[cfg(feature = "service")]
    if let [word, replies] = &words[..]
        && word == bare_server::WORD
    {
        return bare_server::serve(replies);
    }
    if let [word, npcs] = &words[..]
        && word == worlds::LOAD_WORD
    {
        return worlds::print_a_load(npcs);
    }
    let is_wanted = |name: &str| words.is_empty() || words.iter().any(|word| word == name);
    println!("| Measure | townclock | Beside | Result | Goal |\n| --- | --- | --- | --- | --- |");
    worlds::print_rows(&is_wanted);
    #[cfg(feature = "service")]
    service::print_rows(&is_wanted);
}
