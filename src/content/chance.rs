//! `chance`, compiled. Each thing that has one makes one draw a day, from 0 up to 1, and a chance holds if that is below it.

use serde::{Deserialize, Serialize};

use super::{FactId, FactTest, FactValue, Fnv};
use crate::random::Dice;

/// No fact has an id with this bit, so those who reason about facts can take a draw for one more.
const OF_A_DRAW: u32 = 1 << 31;
const FOR_EVERYONE: u32 = 1 << 30;

/// The draw with which no chance below 1 comes up.
pub const HIGHEST_DRAW: f64 = 1.0_f64.next_down();

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Chance {
    pub draw: FactId,
    pub odds: f64,
    /// The same as a test of the draw.
    pub test: FactTest,
}

/// The thing that a condition is written on, by names that stay the same when other things are edited.
#[derive(Clone, Copy)]
pub enum Bearer<'a> {
    Block {
        schedule: &'a str,
        block: &'a str,
    },
    Chain(&'a str),
    Move(usize),
    Location(&'a str),
    Link {
        from: &'a str,
        to: &'a str,
    },
    /// One period of a location's or link's hours.
    Period(&'a Bearer<'a>, usize),
}

impl Bearer<'_> {
    fn hash(self) -> Fnv {
        match self {
            Self::Block { schedule, block } => Fnv::START.text("block").text(schedule).text(block),
            Self::Chain(chain) => Fnv::START.text("chain").text(chain),
            Self::Move(index) => Fnv::START.text("move").number(index as u64),
            Self::Location(location) => Fnv::START.text("location").text(location),
            Self::Link { from, to } => Fnv::START.text("link").text(from.min(to)).text(from.max(to)),
            Self::Period(owner, index) => owner.hash().number(index as u64),
        }
    }
}

impl Chance {
    pub fn new(odds: f64, bearer: Bearer) -> Self {
        let is_for_everyone = matches!(bearer, Bearer::Location(_) | Bearer::Link { .. } | Bearer::Period(..));
        let draw = FactId(bearer.hash().short() >> 2 | OF_A_DRAW | if is_for_everyone { FOR_EVERYONE } else { 0 });
        let test = FactTest { max: Some(odds), none_of: vec![FactValue::Number(odds)], ..FactTest::default() };
        Self { draw, odds, test }
    }
}

impl FactId {
    pub fn is_a_draw(self) -> bool {
        self.0 & OF_A_DRAW != 0
    }

    pub fn is_a_draw_of_each_npc(self) -> bool {
        self.is_a_draw() && self.0 & FOR_EVERYONE == 0
    }

    /// For a draw.
    pub fn drawn_by(self, dice: Dice, day: i64) -> f64 {
        Dice { npc: dice.npc.filter(|_| self.is_a_draw_of_each_npc()), ..dice }.share(self.0.into(), day)
    }
}
