//! The tables as a game, a designer or a notice sees them. Looking changes nothing.

pub mod company;
pub mod doing;
pub mod items;
pub mod npc;
pub mod placement;
pub mod stints;
pub mod why;
