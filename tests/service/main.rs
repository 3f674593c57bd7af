//! The built binary, with real files, databases and sockets.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod access;
mod baselines;
mod caches;
mod changed_content;
mod checking;
mod command_line;
mod common_sense;
mod console;
mod content_service;
mod contracts;
mod crashes;
mod damage;
mod databases;
mod designing;
mod differential;
mod diffs;
mod http;
mod lifecycle;
mod load;
mod manual;
mod near_misses;
mod operating;
mod own_towns;
mod packs;
mod postgres;
mod read_only;
mod repeatables;
mod resolving;
mod restarts;
mod sample_town;
mod saves;
mod scenarios;
mod seeds;
mod several_games;
mod sheet_kinds;
mod sheets;
mod silent_mistakes;
mod sql_seeds;
mod steering;
mod stories;
mod support;
mod vocabulary;
mod workbooks;
mod worlds;
