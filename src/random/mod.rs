//! Randomness as a function of the world's seed, the NPC and the occasion. There is no generator to keep.

/// SplitMix64's finaliser.
fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

/// What an NPC's draws depend on.
#[derive(Clone, Copy, Default)]
pub struct Dice<'a> {
    pub seed: u64,
    pub npc: Option<&'a str>,
}

impl Dice<'_> {
    /// From 0 up to 1, and the same all day.
    pub fn share(self, purpose: u64, day: i64) -> f64 {
        // No action has such an index, so these draws are unlike those of actions.
        share(self.seed, self.npc.unwrap_or_default(), [day as u64, u64::MAX, purpose])
    }

    /// From 0 up to `count`.
    pub fn throw(self, purpose: u64, day: i64, count: usize) -> usize {
        (self.share(purpose, day) * count as f64) as usize
    }
}

/// From 0 up to 1. The NPC counts by name, so that adding another changes nobody's draws.
pub fn share(seed: u64, npc: &str, occasion: [u64; 3]) -> f64 {
    let bits = npc.bytes().map(u64::from).chain(occasion).fold(mix(seed), |hash, part| mix(hash ^ part));
    (bits >> 11) as f64 / (1_u64 << 53) as f64
}
