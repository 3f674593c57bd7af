//! A hash of the game state that is the same on every machine.

use serde::Serialize;

use crate::world::World;

/// 64-bit FNV-1a.
struct Fnv(u64);

impl Extend<u8> for Fnv {
    fn extend<I: IntoIterator<Item = u8>>(&mut self, bytes: I) {
        self.0 = bytes.into_iter().fold(self.0, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    }
}

const START: u64 = 0xcbf2_9ce4_8422_2325;

/// Of a definition's JSON, which stays the same when the format gains keys.
pub fn fingerprint(definition: &impl Serialize) -> u32 {
    let hash = add(START, &serde_json::to_string(definition).ok());
    (hash >> 32) as u32 ^ hash as u32
}

fn add(hash: u64, value: &impl Serialize) -> u64 {
    // Encoding fails only for a list of unknown length, which the state does not have.
    postcard::to_extend(value, Fnv(hash)).map_or(0, |Fnv(hash)| hash)
}

impl World {
    /// Who is embodied, what is subscribed to and which commands were sent play no part.
    pub fn state_hash(&self) -> u64 {
        self.npc_ids().fold(add(START, &self.state), |hash, id| {
            let mut npc = self.caught_up(id);
            if npc.journey.is_some() {
                npc.to_mut().drop_stops_passed(self.now());
            }
            add(hash, &*npc)
        })
    }
}
