//! `one_sided_meeting`: an NPC waits for one who does not come, or does not come along.

use super::Warnings;
use super::journeys::Call;
use super::visits::{Visit, possible_locations};
use crate::check::reasoning::cases::{Facts, stretches};
use crate::content::{ActivityKind, Block, NpcId, Routines, Schedule, Situation};
use crate::problem::{Code, quoted};
use crate::time::{Clock, Time, describe_duration};
use crate::world::LONGEST_WAIT_FOR_COMPANY;

pub fn check(call: &Call, arrival: Time, routines: &Routines, warnings: &mut Warnings) {
    let block = call.visit.occurrence.block;
    let guests = block.with.iter().enumerate().filter(|(_, it)| Some(**it) != call.id && arrival < call.visit.until);
    for (index, &guest) in guests {
        if warnings.wants(Code::OneSidedMeeting, call.agenda.schedule(), block)
            && let Some((fault, cure)) = Guest::of(guest, routines, call).absence(call, arrival)
        {
            let (name, there) = (quoted(&call.content.npcs.names[guest]), call.name(call.there));
            let (waits, time) = match block.kind {
                ActivityKind::Travel => (format!("goes to {there} with"), call.visit.from),
                _ => (format!("waits at {there} for"), arrival),
            };
            let message = format!("block {} {waits} {name}, {fault}, {}", quoted(&block.id), call.case(time));
            warnings.add(Code::OneSidedMeeting, block, format!("{}/with/{index}", block.pointer), message, cure);
        }
    }
}

/// What one who is waited for does meanwhile.
struct Guest<'a> {
    parts: Vec<Part<'a>>,
}

/// One block of a guest's.
struct Part<'a> {
    block: &'a Block,
    from: Time,
    until: Time,
    jitter: Time,
    /// To the location in question.
    may_come: bool,
    is_sure_to_come: bool,
}

impl<'a> Guest<'a> {
    fn of(id: NpcId, routines: &'a Routines, call: &Call) -> Self {
        let (content, Visit { from, until, facts, .. }, npc) = (call.content, call.visit, &call.content.npcs[id]);
        // It makes its own draws.
        let facts: Facts = facts.iter().filter(|(fact, _)| !fact.is_a_draw_of_each_npc()).cloned().collect();
        let situation = Situation { first_facts: npc.facts(), ..Situation::new(content, &facts) };
        let parts_of = |schedule: &'a Schedule| {
            stretches(schedule, situation, *from, *until).filter_map(move |stretch| {
                let block = &schedule.blocks[stretch.occurrence?.block.listed];
                let mut choices = possible_locations((npc, schedule), stretch.occurrence?, situation, call.routes);
                let may_come = choices.clone().any(|it| it == call.there);
                Some(Part {
                    block,
                    from: stretch.from,
                    until: stretch.until,
                    jitter: content.jitter_of(schedule, block),
                    may_come,
                    is_sure_to_come: may_come && choices.all(|it| it == call.there),
                })
            })
        };
        Self { parts: routines.schedule_of(id, content).into_iter().flat_map(parts_of).collect() }
    }

    /// Why it may not come, and the cure.
    fn absence(&self, call: &Call, arrival: Time) -> Option<(String, &'static str)> {
        let (&Visit { occurrence, from, until, .. }, parts) = (call.visit, || self.parts.iter());
        let is_a_journey = occurrence.block.kind == ActivityKind::Travel;
        let (kinds, unfit, match_it): (&[_], _, _) = match is_a_journey {
            true => (
                &[ActivityKind::Travel],
                "is no travel block",
                "give both a travel block to that location, at the same time and on the same conditions",
            ),
            false => (
                &[ActivityKind::Social, ActivityKind::Eat],
                "is neither social nor eat",
                "give both a social or eat block at that location, at the same time and on the same conditions",
            ),
        };
        let slack = |it: &Part| match is_a_journey {
            true => LONGEST_WAIT_FOR_COMPANY + 1 - (it.from - from).abs(),
            false => (until - it.from).min(it.until - arrival),
        };
        let together = parts().filter(|it| kinds.contains(&it.block.kind) && it.is_sure_to_come);
        if let Some(best) = together.max_by_key(|it| slack(it)) {
            let apart = call.content.jitter_of(call.agenda.schedule(), occurrence.block) + best.jitter;
            let fault =
                || format!("whose day jitter can put {} apart, so that they never meet", describe_duration(apart));
            if is_a_journey && slack(best) <= 0 {
                return Some((
                    format!("who sets out at {}", Clock::of(best.from)),
                    "nobody waits for more than ten minutes, so give both the same `start`",
                ));
            }
            let cure = if is_a_journey {
                "set their `jitter_minutes` to 5 or less"
            } else {
                "set their `jitter_minutes` to 0, or make the blocks longer"
            };
            return (apart > 0 && apart >= slack(best)).then(|| (fault(), cure));
        }
        Some(match parts().min_by_key(|it| !it.may_come) {
            None => ("who has no block then".to_owned(), match_it),
            Some(it) if !it.may_come => (format!("who has block {} then", quoted(&it.block.id)), match_it),
            Some(it) if kinds.contains(&it.block.kind) => {
                ("who picks from `location_choices` separately".to_owned(), "give the meeting one `location`")
            }
            Some(it) => (format!("whose block {} there {unfit}", quoted(&it.block.id)), match_it),
        })
    }
}
