//! The table of `docs/performance.md`: `cargo bench --bench scale`. Words after `--` choose rows, out of `day`, `hard`,
//! `editions`, `city`, `jobs`, `million`, `growth`, `local`, `resident`, `resolve`, `durable`, `cores`,
//! `quiet` and `console`.

#![allow(clippy::print_stdout, clippy::unwrap_used, reason = "a benchmark reports, and stops if it is wrong")]

#[cfg(feature = "service")]
mod bare_server;
#[cfg(feature = "service")]
mod console;
mod growth;
mod heap;
#[cfg(feature = "service")]
#[allow(dead_code, reason = "only its game is needed")]
#[path = "../support/load.rs"]
mod load;
#[allow(dead_code, reason = "without the service, only its source is needed")]
#[path = "../../tests/service/differential/release.rs"]
mod release;
mod rivals;
#[cfg(feature = "service")]
mod service;
#[cfg(feature = "service")]
#[path = "../support/mod.rs"]
mod support;
#[path = "../support/table.rs"]
mod table;
mod town;
mod worlds;

use table::{median, row, timed};

#[global_allocator]
static HEAP: heap::Counted = heap::Counted;

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    #[cfg(feature = "service")]
    if let [word, replies] = &words[..]
        && word == bare_server::WORD
    {
        return bare_server::serve(replies);
    }
    if let [word, npcs, kind] = &words[..]
        && word == worlds::LOAD_WORD
    {
        return worlds::print_a_load(npcs, kind);
    }
    if let [word, npcs, edition] = &words[..]
        && word == worlds::HARD_TOWN_WORD
    {
        return worlds::print_the_hard_town(npcs, edition);
    }
    let is_wanted = |name: &str| words.is_empty() || words.iter().any(|word| word == name);
    println!("{}", table::HEADING);
    worlds::print_rows(&is_wanted);
    if is_wanted("growth") {
        growth::print_rows();
    }
    if is_wanted("local") {
        growth::print_local_rows();
    }
    #[cfg(feature = "service")]
    service::print_rows(&is_wanted);
    // It needs a browser, so it must be asked for.
    #[cfg(feature = "service")]
    if words.iter().any(|word| word == "console") {
        console::print_rows();
    }
}
