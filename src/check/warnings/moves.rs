//! `never_active` for a move.

use super::{NEVER_HOLDS, Warnings};
use crate::check::reasoning::days::DayClasses;
use crate::check::reasoning::possibility::Possibility;
use crate::problem::{Code, Problem, quoted};

pub fn check(classes: &mut DayClasses, warnings: &mut Warnings) {
    let content = warnings.content;
    for (id, npc) in content.npc_entries() {
        for (index, it) in npc.moves().iter().enumerate() {
            let alone =
                Possibility::of(&[(&it.when, true)], &[], content, classes).why_not().map(|why| (why, NEVER_HOLDS));
            let wanted: Vec<_> =
                npc.moves()[..index].iter().map(|earlier| (&earlier.when, false)).chain([(&it.when, true)]).collect();
            let mut is_hidden = || index > 0 && Possibility::of(&wanted, &[], content, classes).is_ruled_out();
            let hidden =
                || is_hidden().then_some(("an earlier move holds whenever it does", "list the rarer move first"));
            if let Some((why, hint)) = alone.or_else(hidden) {
                let message = format!("this move of {} is never in force: {why}", quoted(content.id_of_entry(id)));
                warnings.found.push(Problem::new(
                    Code::NeverActive,
                    format!("/npcs/{}/moves/{index}/when", npc.entry),
                    message,
                    hint,
                ));
            }
        }
    }
}
