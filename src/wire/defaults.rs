//! A host's limits, which a server has too unless its flags say otherwise.

pub const MOST_WORLDS: usize = 10_000;
/// Over all worlds.
pub const MOST_NPCS: usize = 20_000_000;
/// By each world, for readers that are behind.
pub const COMMANDS_KEPT: u64 = 20_000;
