//! An edit's NPCs, their places and their heirs.

use std::collections::{BTreeSet, HashSet};

use super::{Editor, Kind, NewPlaces, Removal, defined};
use crate::content::defs::NpcDef;
use crate::content::{Id, MOST_NPCS, Npc, NpcId, Place, normalised};
use crate::problem::{At, Code, Problem, quoted};

/// Its rows and entry, beside the text of that.
const BYTES_AN_NPC: usize = 600;

/// The ids that a crowd's entry would give, without end.
fn numbered(id: &str) -> impl Iterator<Item = Id> {
    (1..).map(move |number: u32| format!("{id}-{number}").into())
}

impl Editor<'_> {
    /// Those who are left of the crowd with that id, from the one after the first `skipped` on.
    fn crowd(&self, id: &str, skipped: usize) -> Vec<Id> {
        let npcs = &self.draft.own.npcs;
        let members = numbered(id).skip(skipped).map_while(|name| Some((npcs.find(&name)?, name)));
        let is_one = |npc: NpcId| npcs[npc].traits().crowd.as_ref().is_some_and(|(crowd, _)| *crowd == id);
        members.filter(|(npc, _)| is_one(*npc)).map(|(_, name)| name).collect()
    }

    /// One NPC, or a crowd by its entry's id.
    pub(super) fn remove_npcs(&mut self, id: &Id, at: At) -> Vec<NpcId> {
        let crowd =
            Some(self.crowd(id, 0)).filter(|it| !it.is_empty() && self.draft.own.npcs.find_present(id).is_none());
        let names = crowd.unwrap_or_else(|| vec![id.clone()]);
        names.iter().filter_map(|name| self.remove_row(name, at)).collect()
    }

    /// Gives the ids of each entry's NPCs, which schedules and items may then name.
    pub(super) fn declare_npcs(&mut self, defs: &[NpcDef]) -> Vec<Vec<Id>> {
        let (mut entries, mut seen) = (Vec::new(), HashSet::new());
        for (index, def) in defs.iter().enumerate() {
            let (at, count) = (At::Text("/npcs").index(index), def.count.unwrap_or(1) as usize);
            // A save has an entry for each NPC of a crowd.
            let is_a_crowd = def.count.is_some() && !self.is_a_load();
            let mut names = match is_a_crowd {
                _ if def.id.is_empty() => Vec::new(),
                false => vec![def.id.clone()],
                true if self.take_room(0, count * (BYTES_AN_NPC + crate::content::json_text(def).len()), at) => {
                    numbered(&def.id).take(count).collect()
                }
                true => Vec::new(),
            };
            let npcs = &self.draft.own.npcs;
            let count_of = |is_meant: &dyn Fn(&Id) -> bool| names.iter().filter(|name| is_meant(name)).count();
            let (newcomers, new_ids) =
                (count_of(&|it| npcs.find_present(it).is_none()), count_of(&|it| npcs.find(it).is_none()));
            if npcs.next_key().0 as usize + new_ids > MOST_NPCS && new_ids > 0 {
                let message =
                    format!("with this entry there are more than {MOST_NPCS} NPCs, counting those that were removed");
                self.problems.push(Problem::new(Code::Contract, at, message, "use the id of a removed NPC again"));
                names.clear();
            } else if !self.take_room(newcomers, 0, at) {
                names.clear();
            }
            let clashes: Vec<&Id> = names.iter().filter(|name| !seen.insert((*name).clone())).collect();
            if let Some(name) = clashes.first().filter(|_| defs[..index].iter().all(|other| other.id != def.id)) {
                let message = format!("there are two NPCs called {}", quoted(name));
                self.problems.push(Problem::new(
                    Code::DuplicateId,
                    at.key("id"),
                    message,
                    "a `count` numbers its NPCs from 1; rename one",
                ));
            }
            // The entry that it replaces may have been a larger crowd, or one NPC.
            let mut left_over = self.crowd(&def.id, if is_a_crowd { count } else { 0 });
            let is_alone = |npc: NpcId| self.draft.own.npcs[npc].traits().crowd.is_none();
            left_over.extend(
                self.draft
                    .own
                    .npcs
                    .find_present(&def.id)
                    .filter(|it| is_a_crowd && is_alone(*it))
                    .map(|_| def.id.clone()),
            );
            for name in if self.is_a_load() { Vec::new() } else { left_over } {
                self.remove_row::<NpcId>(&name, at);
            }
            names.iter().for_each(|name| _ = self.draft.put::<NpcId>(name, Npc::with_speed(1.0), None));
            entries.push(names);
        }
        entries
    }

    pub(super) fn put_npcs(&mut self, defs: Vec<NpcDef>, entries: Vec<Vec<Id>>) {
        for (index, (def, names)) in defs.into_iter().zip(entries).enumerate() {
            // In a save, `count` says that the NPC is of a crowd, whose id is its own without the number.
            let crowd = def.id.rsplit_once('-').filter(|_| self.is_a_load() && def.count.is_some());
            let id = crowd.map_or(def.id.clone(), |(crowd, _)| crowd.into());
            let row = self.compiler().npc(NpcDef { id, ..def.clone() }, index);
            let put =
                |name: Id| self.draft.put(&name, row.clone(), defined(&NpcDef { id: name.clone(), ..def.clone() }));
            let ids: Vec<NpcId> = names.into_iter().map(put).collect();
            self.new_npcs.extend(ids.first());
        }
    }

    pub(super) fn set_places(&mut self, name: &Id, places: &NewPlaces) {
        let Some(id) = self.compiler().find_npc(name, "/npc_id") else { return };
        let (mut row, mut unknown) = (self.draft.own.npcs[id].clone(), Vec::new());
        for (key, location) in places {
            let place = Place::named(normalised(key).trim_start_matches('@'));
            match self.compiler().find_location(location, At::Text("/places").key(key)) {
                Some(location) => row.set_place(&place, Some(location)),
                None if location.is_empty() => row.set_place(&place, None),
                None => unknown.push(place),
            }
        }
        self.compiler().require_places(name, &row, &|place| row.places.get(place).is_some() || unknown.contains(place));
        let was_stranded = self.is_stranded(id, |_| true);
        self.draft.revise(id, row);
        self.new_npcs.extend((!was_stranded).then_some(id));
    }

    /// Whether a removal has cut those stops of its day off from each other. No later edit is blamed for that.
    fn is_stranded(&self, id: NpcId, is_meant: impl Fn(&Place) -> bool) -> bool {
        let (row, roads) = (&self.draft.own.npcs[id], self.roads());
        let stops = row.schedule.into_iter().flat_map(|schedule| self.draft.own.schedules[schedule].stops());
        let locations = stops.filter(|(_, place)| is_meant(place)).filter_map(|(_, place)| row.places.get(place));
        let regions: BTreeSet<_> = locations.filter(|it| !roads.is_gone(*it)).map(|it| roads.region(it)).collect();
        regions.len() > 1
    }

    /// Those who followed a schedule before it was replaced must have its places too.
    pub(super) fn require_places_of_followers(&mut self) {
        let own = &self.draft.own;
        let followers = |&schedule| {
            let all = own.references.followers(own.content, schedule).into_iter();
            all.filter(move |npc| own.npcs[*npc].schedule == Some(schedule))
        };
        let all: BTreeSet<NpcId> =
            self.new_schedules.iter().filter(|_| !self.is_a_load()).flat_map(followers).collect();
        let mut last = None;
        for id in all {
            let (row, name) = (self.draft.own.npcs[id].clone(), Id::from(self.draft.own.npcs.name(id)));
            let is_like_the_last =
                last.replace((row.schedule, row.places.clone())) == Some((row.schedule, row.places.clone()));
            if !is_like_the_last && !self.new_npcs.contains(&id) {
                let is_stranded = self.is_stranded(id, |place| !matches!(place, Place::At(_)));
                self.new_npcs.extend((!is_stranded).then_some(id));
                let before = self.problems.len();
                self.compiler().require_places(&name, &row, &|place| row.places.get(place).is_some());
                // Its entry is not in this edit.
                let of_the_npc = self.problems[before..].iter_mut().filter(|it| it.pointer.starts_with("/npcs"));
                of_the_npc
                    .for_each(|it| *it = Problem::new(it.code, "/schedules", it.message.clone(), it.hint.clone()));
            }
        }
    }

    pub(super) fn name_heirs(&mut self, removals: &[Removal], removed: Vec<Vec<NpcId>>) {
        for (index, (removal, npcs)) in removals.iter().zip(removed).enumerate() {
            let (Some(heir), at) = (&removal.heir, format!("/remove/{index}/heir_id")) else { continue };
            if removal.kind != Kind::Npc {
                let message = format!("{} is no NPC, so it has no heir", quoted(&removal.id));
                self.problems.push(Problem::new(Code::Contract, at, message, "leave `heir_id` out"));
            } else if let npcs = &self.draft.own.npcs
                && npcs.find(heir).is_some_and(|it| npcs.is_gone(it))
            {
                let message = format!("{} is removed, so it cannot be an heir", quoted(heir));
                self.problems.push(Problem::new(Code::UnknownReference, at, message, "name an NPC who stays"));
            } else if let Some(heir) = self.compiler().find_npc(heir, at) {
                self.heirs.extend(npcs.into_iter().map(|npc| (npc, heir)));
            }
        }
    }
}
