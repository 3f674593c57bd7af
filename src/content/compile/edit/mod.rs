//! One world's edit: entries that are laid over its rows by id, and removals. The content's own compiler reads them.
//!
//! The rows change as the edit is compiled, so that its entries can name each other. `Editor::finish` puts them back.

mod draft;
mod map;
mod people;
mod schedules;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use self::draft::{Draft, Named};
pub use self::draft::{Own, Swap};
use super::{Compiler, duplicate, items};
use crate::content::defs::{Definitions, ItemDef};
use crate::content::document::{Head, Section};
use crate::content::{Edited, Id, Item, LocationId, NpcId, Places, Roads, Schedule, ScheduleId, json_text, normalised};
use crate::problem::{At, Code, Problem, quoted};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Npc,
    Location,
    Link,
    Item,
    Schedule,
}

/// Something that an edit takes out of one world.
#[derive(Clone, Debug, PartialEq)]
pub struct Removal {
    pub(crate) kind: Kind,
    /// For a link, `<from>/<to>`.
    pub(crate) id: Id,
    /// Who gets what a removed NPC owned.
    pub(crate) heir: Option<Id>,
}

impl Removal {
    /// The heir gets what the NPC owned. Without one, that becomes anybody's.
    pub fn npc(id: &str, heir: Option<&str>) -> Self {
        Self { kind: Kind::Npc, id: id.into(), heir: heir.map(Id::from) }
    }

    /// It takes its items and links with it.
    pub fn location(id: &str) -> Self {
        Self { kind: Kind::Location, id: id.into(), heir: None }
    }

    /// The link between two locations.
    pub fn link(from: &str, to: &str) -> Self {
        Self { kind: Kind::Link, id: format!("{from}/{to}").into(), heir: None }
    }

    /// An item.
    pub fn item(id: &str) -> Self {
        Self { kind: Kind::Item, id: id.into(), heir: None }
    }

    /// A schedule.
    pub fn schedule(id: &str) -> Self {
        Self { kind: Kind::Schedule, id: id.into(), heir: None }
    }
}

/// A location for each place that is named. An empty one takes the place away.
pub type NewPlaces = BTreeMap<String, Id>;

/// A game may write `@home` or `home`.
pub fn place_named(name: &str) -> String {
    normalised(name).trim_start_matches('@').to_owned()
}

/// What an edit asks for beside its entries.
#[derive(Default)]
pub struct Request<'a> {
    pub removals: &'a [Removal],
    pub places: &'a [(Id, NewPlaces)],
}

/// How much edits may still add. A few bytes of `count` or `extend` can stand for a great deal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Room {
    pub npcs: usize,
    pub bytes: u64,
}

impl Room {
    pub const UNLIMITED: Self = Self { npcs: usize::MAX, bytes: u64::MAX };
}

/// An edit that has been compiled, and that the world does not have.
pub struct Edit {
    pub swaps: Vec<Swap>,
    pub items: Vec<(Id, Item)>,
    /// Each removed NPC that has one.
    pub heirs: BTreeMap<NpcId, NpcId>,
    /// What is left after it.
    pub room: Room,
}

pub struct Editor<'a> {
    draft: Draft<'a>,
    items: Vec<(Id, Item)>,
    heirs: BTreeMap<NpcId, NpcId>,
    room: Room,
    /// Those whose days are new, and so must be checked. One stands for a crowd.
    new_npcs: BTreeSet<NpcId>,
    new_schedules: BTreeSet<ScheduleId>,
    problems: Vec<Problem>,
}

fn defined(entry: &impl serde::Serialize) -> Option<Edited> {
    Some(Edited::Defined(Arc::from(json_text(entry))))
}

impl<'a> Editor<'a> {
    pub fn new(own: Own<'a>, room: Room) -> Self {
        let (items, heirs, new_npcs, new_schedules, problems) = Default::default();
        let draft = Draft { own, swaps: Vec::new(), is_a_load: false };
        Self { draft, items, heirs, room, new_npcs, new_schedules, problems }
    }

    /// It makes the best of whatever the content has become.
    pub fn for_a_load(own: Own<'a>) -> Self {
        let mut editor = Self::new(own, Room::UNLIMITED);
        editor.draft.is_a_load = true;
        editor
    }

    pub fn is_a_load(&self) -> bool {
        self.draft.is_a_load
    }

    /// For a load, in which added rows keep their order.
    pub fn remember(&mut self, kind: Kind, name: &str) {
        match kind {
            Kind::Location => _ = self.draft.remember_location(name),
            Kind::Schedule => _ = self.draft.remember::<ScheduleId>(name, Some(Edited::Missing)),
            Kind::Npc => _ = self.draft.remember::<NpcId>(name, Some(Edited::Missing)),
            Kind::Link | Kind::Item => {}
        }
    }

    /// Gives the problems, which point into the entries. Items are compiled, and left for the world to lay down.
    pub fn compile(&mut self, defs: Definitions, request: &Request) -> Vec<Problem> {
        let had_links = self.roads().has_links();
        self.find_duplicates(&defs, request.removals);
        let removed_npcs = self.remove(request.removals);
        self.put_locations(defs.locations);
        self.put_links(&defs.links);
        let entries = self.declare_npcs(&defs.npcs);
        self.put_schedules(&defs.schedules);
        self.put_npcs(defs.npcs, entries);
        request.places.iter().for_each(|(npc, places)| self.set_places(npc, places));
        self.name_heirs(request.removals, removed_npcs);
        self.compile_items(defs.items);
        self.require_places_of_followers();
        // Until the first link, everyone could go everywhere.
        if !had_links && self.roads().has_links() {
            self.new_npcs.extend(self.draft.own.npcs.keys_from(NpcId(0)));
        }
        std::mem::take(&mut self.problems)
    }

    /// One item alone. Its problems point into the item itself.
    pub fn item(&mut self, def: ItemDef, problems: &mut Vec<Problem>) -> Item {
        let item = self.compiler().item(def, &mut items::Kinds::default(), At::ROOT);
        problems.extend(std::mem::take(&mut self.problems).into_iter().chain(items::unused_seats(&item, At::ROOT)));
        item
    }

    pub fn roads(&self) -> Roads<'_> {
        self.draft.own.roads()
    }

    pub fn location_name(&self, location: LocationId) -> &str {
        self.draft.own.map.locations.name(location)
    }

    /// The days that the edit makes: each schedule with the places and the id of one who follows it, or with none.
    pub fn new_days(&self) -> impl Iterator<Item = (&Schedule, Option<(&Places, &str)>)> {
        let Own { npcs, schedules, .. } = &self.draft.own;
        let followed = self.new_npcs.iter().filter_map(|id| Some((npcs[*id].schedule?, *id)));
        let in_use: BTreeSet<ScheduleId> = followed.clone().map(|(schedule, _)| schedule).collect();
        let unfollowed =
            self.new_schedules.iter().filter(move |id| !in_use.contains(id)).map(|id| (&schedules[*id], None));
        let days = move |(schedule, id): (ScheduleId, NpcId)| {
            npcs[id].all_places().map(move |places| (&schedules[schedule], Some((places, npcs.name(id)))))
        };
        followed.flat_map(days).chain(unfollowed)
    }

    /// Leaves the world as it was.
    pub fn finish(self) -> Edit {
        let Self { draft: Draft { mut own, mut swaps, .. }, items, heirs, room, .. } = self;
        swaps.iter_mut().rev().for_each(|swap| own.exchange(swap));
        Edit { swaps, items, heirs, room }
    }

    fn compiler(&mut self) -> Compiler<'_> {
        Compiler { content: self.draft.own.content, scope: &mut self.draft, problems: &mut self.problems }
    }

    /// Whether there is so much room, which is then taken.
    fn take_room(&mut self, npcs: usize, bytes: usize, at: At) -> bool {
        let (message, hint) = match (self.room.npcs.checked_sub(npcs), self.room.bytes.checked_sub(bytes as u64)) {
            (Some(npcs), Some(bytes)) => {
                self.room = Room { npcs, bytes };
                return true;
            }
            (None, _) => (
                format!("there is room for {} more NPCs, not {npcs}", self.room.npcs),
                "add fewer, or raise --max-npcs",
            ),
            (_, None) => {
                ("this takes more memory than there is room for".to_owned(), "add less, or raise --max-memory-mib")
            }
        };
        self.problems.push(Problem::new(Code::TooLarge, at, message, hint));
        false
    }

    /// Links are held against each other as they are compiled.
    fn find_duplicates(&mut self, defs: &Definitions, removals: &[Removal]) {
        let lists: [(_, _, Vec<&Id>); 4] = [
            (Section::Locations, Kind::Location, defs.locations.iter().map(|it| &it.id).collect()),
            (Section::Items, Kind::Item, defs.items.iter().map(|it| &it.id).collect()),
            (Section::Schedules, Kind::Schedule, defs.schedules.iter().map(|it| &it.id).collect()),
            (Section::Npcs, Kind::Npc, defs.npcs.iter().map(|it| &it.id).collect()),
        ];
        for (section, kind, ids) in lists {
            let removed: HashSet<&Id> = removals.iter().filter(|it| it.kind == kind).map(|it| &it.id).collect();
            let mut seen = HashSet::new();
            for (index, id) in ids.into_iter().enumerate() {
                if !seen.insert(id) {
                    self.problems.extend(duplicate(section, index, &Head { id: id.clone(), ..Head::default() }));
                } else if removed.contains(id) {
                    let (at, message) =
                        (section.pointer(index) + "/id", format!("{} is both given and removed", quoted(id)));
                    self.problems.push(Problem::new(
                        Code::DuplicateId,
                        at,
                        message,
                        "an entry replaces its namesake by itself",
                    ));
                }
            }
        }
    }

    /// Gives the NPCs of each removal.
    fn remove(&mut self, removals: &[Removal]) -> Vec<Vec<NpcId>> {
        let remove = |(index, Removal { kind, id, .. }): (usize, &Removal)| {
            let list = At::Text("/remove").index(index);
            match (kind, list.key("id")) {
                (Kind::Npc, at) => return self.remove_npcs(id, at),
                (Kind::Location, at) => self.remove_location(id, at),
                (Kind::Link, at) => self.remove_link(id, at),
                (Kind::Schedule, at) => self.remove_schedule(id, at),
                (Kind::Item, _) => {}
            }
            Vec::new()
        };
        removals.iter().enumerate().map(remove).collect()
    }

    /// None if it is unknown, or was removed before, which is no fault.
    fn remove_row<K: Named>(&mut self, name: &str, at: At) -> Option<K> {
        let rows = K::rows(&self.draft.own);
        match rows.find(name) {
            Some(key) if rows.edited(key) == Some(&Edited::Removed) => None,
            Some(_) => Some(self.draft.put(name, K::blank(), Some(Edited::Removed))),
            None => {
                self.problems.extend(rows.require(name, at).err().map(|problem| *problem));
                None
            }
        }
    }

    fn compile_items(&mut self, defs: Vec<ItemDef>) {
        let mut kinds = items::Kinds::default();
        for (index, def) in defs.into_iter().enumerate() {
            let id = def.id.clone();
            let item = self.compiler().item(def, &mut kinds, At::Text("/items").index(index));
            self.items.push((id, item));
        }
    }
}
