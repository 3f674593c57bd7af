//! The rows that show how a cost grows: each case at one size, and at ten times that.

#[path = "../../src/world/tests/growth_cases.rs"]
mod cases;

use cases::{CASES, CROWD, Case, Game};
use townclock::{BenchWorld, Town};

use crate::{median, row, timed};

const ROUNDS: usize = 7;

/// Seconds for the measured calls, in a new world.
fn play(town: &Town, game: &Game) -> f64 {
    let mut world = BenchWorld::new(town, 0);
    game.setting_up.iter().for_each(|(time, inputs)| world.advance(*time, inputs));
    let begun_before = world.activities_begun();
    let ((), seconds) = timed(|| game.measured.iter().for_each(|(time, inputs)| world.advance(*time, inputs)));
    assert!(world.activities_begun() - begun_before >= game.activities as u64);
    seconds
}

/// The two sizes take turns.
fn print_row(measure: &str, size: usize, mut seconds_of: impl FnMut(usize) -> f64) {
    let rounds: Vec<[f64; 2]> = (0..ROUNDS).map(|_| [0, 1].map(&mut seconds_of)).collect();
    let [small, large] = [0, 1].map(|which| median(rounds.iter().map(|round| round[which] * 1e3).collect()));
    let [figure, beside] = [(10 * size, large), (size, small)].map(|(size, time)| format!("{size}: {time:.2} ms"));
    row(&format!("{measure}: times"), &figure, &beside, large / small);
}

pub fn print_rows() {
    for Case { name, size, make } in CASES {
        let games = [size, 10 * size].map(make);
        let texts = games.each_ref().map(|game| game.town.to_string());
        let towns = texts.each_ref().map(|text| Town::from_json("growth.json", text).unwrap());
        print_row(name, size, |which| play(&towns[which], &games[which]));
        if name == CROWD {
            print_row("the same, `check` with its dry runs", size, |which| {
                timed(|| BenchWorld::check(&texts[which])).1
            });
        }
    }
}
