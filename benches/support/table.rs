//! Timing, and the rows of a table of figures.

use std::time::Instant;

pub const HEADING: &str = "| Measure | townclock | Beside | Result |\n| --- | --- | --- | --- |";

pub fn row(measure: &str, figure: &str, beside: &str, result: f64) {
    println!("| {measure} | {figure} | {beside} | {result:.*} |", if result < 100.0 { 2 } else { 0 });
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let clock = Instant::now();
    (work(), clock.elapsed().as_secs_f64())
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
