//! Who is in which town. Those of a crowd differ only in their draws, so one stands for all.

use serde::Serialize;

use super::Both;
use crate::content::{Content, Id, NpcId};

/// An NPC, or some of a crowd.
#[derive(Clone, Serialize)]
pub struct Who {
    pub id: Id,
    /// None for one who is no crowd.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
}

#[derive(Default)]
pub struct Cast {
    pub added: Vec<Who>,
    pub removed: Vec<Who>,
    pub kept: Vec<(Who, Both<NpcId>)>,
}

pub fn of([old, new]: Both<&Content>) -> Cast {
    let mut cast = Cast::default();
    for (who, npc, twin) in runs(new, old) {
        match twin {
            Some(twin) => cast.kept.push((who, [twin, npc])),
            None => cast.added.push(who),
        }
    }
    cast.removed.extend(runs(old, new).into_iter().filter(|(.., twin)| twin.is_none()).map(|(who, ..)| who));
    cast
}

/// NPCs in a row who share an entry here and one in the other town, with the first of them in each.
fn runs(here: &Content, other: &Content) -> Vec<(Who, NpcId, Option<NpcId>)> {
    let mut runs: Vec<(Who, NpcId, Option<NpcId>)> = Vec::new();
    // One whom a schedule is `for` by name stands for no other.
    let kind = |content: &Content, npc: NpcId| (content.npcs[npc].entry, content.shared.names(npc).then_some(npc));
    let entries = |npc: NpcId, twin: Option<NpcId>| (kind(here, npc), twin.map(|twin| kind(other, twin)));
    for (npc, row) in here.npcs.iter() {
        let twin = other.npcs.names.find(&here.npcs.names[npc]);
        match runs.last_mut() {
            Some((Who { count: Some(count), .. }, first, its_twin))
                if entries(*first, *its_twin) == entries(npc, twin) =>
            {
                *count += 1;
            }
            _ => {
                let count = row.traits().crowd.as_ref().map(|_| 1);
                let is_apart = here.shared.names(npc) || twin.is_some_and(|twin| other.shared.names(twin));
                let who = match is_apart {
                    true => Who { id: here.npcs.names[npc].into(), count: None },
                    false => Who { id: here.id_of_entry(npc).into(), count },
                };
                runs.push((who, npc, twin));
            }
        }
    }
    runs
}
