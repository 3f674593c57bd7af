//! Schedules, compiled once and shared by every NPC that follows them.

use std::cmp::Reverse;
use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;

use super::defs::{Meta, Point, YieldsToNeeds};
use super::fingerprint::BlockPrint;
use super::{ActivityId, ChainId, Condition, FactId, Id, LocationId, NpcId, ScheduleId};
use crate::time::{DAY, DailySpan, Time};
use std::collections::HashSet;

#[derive(Clone, Debug, Default)]
pub struct Schedule {
    pub id: Id,
    /// The one that it extends.
    pub parent: Option<ScheduleId>,
    /// As listed.
    pub blocks: Vec<Block>,
    /// Indexes of the priority-0 blocks, by time of day: the ones that can finish an open-ended block.
    pub by_start: Vec<usize>,
    /// Indexes of all blocks, tier after tier.
    by_strength: Vec<u32>,
    /// Where each tier ends in that list.
    tier_ends: Vec<u32>,
    /// For each place that the schedule uses, the first block there and the place's index in that.
    first_at_each_place: Vec<(usize, usize)>,
    pub has_arrive_by: bool,
    /// How far each NPC's day may be shifted either way.
    pub jitter: Time,
    /// Whether that is written here, and not inherited.
    pub(super) has_own_jitter: bool,
    /// The warnings that are meant, those of the schedules that it extends among them.
    pub allow: Vec<String>,
}

impl Schedule {
    pub fn new(id: Id, blocks: Vec<Block>) -> Self {
        let mut by_start: Vec<usize> = (0..blocks.len()).filter(|&index| blocks[index].priority == 0).collect();
        by_start.sort_by_key(|&index| blocks[index].time_of_day());
        let tier = |index: &u32| (Reverse(blocks[*index as usize].strength()), blocks[*index as usize].has_open_end);
        let mut by_strength: Vec<u32> = (0..blocks.len() as u32).collect();
        by_strength.sort_by_key(|index| (tier(index), blocks[*index as usize].time_of_day()));
        let tiers = by_strength.chunk_by(|one, other| tier(one) == tier(other));
        let tier_ends = tiers.scan(0, |end, tier| {
            *end += tier.len() as u32;
            Some(*end)
        });
        let tier_ends = tier_ends.collect();
        let mut seen = HashSet::new();
        let places = blocks
            .iter()
            .enumerate()
            .flat_map(|(index, block)| (0..block.places.len()).map(move |place| (index, place)));
        let first_at_each_place = places.filter(|&(index, place)| seen.insert(&blocks[index].places[place])).collect();
        let has_arrive_by = blocks.iter().any(|block| block.arrive_by);
        Self {
            id,
            blocks,
            by_start,
            by_strength,
            tier_ends,
            first_at_each_place,
            has_arrive_by,
            jitter: 0,
            has_own_jitter: false,
            parent: None,
            allow: Vec::new(),
        }
    }

    /// The strongest first. A tier has the indexes of blocks that differ only in when they start, by time of day.
    pub fn tiers(&self) -> impl Iterator<Item = &[u32]> {
        let starts = [0].into_iter().chain(self.tier_ends.iter().copied());
        starts.zip(&self.tier_ends).map(|(start, end)| &self.by_strength[start as usize..*end as usize])
    }

    /// Each place that the schedule uses, with one block there.
    pub fn stops(&self) -> impl Iterator<Item = (&Block, &Place)> {
        self.first_at_each_place.iter().map(|&(index, place)| (&self.blocks[index], &self.blocks[index].places[place]))
    }

    /// Its own blocks over those of `parent`: one with a known id takes that one's place, and the others follow.
    pub fn extending(parent: &Self, id: Id, own: Vec<Block>) -> Self {
        let mut blocks: Vec<Block> = parent.blocks.iter().map(|it| Block { written_at: None, ..it.clone() }).collect();
        let places: std::collections::HashMap<&Id, usize> = parent.blocks.iter().map(|it| &it.id).zip(0..).collect();
        for block in own {
            match places.get(&block.id) {
                Some(&listed) => blocks[listed] = Block { listed, ..block },
                None => blocks.push(Block { listed: blocks.len(), ..block }),
            }
        }
        Self { jitter: parent.jitter, allow: parent.allow.clone(), ..Self::new(id, blocks) }
    }

    /// As it is once the schedule that it extends has been replaced, or is gone.
    pub fn rebased(&self, parent: &Self) -> Self {
        let mut own: Vec<Block> = self.blocks.iter().filter(|block| block.written_at.is_some()).cloned().collect();
        own.sort_by_key(|block| block.written_at);
        let rebased = Self::extending(parent, self.id.clone(), own);
        let jitter = if self.has_own_jitter { self.jitter } else { rebased.jitter };
        Self { jitter, has_own_jitter: self.has_own_jitter, parent: self.parent, ..rebased }
    }

    /// By its blocks' conditions. One may come more than once.
    pub fn facts_read(&self) -> impl Iterator<Item = FactId> {
        self.blocks.iter().flat_map(|block| block.when.facts_read())
    }

    /// Those that it names itself, and not by an `@`.
    pub fn fixed_locations(&self) -> impl Iterator<Item = LocationId> {
        self.stops().filter_map(|(_, place)| if let Place::At(location) = place { Some(*location) } else { None })
    }
}

#[derive(Clone, Debug)]
pub struct Block {
    pub id: Id,
    /// Its index in its schedule.
    pub listed: usize,
    /// Its index among those that its schedule's entry has. None for an inherited block.
    pub(super) written_at: Option<u32>,
    /// Where it is written, which for an inherited block is another schedule.
    pub pointer: Arc<str>,
    /// 24 hours if the end is open.
    pub span: DailySpan,
    pub has_open_end: bool,
    /// Whether its end is written before its start.
    pub wraps: bool,
    pub priority: i32,
    pub when: Condition,
    pub arrive_by: bool,
    /// One, or the choices.
    pub places: SmallVec<[Place; 1]>,
    pub activity: ActivityId,
    pub interaction_tag: Option<Id>,
    pub animation_tag: Option<String>,
    pub chain: Option<ChainId>,
    pub with: Vec<NpcId>,
    pub yields_to_needs: YieldsToNeeds,
    pub position: Option<Point>,
    pub radius: f64,
    pub allow: Vec<String>,
    pub meta: Option<Arc<Meta>>,
    pub(super) print: BlockPrint,
}

impl Block {
    /// The part of the ranking that is the same on every day: priority, then shortness.
    pub fn strength(&self) -> (i32, Reverse<Time>) {
        (self.priority, Reverse(self.span.length))
    }

    /// The pointer of the key that names this place.
    pub fn pointer_to(&self, place: &Place) -> String {
        match self.places.iter().position(|it| it == place).filter(|_| self.places.len() > 1) {
            Some(index) => format!("{}/location_choices/{index}", self.pointer),
            None => format!("{}/location", self.pointer),
        }
    }

    pub fn time_of_day(&self) -> Time {
        self.span.start % DAY
    }
}

/// Where a block happens.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    At(LocationId),
    Home,
    Work,
    Named(Id),
}

impl Place {
    /// The place `@name`.
    pub fn named(name: &str) -> Self {
        let name = Id::from(name);
        match name.as_str() {
            "home" => Self::Home,
            "work" => Self::Work,
            _ => Self::Named(name),
        }
    }

    /// Without the `@`; empty for a fixed location.
    pub fn name(&self) -> &str {
        match self {
            Self::At(_) => "",
            Self::Home => "home",
            Self::Work => "work",
            Self::Named(name) => name,
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{}", self.name())
    }
}

/// Sorted by name.
pub(super) type NamedPlaces = Vec<(Id, LocationId)>;

/// What one NPC's `@` names mean.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Places {
    pub home: Option<LocationId>,
    pub work: Option<LocationId>,
    /// Shared by those who have the same ones.
    pub(super) named: Option<Arc<NamedPlaces>>,
}

impl Places {
    #[inline]
    pub fn get(&self, place: &Place) -> Option<LocationId> {
        match place {
            Place::At(location) => Some(*location),
            Place::Home => self.home,
            Place::Work => self.work,
            Place::Named(name) => {
                let named = self.named();
                named.binary_search_by(|(known, _)| known.cmp(name)).ok().map(|index| named[index].1)
            }
        }
    }

    /// Whoever lives or works at a location may always enter it.
    pub fn has_a_key_to(&self, location: LocationId) -> bool {
        [self.home, self.work].contains(&Some(location))
    }

    pub fn bind(&mut self, place: Place, location: LocationId) {
        match place {
            Place::At(_) => {}
            Place::Home => self.home = Some(location),
            Place::Work => self.work = Some(location),
            Place::Named(name) => {
                let named = Arc::make_mut(self.named.get_or_insert_with(|| Arc::new(Vec::with_capacity(1))));
                match named.binary_search_by(|(known, _)| known.cmp(&name)) {
                    Ok(index) => named[index].1 = location,
                    Err(index) => named.insert(index, (name, location)),
                }
            }
        }
    }

    pub fn unbind(&mut self, place: &Place) {
        match place {
            Place::At(_) => {}
            Place::Home => self.home = None,
            Place::Work => self.work = None,
            Place::Named(name) => self.named.iter_mut().for_each(|all| Arc::make_mut(all).retain(|(it, _)| it != name)),
        }
    }

    pub fn named(&self) -> &[(Id, LocationId)] {
        self.named.as_deref().map_or(&[], Vec::as_slice)
    }

    pub fn locations(&self) -> impl Iterator<Item = LocationId> {
        self.home.into_iter().chain(self.work).chain(self.named().iter().map(|(_, location)| *location))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let fixed = [self.home.map(|_| "home"), self.work.map(|_| "work")];
        fixed.into_iter().flatten().chain(self.named().iter().map(|(name, _)| name.as_str()))
    }
}
