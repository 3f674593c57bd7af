//! What some NPCs do over a day or a week, heard from a scratch world in which everyone lives.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};
use tonic::Status;

use super::invalid;
use super::scene::pursuit;
use super::scratch::Scratch;
use crate::content::{Content, Id, NpcId};
use crate::time::{DAY, Time, day_of};
use crate::world::{Advance, CommandKind, Doing, InputKind, NpcState, Subscription};

const MOST_ROWS: usize = 500;
/// An NPC that fails and tries again all day would otherwise fill the reply.
const MOST_SPANS_A_ROW: usize = 2000;

/// It lasts until the next one.
#[derive(Serialize)]
struct Span {
    from: Time,
    pursuit: i64,
    /// Where it is, or is going.
    location: Option<Id>,
    block: Option<Id>,
    /// For a wait or a failure.
    why: Option<String>,
}

fn add(row: &mut Vec<Span>, from: Time, doing: Doing, content: &Content) {
    let activity = doing.block.as_ref().and_then(|block| content.activities.names.find(&block.activity));
    let (block, location) = doing.block.map(|block| (block.id, block.location_id)).unzip();
    let span = Span {
        from,
        pursuit: pursuit(doing.state, activity, doing.interrupt_id.is_some()),
        location: location.or(doing.location_id),
        block: doing.need_id.or(block),
        why: (!matches!(doing.state, NpcState::Active | NpcState::Travelling)).then_some(doing.why),
    };
    row.pop_if(|last| last.from == from);
    let goes_on =
        |last: &Span| (last.pursuit, &last.location, &last.block) == (span.pursuit, &span.location, &span.block);
    if row.len() == MOST_SPANS_A_ROW {
        let why = Some("it changes too often for the rest to be shown".to_owned());
        row.push(Span { from, pursuit: pursuit(NpcState::Despawned, None, false), location: None, block: None, why });
    } else if row.len() < MOST_SPANS_A_ROW && !row.last().is_some_and(goes_on) {
        row.push(span);
    }
}

pub fn draw(scratch: &Scratch, time: Time, is_week: bool, npcs: &[u32]) -> Result<Value, Status> {
    let content = &scratch.revision.town.content;
    let names: Option<Vec<&str>> = npcs.iter().map(|npc| content.npcs.names.get(NpcId(*npc))).collect();
    let names = names
        .filter(|it| it.len() <= MOST_ROWS)
        .ok_or_else(|| invalid(format!("ask for up to {MOST_ROWS} of the town's NPCs")))?;
    let days = if is_week { scratch.week.clone() } else { day_of(time)..day_of(time) + 1 };
    let (mut world, last_second) = (scratch.morning_of(days.start)?, days.end * DAY - 1);

    let mut rows: BTreeMap<&str, Vec<Span>> = BTreeMap::new();
    for (npc, name) in npcs.iter().zip(&names) {
        add(rows.entry(name).or_default(), world.now(), world.view(NpcId(*npc)).doing, content);
    }
    let subscribe = Subscription { npcs: names.iter().map(|name| Id::from(&**name)).collect(), ..Default::default() };
    world.advance(Advance { inputs: vec![InputKind::Subscribe(subscribe).into()], ..Advance::to(world.now()) })?;
    while world.now() < last_second {
        world.advance(Advance::to(last_second))?;
        for command in world.take_commands() {
            if let (CommandKind::ActivityChanged(doing), Some(row)) =
                (command.kind, rows.get_mut(command.npc_id.as_str()))
            {
                add(row, command.time, *doing, content);
            }
        }
    }
    Ok(json!({"rows": Vec::from_iter(names.iter().map(|name| rows.get(name)))}))
}
