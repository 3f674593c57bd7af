//! Needs, and the ways of meeting them.

use super::Compiler;
use crate::content::defs::{BlockDef, NeedDef, TimeOfDay, WayDef};
use crate::content::fingerprint::BlockPrint;
use crate::content::{Block, Level, Need, Schedule};
use crate::problem::{At, Code, Problem, quoted};
use crate::time::Clock;

const DEFAULT_THRESHOLD: f64 = 30.0;
const DEFAULT_CRITICAL: f64 = 10.0;

impl Compiler<'_> {
    pub(super) fn need(&mut self, def: &NeedDef, at: At) -> Need {
        let threshold = def.threshold.unwrap_or(DEFAULT_THRESHOLD);
        let (critical, satisfied) =
            (def.critical.unwrap_or(DEFAULT_CRITICAL.min(threshold)), def.satisfied.unwrap_or(100.0));
        let mut misplaced = |key, level: f64, side: &str| {
            let message = format!(
                "`{key}` of need {} is {level}, which is {side} its `threshold` of {threshold}",
                quoted(&def.id)
            );
            let hint = "a level falls from 100: past `satisfied`, then `threshold`, then `critical`";
            self.problems.push(Problem::new(Code::Contract, at.key(key), message, hint));
        };
        if critical > threshold {
            misplaced("critical", critical, "above");
        }
        if Level::of(satisfied) <= Level::of(threshold) {
            misplaced("satisfied", satisfied, "not above");
        }
        let at = at.key("met_by");
        let ways = def.met_by.iter().enumerate().filter_map(|(index, way)| self.way(way, index, at.index(index)));
        let ways: Vec<Block> = ways.collect();
        let restores: Vec<i32> = def.met_by.iter().map(|way| Level::rate(way.restore_per_hour)).collect();
        Need {
            restored_by_activity: crate::content::need::restored_by_activity(
                &ways,
                &restores,
                &self.content.activities,
            ),
            drain: Level::rate(def.drain_per_hour),
            threshold: Level::of(threshold),
            critical: Level::of(critical),
            satisfied: Level::of(satisfied),
            // No schedule's id can start with `@`.
            ways: Schedule::new(format!("@{}", def.id).into(), ways),
            restores,
        }
    }

    fn way(&mut self, def: &WayDef, listed: usize, at: At) -> Option<Block> {
        let block = BlockDef {
            id: def.chain.clone().or_else(|| def.activity.clone()),
            start: Some(TimeOfDay::Clock(Clock::of(0))),
            activity: def.activity.clone().unwrap_or_else(|| "idle".into()),
            location: def.location.clone().or_else(|| def.location_choices.is_none().then(|| "@home".into())),
            location_choices: def.location_choices.clone(),
            choose: def.choose,
            allow: def.allow.clone(),
            interaction_tag: def.interaction_tag.clone(),
            animation_tag: def.animation_tag.clone(),
            chain: def.chain.clone(),
            meta: def.meta.clone(),
            ..BlockDef::default()
        };
        let block = self.block(&block, "", listed, at)?.pop()?;
        let essence = WayDef { allow: None, meta: None, ..def.clone() };
        Some(Block { print: BlockPrint::of(def, &essence, &self.content.activities[block.activity]), ..block })
    }
}
