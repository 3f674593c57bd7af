//! The rows that show how a cost grows: each case at one size, and at ten times that.

#[path = "../../src/world/tests/growth_cases.rs"]
mod cases;

use cases::{CASES, CROWD, Case, Game, LOCAL_CASES, LocalCase};
use townclock::{BenchWorld, Town};

use crate::{median, row, timed, town};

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
    let texts = [36, 360].map(cases::festive_town);
    print_row("loading NPCs with a schedule each, and as many festivals for everyone", 36, |which| {
        timed(|| Town::from_json("growth.json", &texts[which]).unwrap()).1
    });
}

/// Calls that touch a few people, in plain towns of 1,000 and of 100,000.
pub fn print_local_rows() {
    const CALLS: usize = 240;
    let towns = [1000, 100_000].map(|npcs| Town::from_json("plain.json", town::text(npcs, town::Kind::Plain)).unwrap());
    for LocalCase { name, start, call } in LOCAL_CASES {
        let calls: Vec<_> = (0..=CALLS).map(call).collect();
        let play = |town: &Town| {
            let mut world = BenchWorld::new(town, start - 3600);
            world.run_until(start);
            let mut seconds =
                |calls: &[cases::Call]| timed(|| calls.iter().for_each(|it| world.advance(it.0, &it.1))).1;
            ([seconds(&calls[..1]), seconds(&calls[1..]) / CALLS as f64], world.bodies())
        };
        let rounds: Vec<_> = (0..ROUNDS).map(|_| towns.each_ref().map(play)).collect();
        assert_eq!(rounds[0][0].1, rounds[0][1].1, "the same people are near");
        for (which, measure) in [(1, name), (0, "the first such call of a world")] {
            let [small, large] = [0, 1].map(|size| median(rounds.iter().map(|it| it[size].0[which] * 1e6).collect()));
            row(
                &format!("{measure}: times"),
                &format!("100,000: {large:.0} µs"),
                &format!("1,000: {small:.0} µs"),
                large / small,
            );
        }
    }
}
