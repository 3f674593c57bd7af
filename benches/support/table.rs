//! Timing, and the rows of a table of figures with their goals.

use std::time::Instant;

pub const HEADING: &str = "| Measure | townclock | Beside | Result | Goal |\n| --- | --- | --- | --- | --- |";

pub enum Reach {
    AtLeast(f64),
    AtMost(f64),
    Any,
}

pub fn row(measure: &str, figure: &str, beside: &str, result: f64, reach: Reach) {
    let verdict = |is_met: bool| if is_met { "" } else { ", **missed**" };
    let goal = match reach {
        Reach::AtLeast(goal) => format!("≥ {goal}{}", verdict(result >= goal)),
        Reach::AtMost(goal) => format!("≤ {goal}{}", verdict(result <= goal)),
        Reach::Any => String::new(),
    };
    println!("| {measure} | {figure} | {beside} | {result:.*} | {goal} |", if result < 100.0 { 2 } else { 0 });
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let clock = Instant::now();
    (work(), clock.elapsed().as_secs_f64())
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
