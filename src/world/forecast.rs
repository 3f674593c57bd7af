//! What some NPCs will do if no more inputs come. A copy of the world lives through the time with everyone simulated.

use std::collections::{BTreeMap, BTreeSet};

use super::api::command::{Command, CommandKind};
use super::api::view::{Doing, LivedStint};
use super::game::link::Link;
use super::tables::{Audience, Subscriptions, Tables};
use super::{advance, fast_forward, step, views};
use crate::content::Id;
use crate::time::{DAY, Time};

pub const FARTHEST_FORECAST: Time = 7 * DAY;

/// A copy that has yet to run. The world that it is of is free meanwhile.
pub struct Forecast {
    tables: Tables,
    link: Link,
}

pub struct Foreseen {
    /// Short of the end if the budget or the room ran out.
    pub reached_time: Time,
    /// For each NPC that the copy has.
    pub stints: BTreeMap<Id, Vec<LivedStint>>,
}

/// Nobody is embodied any more, and no client hears of anyone.
pub fn cut_off_the_game(tables: &mut Tables, link: &mut Link) {
    link.embodied().into_iter().for_each(|npc| link.release(tables, npc));
    step::settle(tables, link, &mut Vec::new());
    (tables.subscriptions, tables.station_subscriptions) = (Subscriptions::default(), Subscriptions::default());
    link.outbox.take();
}

impl Forecast {
    pub(super) fn of(mut tables: Tables, mut link: Link) -> Self {
        cut_off_the_game(&mut tables, &mut link);
        Self { tables, link }
    }

    /// `fits` is asked about each stint in the order of time, and the first that it refuses is where the forecast ends.
    pub fn run(self, npcs: &[Id], end_time: Time, most_events: u64, mut fits: impl FnMut(&Doing) -> bool) -> Foreseen {
        let Self { mut tables, mut link } = self;
        let ids: BTreeSet<_> = npcs.iter().filter_map(|name| tables.npcs.definitions().find_present(name)).collect();
        let now =
            |id| (tables.now(), Id::from(tables.npcs.name(id)), fast_forward::read(&tables, id, views::doing::doing));
        let mut changes: Vec<(Time, Id, Doing)> = ids.iter().copied().map(now).collect();
        let mut stints: BTreeMap<Id, Vec<LivedStint>> =
            changes.iter().map(|(_, npc, _)| (npc.clone(), Vec::new())).collect();
        tables.subscriptions.add(&Id::default(), Audience { npcs: ids, ..Audience::default() });
        let last_event = tables.counters.events.saturating_add(most_events);
        let reached_time = 'run: loop {
            for (time, npc, doing) in changes {
                if !fits(&doing) {
                    break 'run time;
                }
                stints.get_mut(&npc).into_iter().for_each(|stints| begin(stints, time, doing.clone()));
            }
            let Some(events_left) =
                last_event.checked_sub(tables.counters.events).filter(|it| *it > 0 && tables.now() < end_time)
            else {
                break tables.now();
            };
            advance::live_toward(&mut tables, &mut link, end_time, events_left);
            let change = |it: Command| {
                if let CommandKind::ActivityChanged(doing) = it.kind {
                    Some((it.time, it.npc_id, *doing))
                } else {
                    None
                }
            };
            changes = link.outbox.take().into_iter().filter_map(change).collect();
        };
        for stints in stints.values_mut() {
            stints.pop_if(|last| last.start_time == reached_time);
            stints.last_mut().into_iter().for_each(|last| last.end_time = reached_time);
        }
        Foreseen { reached_time, stints }
    }
}

/// A state that lasts no time is no stint, and one that only repeats the last is no new one.
fn begin(stints: &mut Vec<LivedStint>, time: Time, doing: Doing) {
    stints.pop_if(|last| last.start_time == time);
    let gist = |it: &Doing| {
        let block = it
            .block
            .as_ref()
            .map(|block| (block.schedule_id.clone(), block.id.clone(), block.start_time, block.location_id.clone()));
        (it.state, block, it.interrupt_id.clone(), it.need_id.clone(), it.location_id.clone())
    };
    if stints.last().is_none_or(|last| gist(&last.doing) != gist(&doing)) {
        stints.last_mut().into_iter().for_each(|last| last.end_time = time);
        stints.push(LivedStint { start_time: time, end_time: time, doing });
    }
}
