//! `one_sided_meeting`: an NPC waits for one who does not come.

use super::Warnings;
use super::journeys::Call;
use super::visits::Visit;
use crate::check::reasoning::cases::stretches;
use crate::content::{ActivityKind, Block, NpcId, Situation};
use crate::problem::{Code, quoted};
use crate::time::{Time, describe_duration};

pub fn check(call: &Call, arrival: Time, warnings: &mut Warnings) {
    let block = call.visit.occurrence.block;
    let guests = block.with.iter().enumerate().filter(|(_, it)| Some(**it) != call.id && arrival < call.visit.until);
    for (index, &guest) in guests {
        if warnings.wants(Code::OneSidedMeeting, call.agenda.schedule, block)
            && let Some((fault, cure)) = absence(call, guest, arrival)
        {
            let (name, there) = (quoted(&call.content.npcs.names[guest]), call.name(call.there));
            let message =
                format!("block {} waits at {there} for {name}, {fault}, {}", quoted(&block.id), call.case(arrival));
            warnings.add(Code::OneSidedMeeting, block, format!("{}/with/{index}", block.pointer), message, cure);
        }
    }
}

/// Why the guest may not come, and the cure.
fn absence(call: &Call, guest: NpcId, arrival: Time) -> Option<(String, &'static str)> {
    const MATCH_IT: &str =
        "give both a social or eat block at that location, at the same time and on the same conditions";
    let (content, Visit { from, until, facts, .. }, npc) = (call.content, call.visit, &call.content.npcs[guest]);
    let situation = Situation { first_facts: npc.facts(), ..Situation::new(content, facts) };
    let schedule = npc.schedule.map(|it| &content.schedules[it]);
    let day = schedule.into_iter().flat_map(|it| stretches(it, situation, *from, *until));
    let parts: Vec<_> = day.filter_map(|it| Some((it.occurrence?.block, it.from, it.until))).collect();
    let is_sociable =
        |it: &Block| matches!(content.activities[it.activity].kind, ActivityKind::Social | ActivityKind::Eat);
    let choices_here = |it: &Block| it.places.iter().filter(|place| npc.places.get(place) == Some(call.there)).count();

    let together = parts.iter().filter(|(it, ..)| is_sociable(it) && choices_here(it) == it.places.len());
    if let Some(slack) = together.map(|(_, start, end)| (until - start).min(end - arrival)).max() {
        let apart = call.agenda.schedule.jitter + schedule.map_or(0, |it| it.jitter);
        let fault = || format!("whose day jitter can put {} apart, so that they never meet", describe_duration(apart));
        return (apart > 0 && apart >= slack)
            .then(|| (fault(), "set their `jitter_minutes` to 0, or make the blocks longer"));
    }
    Some(match parts.iter().map(|(it, ..)| *it).min_by_key(|it| choices_here(it) == 0) {
        None => ("who has no block then".to_owned(), MATCH_IT),
        Some(it) if choices_here(it) == 0 => (format!("who has block {} then", quoted(&it.id)), MATCH_IT),
        Some(it) if is_sociable(it) => {
            ("who picks from `location_choices` separately".to_owned(), "give the meeting one `location`")
        }
        Some(it) => (format!("whose block {} there is neither social nor eat", quoted(&it.id)), MATCH_IT),
    })
}
