//! The flags for how much a server holds.

use crate::server::Limits;
use crate::wire::defaults::{COMMANDS_KEPT, MOST_NPCS, MOST_WORLDS};

#[derive(clap::Args)]
pub struct LimitFlags {
    /// The most worlds to hold
    #[arg(long, env = "TOWNCLOCK_MAX_WORLDS", value_name = "N", default_value_t = MOST_WORLDS)]
    max_worlds: usize,
    /// The most NPCs to hold, over all worlds
    #[arg(long, env = "TOWNCLOCK_MAX_NPCS", value_name = "N", default_value_t = MOST_NPCS)]
    max_npcs: usize,
    /// With so much resident memory, refuse whatever would take more. By default, 85% of the machine's or container's
    #[arg(long, env = "TOWNCLOCK_MAX_MEMORY_MIB", value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_memory_mib: Option<u32>,
    /// The most command streams to hold open
    #[arg(long, env = "TOWNCLOCK_MAX_STREAMS", value_name = "N", default_value = "10000")]
    max_streams: usize,
    /// The most connections to hold open. A new one then takes the place of the one that has been idle longest
    #[arg(long, env = "TOWNCLOCK_MAX_CONNECTIONS", value_name = "N", default_value = "20000", value_parser = clap::value_parser!(u32).range(1..))]
    pub max_connections: u32,
    /// How many commands each world keeps for readers that are behind
    #[arg(long, env = "TOWNCLOCK_KEEP_COMMANDS", value_name = "N", default_value_t = COMMANDS_KEPT)]
    keep_commands: u64,
}

impl LimitFlags {
    pub fn of_worlds(&self) -> Limits {
        Limits {
            worlds: self.max_worlds,
            npcs: self.max_npcs,
            streams: self.max_streams,
            commands_kept: self.keep_commands,
            memory: self.max_memory_mib.map(|mib| u64::from(mib) << 20),
        }
    }
}
