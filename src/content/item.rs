//! Items, compiled. A town has millions, so each is a small row, and what alike ones have in common is their kind.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::defs::{ItemDef, ItemFilter, Output, Point, PointOfInterestDef, SeatDef, SeatsDef};
use super::{Id, LocationId, MaybePoint, NpcId};

/// The tags by which shoppers know their tables, where an action names none.
pub const DISPLAY_TABLE: &str = "Table.Display";
pub const TRADING_TABLE: &str = "Table.Trade";

#[derive(Clone, Debug)]
pub struct Item {
    pub location: LocationId,
    pub(super) owner: PackedOwner,
    position: MaybePoint,
    pub kind: Arc<ItemKind>,
}

/// All of an item but its id, place and first owner.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct ItemKind {
    pub name: Option<Id>,
    pub r#type: Option<Id>,
    pub tags: Option<Vec<Id>>,
    pub facing: Option<f64>,
    pub portable: Option<bool>,
    pub slots: Option<u16>,
    pub seats: Option<SeatsDef>,
    pub points_of_interest: Option<Vec<PointOfInterestDef>>,
    /// Of several NPCs who own it, all but the first.
    pub(super) co_owners: Option<Vec<NpcId>>,
}

impl ItemKind {
    /// Of what an action makes.
    pub fn made_by(output: &Output) -> Self {
        let Output { name, r#type, tags, .. } = output.clone();
        Self { name: Some(name), r#type, tags: Some(tags), portable: Some(true), ..Self::default() }
    }

    /// Whether it is the kind of thing that the filter asks for, whoever owns or uses it.
    pub fn passes(&self, filter: &ItemFilter) -> bool {
        let has_point = |action: &Id| self.points_of_interest.iter().flatten().any(|point| point.action == *action);
        filter.tag.as_ref().is_none_or(|wanted| self.tags.iter().flatten().any(|tag| matches_tag(tag, wanted)))
            && (filter.name.is_none() || filter.name == self.name)
            && (filter.r#type.is_none() || filter.r#type == self.r#type)
            && filter.point_of_interest.as_ref().is_none_or(has_point)
    }
}

impl From<ItemDef> for ItemKind {
    fn from(ItemDef { name, r#type, tags, facing, portable, slots, seats, points_of_interest, .. }: ItemDef) -> Self {
        Self { name, r#type, tags, facing, portable, slots, seats, points_of_interest, co_owners: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    Npc(NpcId),
    Home(LocationId),
    Work(LocationId),
}

/// An owner's index, times four, plus its kind. 0 is nobody.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(super) struct PackedOwner(u32);

/// Tags match by whole leading segments.
pub fn matches_tag(tag: &str, wanted: &str) -> bool {
    matches!(tag.as_bytes().get(wanted.len()), None | Some(b'.')) && tag.starts_with(wanted)
}

impl Item {
    /// The location of an item whose own is unknown, in content that has errors.
    pub const NOWHERE: LocationId = LocationId(u32::MAX);

    pub fn new(kind: Arc<ItemKind>, location: LocationId, position: Option<Point>, owner: Option<Owner>) -> Self {
        let owner = match owner {
            None => 0,
            Some(Owner::Npc(npc)) => npc.0 << 2 | 1,
            Some(Owner::Home(home)) => home.0 << 2 | 2,
            Some(Owner::Work(work)) => work.0 << 2 | 3,
        };
        Self { location, owner: PackedOwner(owner), position: position.into(), kind }
    }

    /// The same item, with these NPCs as its owners. Without any it is anybody's.
    pub fn with_owners(self, mut npcs: Vec<NpcId>) -> Self {
        npcs.sort_unstable();
        npcs.dedup();
        let co_owners = npcs.get(1..).filter(|rest| !rest.is_empty()).map(<[_]>::to_vec);
        let (position, mut kind) = (self.position(), self.kind);
        if kind.co_owners != co_owners {
            Arc::make_mut(&mut kind).co_owners = co_owners;
        }
        Self::new(kind, self.location, position, npcs.first().copied().map(Owner::Npc))
    }

    #[inline]
    pub fn owners(&self) -> impl Iterator<Item = Owner> + Clone {
        self.owner().into_iter().chain(self.kind.co_owners.iter().flatten().copied().map(Owner::Npc))
    }

    pub fn owning_npcs(&self) -> impl Iterator<Item = NpcId> {
        self.owners().filter_map(|owner| if let Owner::Npc(npc) = owner { Some(npc) } else { None })
    }

    /// Of several, the first.
    #[inline]
    pub fn owner(&self) -> Option<Owner> {
        match (self.owner.0 & 3, self.owner.0 >> 2) {
            (0, _) => None,
            (1, index) => Some(Owner::Npc(NpcId(index))),
            (2, index) => Some(Owner::Home(LocationId(index))),
            (_, index) => Some(Owner::Work(LocationId(index))),
        }
    }

    #[inline]
    pub fn position(&self) -> Option<Point> {
        self.position.get()
    }

    /// Its entry, but for its id, location and owner.
    pub fn without_names(&self) -> ItemDef {
        let ItemKind { name, r#type, tags, facing, portable, slots, seats, points_of_interest, .. } =
            (*self.kind).clone();
        ItemDef {
            name,
            r#type,
            tags,
            position: self.position(),
            facing,
            portable,
            slots,
            seats,
            points_of_interest,
            ..ItemDef::default()
        }
    }

    /// How many can use it at once: its seats, if it has any.
    pub fn slots(&self) -> u16 {
        match &self.kind.seats {
            Some(SeatsDef::Count(count)) => *count,
            Some(SeatsDef::Listed(seats)) => seats.len().try_into().unwrap_or(u16::MAX),
            None => self.kind.slots.unwrap_or(1),
        }
    }

    pub fn has_seats(&self) -> bool {
        self.kind.seats.is_some()
    }

    pub fn is_portable(&self) -> bool {
        self.kind.portable == Some(true)
    }

    pub fn tags(&self) -> &[Id] {
        self.kind.tags.as_deref().unwrap_or_default()
    }

    pub fn has_tag(&self, wanted: &str) -> bool {
        self.tags().iter().any(|tag| matches_tag(tag, wanted))
    }

    /// None where the seats are only counted.
    #[inline]
    pub fn seat(&self, index: u16) -> Option<&SeatDef> {
        match self.kind.seats.as_ref()? {
            SeatsDef::Listed(seats) => seats.get(usize::from(index)),
            SeatsDef::Count(_) => None,
        }
    }

    /// The way that one who uses the slot faces.
    pub fn facing(&self, index: u16) -> Option<f64> {
        self.seat(index).and_then(|seat| seat.facing).or(self.kind.facing)
    }

    pub fn point_of_interest(&self, action: &Id) -> Option<&PointOfInterestDef> {
        self.kind.points_of_interest.iter().flatten().find(|point| point.action == *action)
    }
}
