//! What each world of a game has been through, so that a correction can say narrowly when it applies.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::content::{Content, Edit, Features};
use super::incidents::Incidents;
use super::protocol::list;
use super::recording::Call;
use crate::support::number;

/// What made a world's state. A load of the work tree's own save brings along the past of the world that was saved,
/// since a difference may lie unseen in it. A load of the release's save does not.
#[derive(Clone, Default)]
pub struct Past {
    /// The edits that it adopted while it ran.
    pub adopted: Vec<Rc<Edit>>,
    pub loads: Vec<Load>,
    pub incidents: Incidents,
    /// A correction has parted the two servers' worlds. Calls go on, but are not compared until the world is deleted.
    pub has_parted: bool,
    revision: i64,
}

#[derive(Clone)]
pub struct Load {
    /// The edits between the save's revision and the one that it was loaded under.
    pub edits: Vec<Rc<Edit>>,
    /// Whether the release placed some NPC by its schedule.
    pub has_placed: bool,
    pub time: i64,
}

impl Load {
    pub fn is_under_changed_content(&self) -> bool {
        !self.edits.is_empty()
    }

    /// The release does so to an NPC who stood at an added item that has since been removed.
    pub fn has_placed_under_unchanged_content(&self) -> bool {
        self.has_placed && !self.is_under_changed_content()
    }
}

pub struct History {
    pub content: Content,
    pub features: Features,
    edits: Vec<Rc<Edit>>,
    worlds: BTreeMap<String, Past>,
    /// By the index of the `SaveWorld` call.
    saves: BTreeMap<usize, Past>,
}

impl History {
    pub fn new(content: Content) -> Self {
        Self {
            content,
            features: Features::default(),
            edits: Vec::new(),
            worlds: BTreeMap::new(),
            saves: BTreeMap::new(),
        }
    }

    /// Gives the past of the call's world, with the call in it.
    pub fn follow(&mut self, index: usize, call: &Call) -> Past {
        self.content.add_features(&mut self.features);
        self.edits.extend(self.content.follow(call).map(Rc::new));
        let mut past = self.worlds.get(call.world()).cloned().unwrap_or_default();
        if call.is_refused() {
            return past;
        }
        match &*call.method {
            "ListWorlds" => past.has_parted = self.worlds.values().any(|it| it.has_parted),
            "CreateWorld" => past.revision = number(&call.reply["world"]["contentRevision"]),
            "Advance" => {
                let revision = number(&call.reply["contentRevision"]).max(past.revision);
                past.adopted.extend(self.edits_between(past.revision, revision));
                past.revision = revision;
            }
            "SaveWorld" => _ = self.saves.insert(index, past.clone()),
            // Sequences and subscriptions outlast a load, so worlds that have parted stay so.
            "LoadWorld" => past = Past { has_parted: past.has_parted, ..self.after_load(call) },
            _ => {}
        }
        past.incidents.follow(call);
        if call.method == "DeleteWorld" {
            self.worlds.remove(call.world());
        } else if !call.world().is_empty() && !call.is_a_trial() {
            self.worlds.insert(call.world().to_owned(), past.clone());
        }
        past
    }

    pub fn part(&mut self, world: &str) {
        if let Some(past) = self.worlds.get_mut(world) {
            past.has_parted = true;
        }
    }

    /// Whether the two servers' worlds had not parted when this `SaveWorld` call was made.
    pub fn is_save_shared(&self, call: usize) -> bool {
        !self.saves[&call].has_parted
    }

    fn after_load(&self, call: &Call) -> Past {
        let save = call.loads.unwrap();
        let saved = &self.saves[&save.call];
        let afresh = || Past { incidents: saved.incidents.in_a_save(), ..Past::default() };
        let mut past = if save.is_the_releases || saved.has_parted { afresh() } else { saved.clone() };
        past.revision = number(&call.reply["world"]["contentRevision"]);
        past.loads.push(Load {
            edits: self.edits_between(saved.revision, past.revision),
            has_placed: list(&call.reply["changes"]).iter().any(|change| change["fate"] == "SAVE_FATE_PLACED"),
            time: number(&call.reply["world"]["time"]),
        });
        past
    }

    fn edits_between(&self, one: i64, other: i64) -> Vec<Rc<Edit>> {
        let revisions = one.min(other) + 1..=one.max(other);
        self.edits.iter().filter(|edit| revisions.contains(&edit.revision)).cloned().collect()
    }
}
