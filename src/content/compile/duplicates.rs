//! Two entities of one section with one id.

use crate::content::defs::RuleDefs;
use crate::content::document::{Head, Section};
use crate::content::names::Key;
use crate::content::{Activities, ActivityId, Content, Names};
use crate::problem::{Code, Problem, quoted};

/// For the later of the two. None if it has no id, which the contract has refused already.
pub fn duplicate(section: Section, index: usize, head: &Head) -> Option<Problem> {
    let at = section.pointer(index);
    if section == Section::Links {
        let message = format!("there are two links between {} and {}", quoted(&head.from), quoted(&head.to));
        let hint = "a link leads both ways: remove one, or make both `one_way`";
        return (!head.from.is_empty() && !head.to.is_empty())
            .then(|| Problem::new(Code::DuplicateId, at, message, hint));
    }
    let kind = if section == Section::Npcs { "NPCs" } else { section.name() };
    let message = format!("there are two {kind} called {}", quoted(&head.id));
    (!head.id.is_empty()).then(|| Problem::new(Code::DuplicateId, at + "/id", message, "rename or remove one"))
}

pub(super) fn among<K: Key>(names: &Names<K>, section: Section) -> impl Iterator<Item = Problem> {
    names
        .repeats()
        .filter_map(move |key| duplicate(section, key.index(), &Head { id: names[key].into(), ..Head::default() }))
}

/// Those of links and NPCs are found as they are compiled.
pub(super) fn in_content(content: &Content, rules: &RuleDefs, problems: &mut Vec<Problem>) {
    let activities: Names<ActivityId> = rules.activities.iter().map(|def| Activities::spelling(&def.id)).collect();
    problems.extend(among(&content.facts.names, Section::Facts));
    problems.extend(among(&content.locations.names, Section::Locations));
    problems.extend(among(&content.items.names, Section::Items));
    problems.extend(among(&activities, Section::Activities));
    problems.extend(among(&content.chains.names, Section::Chains));
    problems.extend(among(&content.needs.names, Section::Needs));
    problems.extend(among(&content.schedules.names, Section::Schedules));
}
