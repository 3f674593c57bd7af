//! Schedules and their blocks.

use std::collections::HashSet;

use super::Compiler;
use crate::content::defs::{BlockDef, ScheduleDef, entries};
use crate::content::{Activity, ActivityKind, Block, Id, NpcId, Place, Schedule, Vocabulary};
use crate::problem::{At, Code, Problem, quoted};
use crate::time::DailySpan;

impl Compiler<'_, '_> {
    pub(super) fn schedule(&mut self, def: &ScheduleDef, at: At) -> Schedule {
        let at = at.key("blocks");
        let blocks =
            def.blocks.iter().enumerate().filter_map(|(index, block)| self.block(block, index, at.index(index)));
        Schedule::new(def.id.clone(), blocks.collect())
    }

    pub(super) fn block(&mut self, def: &BlockDef, listed: usize, at: At) -> Option<Block> {
        // Every part is looked at before any failure returns, so that one fault hides no other.
        let content = self.content;
        let span = match (def.start, def.end) {
            (Some(start), Some(end)) => self.span(start, end, at),
            (start, _) => start.map(DailySpan::whole_day_from),
        };
        let place = match def.location.strip_prefix('@') {
            Some(name) => Some(Place::named(name)),
            None if content.declares_locations
                && ["home", "work"].contains(&&*def.location)
                && content.locations.names.find(&def.location).is_none() =>
            {
                let unknown = Problem::unknown(
                    at.key("location"),
                    "location",
                    &def.location,
                    [format!("@{}", def.location).as_str()],
                );
                self.accept(Err(unknown.into()))
            }
            None => self.find_location(&def.location, at.key("location")).map(Place::At),
        };
        let when = self.condition(def.when.as_ref(), at);
        let chain = def.chain.as_ref().and_then(|chain| self.find(&content.chains.names, chain, at.key("chain")));
        let with = entries(&def.with)
            .filter_map(|(index, npc)| self.find(&content.npcs.names, npc, at.key("with").index(index)));
        let mut with: Vec<NpcId> = with.collect();
        let mut named = HashSet::new();
        with.retain(|npc| named.insert(*npc));
        let activity = self.find(&content.activities.names, Vocabulary::spelling(&def.activity), at.key("activity"))?;
        let interaction_tag = self.interaction_tag(def, &content.activities[activity], at);
        if def.with.is_some() && !matches!(content.activities[activity].kind, ActivityKind::Social | ActivityKind::Eat)
        {
            let message = format!("NPCs meet only on social and eat blocks, and this one is {}", quoted(&def.activity));
            self.problems.push(Problem::new(Code::Contract, at.key("with"), message, "remove `with`").on_key());
        }
        Some(Block {
            id: def.effective_id(),
            listed,
            span: span?,
            has_open_end: def.end.is_none(),
            priority: def.priority.unwrap_or(0),
            when,
            arrive_by: def.arrive_by.unwrap_or(false),
            place: place?,
            activity,
            interaction_tag,
            animation_tag: def.animation_tag.clone(),
            chain,
            with,
            yields_to_needs: def.yields_to_needs.unwrap_or_default(),
            position: def.position,
            radius: def.radius.unwrap_or(0.0),
            meta: def.meta.clone().unwrap_or_default(),
        })
    }

    fn interaction_tag(&mut self, def: &BlockDef, activity: &Activity, at: At) -> Option<Id> {
        let tag = def.interaction_tag.clone().or_else(|| activity.interaction_tag.clone());
        if tag.is_none() && activity.requires_reservation {
            let example = match activity.kind {
                ActivityKind::Work => "Workstation.Anvil",
                ActivityKind::Sleep => "Bed",
                _ => "Seat",
            };
            let message = format!(
                "block {} does not say which object to use for {}",
                quoted(&def.effective_id()),
                quoted(&def.activity)
            );
            let hint = format!("add an `interaction_tag` such as `{example}`, or make the activity `idle`");
            self.problems.push(Problem::new(Code::MissingInteractionTag, at, message, hint).missing("interaction_tag"));
        }
        tag
    }
}
