//! Schedules, compiled once and shared by every NPC that follows them.

use std::cmp::Reverse;
use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;

use super::defs::{Choose, Meta, Point, YieldsToNeeds};
use super::fingerprint::BlockPrint;
use super::{
    ActivityId, ActivityKind, ChainId, Condition, Edition, FactId, Id, LocationId, NpcId, Participants, ScheduleId,
};
use crate::fetch::{fetch, fetch_all};
use crate::time::{DAY, DailySpan, Time};
use std::collections::HashSet;

#[derive(Clone, Debug, Default)]
pub struct Schedule {
    pub id: Id,
    /// The one that it extends.
    pub parent: Option<ScheduleId>,
    /// Whom it is `for`.
    pub participants: Option<Arc<Participants>>,
    /// As listed. One whose named times differ by season is here once for each of its timings.
    pub blocks: Vec<Block>,
    /// Indexes of all blocks, by priority and then by time of day.
    by_start: Vec<u32>,
    /// Indexes of all blocks, tier after tier.
    by_strength: Vec<u32>,
    /// Where each tier ends in that list.
    tier_ends: Vec<u32>,
    /// For each place that the schedule uses, the first block there and the place's index in that.
    first_at_each_place: Vec<(usize, usize)>,
    pub has_arrive_by: bool,
    pub has_a_chance: bool,
    pub has_an_away_block: bool,
    /// How far each NPC's day may be shifted either way.
    pub jitter: Time,
    /// Whether that is written here, and not inherited.
    pub(super) has_own_jitter: bool,
    /// The warnings that are meant, those of the schedules that it extends among them.
    pub allow: Vec<String>,
}

impl Schedule {
    pub fn new(id: Id, blocks: Vec<Block>) -> Self {
        let mut by_start: Vec<u32> = (0..blocks.len() as u32).collect();
        by_start.sort_by_key(|&index| (blocks[index as usize].priority, blocks[index as usize].time_of_day()));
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
            participants: None,
            has_an_away_block: blocks.iter().any(|block| block.kind == ActivityKind::Away),
            has_a_chance: blocks.iter().any(|block| block.when.chances().next().is_some()),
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

    /// The indexes of the blocks that have this priority, by time of day. They can finish an open-ended one of it.
    pub fn of_priority(&self, priority: i32) -> &[u32] {
        let count_below = |limit| self.by_start.partition_point(|index| self.blocks[*index as usize].priority < limit);
        &self.by_start[count_below(priority)..count_below(priority + 1)]
    }

    /// Asks for what ranking reads, of a short one.
    pub fn prefetch(&self) {
        fetch(&self.by_strength[..]);
        fetch(&self.tier_ends[..]);
        self.blocks.iter().take(8).for_each(fetch_all);
    }

    /// Each block as it is written, with its timings.
    pub fn written(&self) -> impl Iterator<Item = &[Block]> {
        self.blocks.chunk_by(|one, next| Arc::ptr_eq(&one.pointer, &next.pointer) && one.shared_by == next.shared_by)
    }

    /// Each place that the schedule uses, with one block there.
    pub fn stops(&self) -> impl Iterator<Item = (&Block, &Place)> {
        self.first_at_each_place.iter().map(|&(index, place)| (&self.blocks[index], &self.blocks[index].places[place]))
    }

    /// Its own blocks over those of `parent`: one with a known id takes that one's place, and the others follow.
    pub fn extending(parent: &Self, id: Id, own: Vec<Block>) -> Self {
        let inherit = |timings: &[Block]| timings.iter().map(|it| Block { written_at: None, ..it.clone() }).collect();
        let mut written: Vec<SmallVec<[Block; 1]>> = parent.written().map(inherit).collect();
        let places: std::collections::HashMap<&Id, usize> = parent.written().map(|it| &it[0].id).zip(0..).collect();
        for timings in own.chunk_by(|one, next| one.written_at == next.written_at) {
            match places.get(&timings[0].id) {
                Some(&place) => written[place] = timings.iter().cloned().collect(),
                None => written.push(timings.iter().cloned().collect()),
            }
        }
        let blocks =
            written.into_iter().flatten().enumerate().map(|(listed, block)| Block { listed, ..block }).collect();
        Self { jitter: parent.jitter, allow: parent.allow.clone(), ..Self::new(id, blocks) }
    }

    /// As it is once the schedule that it extends has been replaced, or is gone.
    pub fn rebased(&self, parent: &Self) -> Self {
        let mut own: Vec<Block> = self.blocks.iter().filter(|block| block.written_at.is_some()).cloned().collect();
        own.sort_by_key(|block| block.written_at);
        let rebased = Self::extending(parent, self.id.clone(), own);
        let jitter = if self.has_own_jitter { self.jitter } else { rebased.jitter };
        Self {
            jitter,
            has_own_jitter: self.has_own_jitter,
            parent: self.parent,
            participants: self.participants.clone(),
            ..rebased
        }
    }

    /// By its blocks' conditions. One may come more than once.
    pub fn facts_read(&self) -> impl Iterator<Item = FactId> {
        self.blocks.iter().flat_map(|block| block.when.facts_read())
    }

    /// Those whom its blocks name as company for a journey.
    pub fn fellow_travellers(&self) -> impl Iterator<Item = NpcId> {
        self.blocks.iter().flat_map(Block::fellow_travellers).copied()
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
    /// In a routine, the shared schedule that it comes from.
    pub shared_by: Option<Id>,
    pub has_a_named_time: bool,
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
    pub choose: Choose,
    pub is_once: bool,
    pub activity: ActivityId,
    /// That of its activity.
    pub kind: ActivityKind,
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

    pub fn is_at_the_nearest(&self) -> bool {
        self.choose == Choose::Nearest && self.places.len() > 1
    }

    /// Whether opening hours or roads have a say in which of its choices an NPC goes to.
    pub fn weighs_its_choices(&self, edition: Edition) -> bool {
        self.places.len() > 1 && (self.choose == Choose::Nearest || edition.draws_among_the_open)
    }

    /// The pointer of the key that names this place.
    pub fn pointer_to(&self, place: &Place) -> String {
        match self.places.iter().position(|it| it == place).filter(|_| self.places.len() > 1) {
            Some(index) => format!("{}/location_choices/{index}", self.pointer),
            None => format!("{}/location", self.pointer),
        }
    }

    /// On a travel block, `with` names company for the way instead.
    #[inline]
    pub fn guests(&self) -> &[NpcId] {
        if self.kind == ActivityKind::Travel { &[] } else { &self.with }
    }

    #[inline]
    pub fn fellow_travellers(&self) -> &[NpcId] {
        if self.kind == ActivityKind::Travel { &self.with } else { &[] }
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
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize, serde::Serialize)]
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
