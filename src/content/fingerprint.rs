//! Fingerprints: short hashes of what an NPC depends on in a block, chain, item or location.
//!
//! A save holds no content, so they are how a load tells what has been edited since. They are stored, and must stay the
//! same from release to release. Notes (`meta` and `allow`) play no part, but in those of save format 1.

use serde::Serialize;
use serde_json::Value;

use super::defs::{ChainDef, OwnerDef, Point};
use super::{Activity, Block, ChainId, Content, Item, Location, StepTemplate};
use crate::time::DailySpan;

/// 64-bit FNV-1a.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fnv(pub u64);

impl Fnv {
    pub const START: Self = Self(0xcbf2_9ce4_8422_2325);

    pub fn bytes(self, bytes: &[u8]) -> Self {
        Self(bytes.iter().fold(self.0, |hash, byte| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3)))
    }

    /// No text has the byte that ends it, so two in a row cannot be taken for two others.
    pub fn text(self, text: &str) -> Self {
        self.bytes(text.as_bytes()).bytes(&[0xff])
    }

    pub fn number(self, number: u64) -> Self {
        self.bytes(&number.to_le_bytes())
    }

    fn point(self, point: Option<Point>) -> Self {
        let numbers = point.into_iter().flat_map(|it| [it.x, it.y, it.z]);
        // Adding zero makes -0 and 0 alike.
        numbers.fold(self, |hash, number| hash.number((number + 0.0).to_bits())).text("")
    }

    /// A definition, or each of a list, without its notes. Its JSON stays the same when the format gains keys.
    pub fn definition(self, definition: &impl Serialize) -> Self {
        let mut json = as_json(definition, |it| serde_json::to_value(it));
        let each = if let Value::Array(list) = &mut json { &mut list[..] } else { std::slice::from_mut(&mut json) };
        for keys in each.iter_mut().filter_map(Value::as_object_mut) {
            keys.retain(|key, _| key != "meta" && key != "allow");
        }
        self.text(&json.to_string())
    }

    pub fn short(self) -> u32 {
        (self.0 >> 32) as u32 ^ self.0 as u32
    }

    /// Format 1 hashed a mark, the length of the JSON, and then the JSON.
    fn before_json_of(length: usize) -> Self {
        let mut head = vec![1];
        prost::encoding::encode_varint(length as u64, &mut head);
        Self::START.bytes(&head)
    }
}

fn as_json<D: Serialize, T>(definition: &D, write: impl Fn(&D) -> serde_json::Result<T>) -> T {
    #[expect(clippy::expect_used, reason = "only a key that is not text can fail, and definitions have none")]
    write(definition).expect("a definition is JSON")
}

pub fn json_text(definition: &impl Serialize) -> String {
    as_json(definition, |it| serde_json::to_string(it))
}

fn in_format_1(definition: &impl Serialize) -> u32 {
    let json = json_text(definition);
    Fnv::before_json_of(json.len()).bytes(json.as_bytes()).short()
}

fn steps_in_format_1(steps: &[StepTemplate]) -> String {
    json_text(&steps.iter().map(|step| (&step.action_type, &*step.actions)).collect::<Vec<_>>())
}

/// Of an activity's steps. It is worked out once, however many activities and blocks use them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StepsPrint {
    hash: Fnv,
    length_in_format_1: usize,
}

impl StepsPrint {
    pub fn of(steps: &[StepTemplate]) -> Self {
        let hash = steps.iter().fold(Fnv::START, |hash, step| hash.text(&step.action_type).definition(&*step.actions));
        Self { hash, length_in_format_1: steps_in_format_1(steps).len() }
    }
}

/// The part of a block's fingerprints that needs its definition. Its activity's part is added when they are asked for.
#[derive(Clone, Copy, Debug)]
pub struct BlockPrint {
    own: Fnv,
    own_in_format_1: Fnv,
}

impl BlockPrint {
    /// `essence` is the definition without its id and notes.
    pub fn of(definition: &impl Serialize, essence: &impl Serialize, activity: &Activity) -> Self {
        // Format 1 hashed a list of the definition and the steps.
        let start = format!("[{},", json_text(definition));
        let length = start.len() + activity.steps_print.length_in_format_1 + "]".len();
        Self {
            own: Fnv::START.text(&json_text(essence)),
            own_in_format_1: Fnv::before_json_of(length).bytes(start.as_bytes()),
        }
    }
}

impl BlockPrint {
    /// For a block with a named time, whose definition does not tell when it is.
    pub fn at(self, span: DailySpan) -> Self {
        Self { own: self.own.number(span.start as u64).number(span.length as u64), ..self }
    }
}

pub fn of_a_chain_in_format_1(definition: &ChainDef) -> u32 {
    in_format_1(definition)
}

/// The fingerprints that a save of some format has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fingerprints {
    Current,
    Format1,
}

impl Fingerprints {
    pub fn block(self, content: &Content, block: &Block) -> u32 {
        let activity = &content.activities[block.activity];
        if self == Self::Format1 {
            return block
                .print
                .own_in_format_1
                .bytes(steps_in_format_1(&activity.steps).as_bytes())
                .bytes(b"]")
                .short();
        }
        let hash = block.print.own.number(activity.steps_print.hash.0).text(activity.kind.into());
        let hash = hash.text(activity.interaction_tag.as_deref().unwrap_or_default());
        let animations = activity.steps.iter().map(|step| step.animation_tag.as_deref().unwrap_or_default());
        animations.fold(hash.number(activity.requires_reservation.into()), Fnv::text).short()
    }

    pub fn chain(self, content: &Content, id: ChainId) -> u32 {
        let chain = &content.chains[id];
        match self {
            Self::Current => {
                let hash = Fnv::START.definition(&chain.actions).text(chain.otherwise.as_deref().unwrap_or_default());
                let hash = chain.when_json.iter().fold(hash, |hash, when| hash.text(when));
                chain.finally.iter().fold(hash, |hash, finally| hash.text("finally").text(finally)).short()
            }
            Self::Format1 => content.chain_prints_in_format_1[id.0 as usize],
        }
    }

    /// Of a declared location's entrance, zones, routes, waypoints and marks.
    pub fn interior(self, declared: Option<&Location>) -> u32 {
        let parts = declared
            .map(|it| (it.entrance(), it.interior()))
            .map(|(entrance, it)| (entrance, &it.zones, &it.routes, &it.waypoints, &it.mark_groups));
        match (self, parts) {
            (Self::Format1, _) => in_format_1(&parts),
            (_, None) => 0,
            (_, Some((entrance, None, None, None, None))) => Fnv::START.point(entrance).short(),
            (_, Some((entrance, zones, routes, waypoints, marks))) => {
                let hash = Fnv::START.point(entrance).text(&json_text(waypoints));
                hash.definition(zones).definition(routes).definition(marks).short()
            }
        }
    }

    /// Of what decides who may claim the item. In format 1 it covers the item's shape too.
    pub fn item_terms(self, item: &Item, location: &str, owner: Option<OwnerDef>) -> u32 {
        let it = &item.kind;
        if self == Self::Format1 {
            let shape = (it.slots, &it.seats, item.position(), &it.points_of_interest);
            return in_format_1(&(location, owner, &it.tags, it.portable, shape.0, shape.1, shape.2, shape.3));
        }
        let hash = Fnv::START.text(location).text(&owner.as_ref().map(json_text).unwrap_or_default());
        item.tags().iter().fold(hash.number(item.is_portable().into()), |hash, tag| hash.text(tag)).short()
    }
}

/// Of where an item and its first `slots` seats are, and how it is used.
pub fn item_shape(item: &Item, slots: u16) -> u32 {
    let mut hash = Fnv::START.point(item.position()).number(item.has_seats().into());
    if let Some(degrees) = item.kind.facing {
        hash = hash.number(degrees.to_bits());
    }
    for seat in (0..slots).map_while(|index| item.seat(index)) {
        hash = hash.text(&json_text(seat));
    }
    item.kind.points_of_interest.iter().flatten().fold(hash, |hash, point| hash.text(&json_text(point))).short()
}
