//! A location or NPC that was called by its `name`, or nearly by its id, gets that id as the hint.

use std::collections::HashMap;

use serde::Deserialize;

use crate::content::document::{Document, Section};
use crate::content::{Content, Id};
use crate::problem::{Code, Focus, Problem, nearest, quoted};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    id: Id,
    name: Option<String>,
}

fn plain(name: &str) -> String {
    let name = Id::from(name).to_lowercase();
    name.strip_prefix("the ").unwrap_or(&name).chars().filter(|letter| letter.is_alphanumeric()).collect()
}

pub fn give_ids(document: &Document, problems: &mut [Problem]) {
    for (section, start) in [(Section::Locations, "there is no location `"), (Section::Npcs, "there is no NPC `")] {
        let mut unknown: HashMap<String, Vec<&mut Problem>> = HashMap::new();
        for problem in problems.iter_mut().filter(|problem| problem.message.starts_with(start)) {
            if let Focus::Unknown(name) = &problem.focus
                && !problem.hint.contains("`@")
            {
                unknown.entry(plain(name)).or_default().push(problem);
            }
        }
        let mut ids: HashMap<String, Vec<String>> = HashMap::new();
        for Named { id, name } in document.sections[section].parsed::<Named>().take_while(|_| !unknown.is_empty()) {
            if let Some(name) = name.as_deref().map(plain).filter(|name| unknown.contains_key(name)) {
                ids.entry(name).or_default().push(quoted(&id));
            }
        }
        #[expect(clippy::iter_over_hash_type, reason = "each problem is changed by itself")]
        for (name, ids) in ids {
            let hint = format!("that is a display name; write its id, {}", ids[..ids.len().min(5)].join(" or "));
            unknown.remove(&name).into_iter().flatten().for_each(|problem| problem.hint.clone_from(&hint));
        }
    }
}

/// A sheet that misnames an NPC declares another, who then lacks the places that the first one has.
pub fn name_the_npc_meant(content: &Content, problems: &mut [Problem]) {
    /// Each is compared with every NPC.
    const MOST: usize = 10;
    let lack_places =
        problems.iter_mut().filter(|it| it.code == Code::UnknownReference && matches!(it.focus, Focus::Missing(_)));
    for problem in lack_places.take(MOST) {
        let Some((Section::Npcs, entry, _)) = Section::entity_at(&problem.pointer) else { continue };
        let bare = content.npc_entries().find(|(_, npc)| npc.entry as usize == entry && npc.is_bare);
        let Some(typed) = bare.map(|(id, _)| content.id_of_entry(id)) else { continue };
        let declared = || content.npc_entries().filter(|(_, npc)| !npc.is_bare);
        let named =
            declared().find(|(_, npc)| npc.traits().name.as_deref().is_some_and(|name| plain(name) == plain(typed)));
        let ids = declared().map(|(id, _)| content.id_of_entry(id));
        if let Some(meant) = named.map(|(id, _)| content.id_of_entry(id)).or_else(|| nearest(typed, ids)) {
            problem.hint = format!("did you mean {}? Else, {}", quoted(meant), problem.hint);
        }
    }
}
