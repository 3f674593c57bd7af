//! From a save's bytes to a running world, with a report of what the content has changed.

use std::sync::Arc;

use super::Link;
use super::catalogue::Catalogue;
use super::matching::Matching;
use super::reader::Reader;
use crate::content::FactId;
use crate::content::{Content, Id, NpcId};
use crate::time::{DAY, TIME_LIMIT};
use crate::world::state::FactBook;
use crate::world::state::{Npc, State};
use crate::world::translate::Renumbering;
use crate::world::{ReadItem, World};
use std::collections::BTreeSet;

/// Why the bytes cannot be loaded, in words that follow "the save".
#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("does not hold a world")]
    Senseless,
    #[error("has {count} {things}, and a world may have {most}")]
    TooMany { things: &'static str, count: usize, most: usize },
}

pub struct Loaded {
    pub world: World,
    pub changes: Vec<Change>,
}

/// One thing that is not as it was when the save was made.
#[derive(Debug, PartialEq, Eq)]
pub struct Change {
    pub kind: &'static str,
    pub id: Id,
    pub fate: Fate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Removed,
    Edited,
    /// An NPC that the save never knew.
    Added,
    /// An NPC who could not go on, and is placed by its schedule.
    Placed,
}

impl Change {
    pub(super) fn new(kind: &'static str, id: &str, fate: Fate) -> Self {
        Self { kind, id: id.into(), fate }
    }
}

/// What no mending could make up for.
fn is_sound(saved: &Catalogue, state: &State) -> bool {
    let stock = &state.stock;
    (-TIME_LIMIT..=TIME_LIMIT).contains(&state.now)
        && (0..=DAY).contains(&state.settings.order_grace_seconds)
        && state.gauges.len() == saved.npcs.len() * saved.needs.len()
        && state.gauges.iter().all(|gauge| gauge.is_sound(state.now))
        && state.last_serial < u64::MAX / 2
        && (saved.item_count..u32::MAX / 2).contains(&stock.next_id)
        && stock.added.keys().all(|item| item.0 < stock.next_id)
}

impl World {
    /// Takes a save or a snapshot. After a save, nobody is embodied. It gives up if `has_room` says no.
    pub fn load(
        bytes: &[u8],
        content: Arc<Content>,
        content_key: &[u8],
        read_item: ReadItem,
        has_room: &dyn Fn() -> bool,
    ) -> Result<Loaded, Unreadable> {
        let mut reader = Reader::new(bytes, has_room);
        let saved = Catalogue::read(&mut reader)?;
        let (old, link): (State, Option<Link>) = reader.next()?;
        if !is_sound(&saved, &old) {
            return Err(Unreadable::Senseless);
        }
        let mut changes = Vec::new();
        let map = Matching::new(&saved, &old, &content, &mut changes);
        let mut world = Self::blank(content.clone(), old.settings, old.now, read_item);
        world.state.copy_common(&old, &map);

        let mut narrowed: BTreeSet<FactId> = with_lost_values(&old.facts, &map).collect();
        // None for a newcomer, else whether all that it depends on is as it was.
        let mut standing = vec![None; content.npcs.rows.len()];
        for was in (0..saved.npcs.len() as u32).map(NpcId) {
            let npc: Npc = reader.next()?;
            let Some(id) = map.npc(was) else { continue };
            narrowed.extend(with_lost_values(&npc.rare().facts, &map));
            map.has_missed.set(false);
            world.state.npcs[id.0 as usize] = map.npc_state(npc);
            world.state.copy_gauges(&old, was, id, &map);
            standing[id.0 as usize] = Some(!map.has_missed.get());
        }
        reader.require_the_end()?;
        world.mend_common(&map.rearranged);
        world.index_common();
        let ended = old.interrupts.keys().filter(|name| !world.state.interrupts.contains_key(*name));
        changes.extend(ended.map(|name| Change::new("interrupt", name, Fate::Removed)));
        changes.extend(narrowed.into_iter().map(|fact| Change::new("fact", &content.facts[fact].id, Fate::Edited)));

        let mut to_place = Vec::new();
        for (id, standing) in world.npc_ids().zip(standing) {
            if standing != Some(true) || !world.fits(id, &map.rearranged) {
                world.keep_only_what_lasts(id);
                let fate = if standing.is_some() { Fate::Placed } else { Fate::Added };
                changes.push(Change::new("npc", world.npc_name(id), fate));
                to_place.push(id);
            }
            world.index_npc(id);
        }
        world.mend_trackers();
        to_place.iter().for_each(|id| world.undo_purchase(*id));
        to_place.retain(|id| !world.npc(*id).is_absent());

        match link {
            Some(link) => world.relink(link, &map),
            None => world.npc_ids().for_each(|id| world.release_body(id)),
        }
        world.rebuild_timers();
        if saved.content_key == content_key && changes.is_empty() {
            world.settle();
        } else {
            world.go_on_under_new_content(to_place);
        }
        Ok(Loaded { world, changes })
    }

    fn relink(&mut self, link: Link, map: &Matching) {
        self.take_over(link.handover);
        (self.first_sequence, self.counters) = (link.first_sequence, link.counters);
        for (id, body) in link.bodies.into_iter().filter_map(|(npc, body)| Some((map.npc(npc)?, body))) {
            self.npc_mut(id).is_embodied = true;
            self.bodies.insert(id, body);
        }
    }
}

/// The facts whose saved value the content no longer allows.
fn with_lost_values(book: &FactBook, map: &Matching) -> impl Iterator<Item = FactId> {
    let kept = book.layers().filter_map(|(fact, layers)| Some((map.fact(fact)?, layers)));
    kept.filter(|(fact, layers)| layers.values().any(|it| map.content().facts[*fact].admit(it, "").is_err()))
        .map(|it| it.0)
}
