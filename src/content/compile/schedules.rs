//! Schedules and their blocks.

use std::collections::HashSet;

use smallvec::SmallVec;

use super::Compiler;
use crate::content::defs::{BlockDef, ScheduleDef, TimeOfDay, entries};
use crate::content::fingerprint::BlockPrint;
use crate::content::timing::Timing;
use crate::content::{Activities, Activity, ActivityKind, Bearer, Block, Id, NpcId, Place, Schedule};
use crate::problem::{At, Code, Problem, quoted};
use crate::time::whole_seconds;

impl Compiler<'_> {
    /// Each is compiled after the one that it extends.
    pub(super) fn schedules(&mut self, defs: &[ScheduleDef]) -> Vec<Schedule> {
        let names = &self.content.schedules.names;
        let parent = |index: usize| Some(names.find(defs[index].extend.as_ref()?)?.0 as usize);
        let mut compiled: Vec<Option<Schedule>> = defs.iter().map(|_| None).collect();
        for first in 0..defs.len() {
            let mut seen = HashSet::new();
            let line = std::iter::successors(Some(first), |index| parent(*index));
            let line: Vec<usize> = line.take_while(|index| compiled[*index].is_none() && seen.insert(*index)).collect();
            for index in line.into_iter().rev() {
                let (at, base) = (At::Text("/schedules").index(index), parent(index).map(|it| compiled[it].as_ref()));
                if matches!(base, Some(None)) {
                    self.problems.push(extends_itself(&defs[index].id, at));
                }
                compiled[index] = Some(self.schedule(&defs[index], base.flatten(), at));
            }
        }
        compiled.into_iter().flatten().collect()
    }

    pub(super) fn schedule(&mut self, def: &ScheduleDef, parent: Option<&Schedule>, at: At) -> Schedule {
        let extended = def.extend.as_ref().and_then(|name| self.find_schedule(name, at.key("extend")));
        let participants = def.r#for.as_ref().map(|it| self.participants(it, at.key("for")).into());
        let at = at.key("blocks");
        let sound = def
            .blocks
            .iter()
            .enumerate()
            .filter_map(|(index, block)| self.block(block, &def.id, index, at.index(index)));
        // A load runs an edit's schedule without the blocks that no longer fit the content.
        let blocks = sound.flatten().enumerate().map(|(listed, block)| Block { listed, ..block }).collect();
        let mut schedule = match parent {
            Some(parent) => Schedule::extending(parent, def.id.clone(), blocks),
            None => Schedule::new(def.id.clone(), blocks),
        };
        schedule.jitter = def.jitter_minutes.map_or(schedule.jitter, |minutes| whole_seconds(minutes * 60.0));
        schedule.has_own_jitter = def.jitter_minutes.is_some();
        schedule.parent = extended;
        schedule.participants = participants;
        schedule.allow.extend(def.allow.iter().flatten().cloned());
        schedule
    }

    pub(super) fn place(&mut self, name: &Id, at: At) -> Option<Place> {
        let content = self.content;
        match name.strip_prefix('@') {
            Some(name) => Some(Place::named(name)),
            None if ["home", "work"].contains(&name.as_str()) && self.scope.lacks_location(content, name) => {
                self.accept(Err(Problem::unknown(at, "location", name, [format!("@{name}").as_str()]).into()))
            }
            None => self.find_location(name, at).map(Place::At),
        }
    }

    /// Once for each of its timings.
    pub(super) fn block(
        &mut self,
        def: &BlockDef,
        schedule: &str,
        listed: usize,
        at: At,
    ) -> Option<SmallVec<[Block; 1]>> {
        // Every part is looked at before any failure returns, so that one fault hides no other.
        let content = self.content;
        let timings = def.start.as_ref().map(|start| self.timings(start, def.end.as_ref(), at)).unwrap_or_default();
        let choices = at.key("location_choices");
        let named = def.location.iter().map(|name| (name, at.key("location")));
        let named = named.chain(entries(&def.location_choices).map(|(index, name)| (name, choices.index(index))));
        let places: Vec<Option<Place>> = named.map(|(name, at)| self.place(name, at)).collect();
        let places = places.into_iter().collect::<Option<SmallVec<_>>>().filter(|places| !places.is_empty());
        let id = def.effective_id();
        let when = self.condition(def.when.as_ref(), Bearer::Block { schedule, block: &id }, at);
        let chain = def.chain.as_ref().and_then(|chain| self.find(&content.chains.names, chain, at.key("chain")));
        let with = entries(&def.with).filter_map(|(index, npc)| self.find_npc(npc, at.key("with").index(index)));
        let mut with: Vec<NpcId> = with.collect();
        let mut named = HashSet::new();
        with.retain(|npc| named.insert(*npc));
        let activity = self.find(&content.activities.names, Activities::spelling(&def.activity), at.key("activity"))?;
        let interaction_tag = self.interaction_tag(def, &content.activities[activity], at);
        let kind = content.activities[activity].kind;
        if def.with.is_some() && !matches!(kind, ActivityKind::Social | ActivityKind::Eat | ActivityKind::Travel) {
            let message =
                format!("NPCs meet only on social, eat and travel blocks, and this one is {}", quoted(&def.activity));
            self.problems.push(Problem::new(Code::Contract, at.key("with"), message, "remove `with`").on_key());
        }
        let essence = BlockDef { id: None, allow: None, meta: None, ..def.clone() };
        let clocks = [&def.start, &def.end].map(|time| time.as_ref().map(TimeOfDay::clock));
        let block = Block {
            id,
            listed,
            written_at: Some(listed as u32),
            shared_by: None,
            has_a_named_time: clocks.contains(&Some(None)),
            span: timings.first()?.span,
            has_open_end: def.end.is_none(),
            wraps: matches!(clocks, [Some(Some(start)), Some(Some(end))] if end < start),
            priority: def.priority.unwrap_or(0),
            when,
            arrive_by: def.arrive_by.unwrap_or(false),
            places: places?,
            choose: def.choose.unwrap_or_default(),
            is_once: def.once.unwrap_or(false),
            pointer: at.to_string().into(),
            allow: def.allow.clone().unwrap_or_default(),
            activity,
            interaction_tag,
            animation_tag: def.animation_tag.clone(),
            chain,
            with,
            kind,
            yields_to_needs: def.yields_to_needs.unwrap_or_default(),
            position: def.position,
            radius: def.radius.unwrap_or(0.0),
            meta: def.meta.clone().map(Into::into),
            print: BlockPrint::of(def, &essence, &content.activities[activity]),
        };
        if !block.has_a_named_time {
            return Some(SmallVec::from_buf([block]));
        }
        let timed = |it: &Timing| Block {
            span: it.span,
            when: it.limit(block.when.clone()),
            print: block.print.at(it.span),
            ..block.clone()
        };
        Some(timings.iter().map(timed).collect())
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

pub(super) fn extends_itself(id: &str, at: At) -> Problem {
    let message = format!("schedule {} extends itself, directly or through others", quoted(id));
    Problem::new(Code::Contract, at.key("extend"), message, "remove one `extend`")
}
