//! A subscriber's commands as lines for people.

use crate::content::FINALLY_SCHEDULE;
use crate::time::describe_duration;
use crate::world::{Command, CommandKind, NpcState, STANDS_BY};

/// What happened, without the time or the NPC. None for an order, or for what another line already says.
pub fn describe(command: &Command) -> Option<String> {
    Some(match &command.kind {
        CommandKind::Departed(trip) => {
            let (destination, due) = trip.stops.last()?;
            let origin = trip
                .stops
                .first()
                .filter(|(_, left_at)| *left_at == command.time)
                .map_or("the road", |(origin, _)| origin);
            format!("sets out from {origin} for {destination} ({})", describe_duration(due - command.time))
        }
        CommandKind::Arrived { location_id, late_seconds: 0 } => format!("arrives at {location_id}"),
        CommandKind::Arrived { location_id, late_seconds } => {
            format!("arrives at {location_id}, {} late", describe_duration(*late_seconds))
        }
        CommandKind::Traded { item_id, table_id } => format!("trades {item_id} at {table_id}"),
        CommandKind::Consumed { item_id } => format!("uses up {item_id}"),
        CommandKind::ActionFailed(failure) => format!("{} fails: {}", failure.action, failure.detail),
        CommandKind::ActivityChanged(doing) => match (doing.state, &doing.block) {
            (NpcState::Travelling | NpcState::Retrying, _) => return None,
            (NpcState::Active, _) if doing.duty_id.is_some() || doing.why.contains(STANDS_BY) => doing.why.clone(),
            (NpcState::Active, Some(block)) if block.schedule_id == FINALLY_SCHEDULE && doing.need_id.is_none() => {
                format!("finishes off with {} at {}", block.id, block.location_id)
            }
            (NpcState::Active, Some(block)) => {
                let item = doing.item_id.as_ref().map(|item| format!(", using {item}")).unwrap_or_default();
                let what = doing
                    .need_id
                    .as_ref()
                    .map_or_else(|| format!("begins {}", block.id), |need| format!("sees to {need}"));
                format!("{what} ({}) at {}{item}", block.activity, block.location_id)
            }
            (NpcState::Away, _) => doing.why.clone(),
            (phase, _) => format!("{}: {}", <&str>::from(phase).replace('_', " "), doing.why),
        },
        _ => return None,
    })
}
