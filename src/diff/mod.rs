//! What an edit does to a town's people: who is somewhere else or doing something else, and when.
//!
//! For each NPC, `search` finds the days and facts on which the two towns could differ, and `differences` says what the
//! real resolver then gives. So every change that is reported is true.

mod cast;
mod changes;
mod differences;
mod facts;
mod likeness;
mod manner;
mod person;
mod pieces;
mod questions;
mod search;
mod spells;
mod unfollowed;
pub mod wording;

use std::collections::HashMap;

pub use cast::Who;
pub use changes::{Case, Change};
pub use differences::State;
pub use facts::Setting;
pub use spells::Hindrance;

use crate::check::Baseline;
use crate::content::Routines;
use crate::content::document::Document;
use crate::problem::Problem;
use crate::time::Time;
use crate::town::Town;
use search::Searcher;

/// Something of the old town, and of the new.
type Both<T> = [T; 2];

pub struct Diff<'t> {
    pub added: Vec<Who>,
    pub removed: Vec<Who>,
    pub changed: Vec<Group>,
    pub new_warnings: Vec<&'t Problem>,
    pub gone_warnings: Vec<&'t Problem>,
    /// What was edited, and only shows in a living world.
    pub unfollowed: Vec<&'static str>,
    /// False if there were more days or facts than could be tried.
    pub is_complete: bool,
}

/// NPCs for whom the same things change.
pub struct Group {
    pub npcs: Vec<Who>,
    pub news: News,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct News {
    /// If it changes.
    pub jitter: Option<Both<Time>>,
    /// Each once, on the plainest day that has it.
    pub changes: Vec<Change>,
}

impl<'t> Diff<'t> {
    pub fn between([old, new]: Both<&'t Town>, documents: Both<&Document>) -> Self {
        let contents = [&*old.content, &*new.content];
        let cast = cast::of(contents);
        let routines = contents.map(Routines::of);
        let mut searcher = Searcher::new(contents, &routines, likeness::have_the_same_roads(contents, documents));
        let (mut changed, mut groups) = (Vec::<Group>::new(), HashMap::new());
        let kept: Vec<_> = cast.kept.iter().map(|(_, npcs)| *npcs).collect();
        for (who, npcs) in cast.kept {
            let news = searcher.news_of(npcs);
            if news == News::default() {
                continue;
            }
            let group = *groups.entry(news).or_insert_with_key(|news| {
                changed.push(Group { npcs: Vec::new(), news: news.clone() });
                changed.len() - 1
            });
            changed[group].npcs.push(who);
        }
        Self {
            added: cast.added,
            removed: cast.removed,
            changed,
            new_warnings: Baseline::of(old.warnings()).strangers(new.warnings()),
            gone_warnings: Baseline::of(new.warnings()).strangers(old.warnings()),
            unfollowed: unfollowed::edits(contents, documents, &kept, &searcher.manners.chains),
            is_complete: searcher.is_complete,
        }
    }

    pub fn changes_a_day(&self) -> bool {
        !(self.added.is_empty() && self.removed.is_empty() && self.changed.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        !self.changes_a_day() && self.new_warnings.is_empty() && self.gone_warnings.is_empty()
    }
}
