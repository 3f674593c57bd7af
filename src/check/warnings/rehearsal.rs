//! Dry runs of the world, which know of travel, owners, jitter, chains and needs. They find `over_capacity` here, and
//! whatever else goes wrong in `mishaps`.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::crowds::Suspect;
use super::matches::may_use;
use super::mishaps::Mishaps;
use super::ranking::Survey;
use super::{Warnings, visits};
use crate::check::reasoning::cases::{Facts, describe, settable, stretches};
use crate::check::reasoning::days::DayClasses;
use crate::check::sites::named;
use crate::content::{Block, Content, Id, LocationId, NpcId, Situation};
use crate::problem::{Code, counted, quoted};
use crate::time::{DAY, MINUTE, Time};
use crate::world::{self, Advance, Checks, Input, LongWait, Settings, World};

/// A shorter wait is one NPC taking over from another.
const LONG_WAIT: Time = 10 * MINUTE;
const BETWEEN_LOOKS: Time = 5 * MINUTE;
/// Up to this size a town lives a week with the default facts, and past it a day.
const LARGEST_FOR_A_WEEK: usize = 5000;
const MOST_SUSPECT_DAYS: usize = 32;

/// Of a larger town, only so many NPCs are watched for mishaps.
const MOST_WATCHED: usize = 2000;

pub fn run(
    content: &Arc<Content>,
    mut suspects: Vec<Suspect>,
    surveys: &[Survey],
    day_classes: &mut DayClasses,
    warnings: &mut Warnings,
) {
    if content.items.rows.is_empty() && content.npcs.rows.len() > LARGEST_FOR_A_WEEK {
        return;
    }
    let mut rehearsal =
        Rehearsal { content, warnings, short_of: BTreeSet::new(), watched: watched(content), seen: HashSet::new() };
    let days = if content.npcs.rows.len() <= LARGEST_FOR_A_WEEK { 7 } else { 1 };
    // A world refuses only days that are past the end of time, where nothing can go wrong.
    _ = rehearsal.live(0, days, &Facts::new());
    suspects.retain(|it| !(it.facts.is_empty() && it.day < days));
    for _ in 0..MOST_SUSPECT_DAYS {
        suspects.retain(|it| !rehearsal.short_of.contains(&(it.location, Some(it.tag.clone()))));
        let Some((day, facts)) = suspects.first().map(|it| (it.day, it.facts.clone())) else { break };
        suspects.retain(|it| (it.day, &it.facts) != (day, &facts));
        _ = rehearsal.live(day, 1, &facts);
    }
    // What a chain finds is known only by running it, and its block may be one of a festival or a quest.
    let mut days_left = if days > 1 { MOST_SUSPECT_DAYS } else { 0 };
    for (survey, &(follower, _)) in surveys.iter().filter_map(|survey| Some((survey, survey.npcs.first()?))) {
        for block in survey.schedule.blocks.iter().filter(|block| block.chain.is_some()) {
            if days_left > 0 && rehearsal.seen.insert(block.pointer.clone()) {
                let Some((day, facts)) = first_case(survey, block, follower, content, day_classes) else { continue };
                _ = rehearsal.live(day, 1, &facts);
                days_left -= 1;
            }
        }
    }
}

/// A day and facts with which that NPC has the block.
fn first_case(
    survey: &Survey,
    block: &Block,
    npc: NpcId,
    content: &Content,
    classes: &mut DayClasses,
) -> Option<(i64, Facts)> {
    let days = classes.days_for(survey.schedule.blocks.iter().map(|it| &it.when));
    let has_it = |(day, facts): &(i64, &Facts)| {
        let situation = Situation { first_facts: content.npcs[npc].facts(), ..Situation::new(content, facts) };
        let mut all = stretches(survey.schedule, situation, day * DAY, (day + 1) * DAY);
        block.when.holds(*day, situation)
            && all.any(|it| it.occurrence.is_some_and(|it| it.block.listed == block.listed))
    };
    visits::cases(&days.list, &survey.facts).find(has_it).map(|(day, facts)| (day, settable(facts, content)))
}

/// One follower of each schedule first, and then NPCs from all over the town.
fn watched(content: &Content) -> BTreeSet<NpcId> {
    let firsts = content.schedules.iter().filter_map(|(id, _)| content.indexes().followers.get(id.0).first().copied());
    let spread = content.npcs.iter().map(|(id, _)| id).step_by(content.npcs.rows.len().div_ceil(MOST_WATCHED).max(1));
    let mut watched = BTreeSet::new();
    for npc in firsts.take(MOST_WATCHED / 2).chain(spread) {
        watched.extend((watched.len() < MOST_WATCHED).then_some(npc));
    }
    watched
}

struct Rehearsal<'a, 'w> {
    content: &'a Arc<Content>,
    warnings: &'a mut Warnings<'w>,
    /// Without a tag, what a chain lacked.
    short_of: BTreeSet<(LocationId, Option<Id>)>,
    watched: BTreeSet<NpcId>,
    /// The pointers of the blocks that somebody has taken up.
    seen: HashSet<Arc<str>>,
}

impl Rehearsal<'_, '_> {
    fn live(&mut self, first_day: i64, days: i64, facts: &Facts) -> Result<(), world::Error> {
        let (content, start) = (self.content, first_day * DAY);
        // A dry run has no input that needs a check.
        let checks = Checks { read_item: |_, _| Err(Vec::new()), read_edit: |_, _, _| Vec::new() };
        let mut world = World::new(content.clone(), Settings::default(), start, checks)?;
        if !facts.is_empty() {
            let inputs = facts
                .iter()
                .map(|(fact, value)| Input::set_fact(&content.facts.names[*fact], &value.as_request_text()));
            world.advance(Advance { inputs: inputs.collect(), ..Advance::to(start) })?;
        }
        world.watch(self.watched.clone());
        world.place_everyone();
        let mut mishaps = Mishaps::new(content, facts, self.watched.len() == content.npcs.rows.len());
        for time in (start..=start + days * DAY + LONG_WAIT).step_by(BETWEEN_LOOKS as usize) {
            world.live_until(time)?;
            world.waits_longer_than(LONG_WAIT).for_each(|wait| self.report(&wait, &world, facts));
            world.take_commands().into_iter().for_each(|command| mishaps.hear(command));
            mishaps.look(time);
            if mishaps.flickers {
                break;
            }
        }
        mishaps.report(&mut self.seen, self.warnings);
        Ok(())
    }

    fn report(&mut self, wait: &LongWait, world: &World, facts: &Facts) {
        let LongWait { npc, schedule, block, location, since, chain } = *wait;
        let (content, tag) = (self.content, block.interaction_tag.as_ref().filter(|_| chain.is_none()));
        if !self.warnings.wants(Code::OverCapacity, schedule, block) || !self.short_of.insert((location, tag.cloned()))
        {
            return;
        }
        let is_alike = |it: &LongWait| {
            it.location == location && it.chain == chain && it.block.interaction_tag == block.interaction_tag
        };
        let others = world.waits_longer_than(0).filter(is_alike).count() - 1;
        let items = content.indexes().items.get(location.0).iter().map(|item| &content.items[*item]);
        let shortage = match (tag, chain) {
            (Some(tag), _) => {
                let room = items
                    .filter(|item| item.has_tag(tag) && may_use(content, npc, block, item))
                    .map(|item| usize::from(item.slots()))
                    .sum();
                format!("has {} with the tag {}, too few", counted(room, "place"), quoted(tag))
            }
            (None, chain) => {
                format!("has too few items for chain {}", quoted(chain.map_or("", |it| &content.chains.names[it])))
            }
        };
        let message = format!(
            "{} {shortage} for {}: {}{} must wait {}",
            quoted(&content.locations.names[location]),
            named(schedule, block),
            quoted(&content.npcs.names[npc]),
            if others > 0 { format!(" and {others} more") } else { String::new() },
            describe(content, since, facts),
        );
        let cure = "add items, `seats` or `slots`, or send some of the NPCs at another time";
        self.warnings.add(Code::OverCapacity, block, format!("{}/interaction_tag", block.pointer), message, cure);
    }
}
