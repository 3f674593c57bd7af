//! What an NPC does in a block, apart from where and when. Ids and `meta` are no part of it.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::activity::{Step, timeless_steps};
use crate::content::{ActivityId, Block, ChainId, Content, Id, Schedule};
use crate::time::MINUTE;

#[derive(PartialEq)]
pub struct Manner {
    pub activity: Id,
    /// By their content keys. One that is left out is empty.
    pub details: [(&'static str, String); 10],
    /// The same for two blocks exactly if the game gets the same steps, actions and chains.
    pub script: usize,
}

type ScriptKey = (usize, ActivityId, Option<ChainId>, Option<Id>, Option<String>);

#[derive(Default)]
pub struct Manners {
    /// By the side and the index.
    of_routines: HashMap<(usize, usize), Rc<[Manner]>>,
    scripts_of_blocks: HashMap<ScriptKey, (usize, String)>,
    scripts: HashMap<String, usize>,
    /// Every chain that one of them can lead to.
    pub chains: HashSet<Id>,
}

impl Manners {
    /// One for each block, as listed.
    pub fn of_routine(&mut self, key: (usize, usize), schedule: &Schedule, content: &Content) -> Rc<[Manner]> {
        if let Some(known) = self.of_routines.get(&key) {
            return known.clone();
        }
        let all: Rc<[_]> = schedule.blocks.iter().map(|block| self.of_block(key.0, schedule, block, content)).collect();
        self.of_routines.insert(key, all.clone());
        all
    }

    fn of_block(&mut self, side: usize, schedule: &Schedule, block: &Block, content: &Content) -> Manner {
        let key = (side, block.activity, block.chain, block.interaction_tag.clone(), block.animation_tag.clone());
        let (script, animation) = self.scripts_of_blocks.entry(key).or_insert_with(|| {
            let steps = without_labels(timeless_steps(block, content));
            self.chains.extend(steps.iter().flat_map(|step| &step.chains).map(|chain| chain.id.clone()));
            let (text, count) =
                (format!("{:?} {steps:?}", content.activities[block.activity].kind), self.scripts.len());
            let animation = steps.last().and_then(|step| step.animation_tag.clone());
            (*self.scripts.entry(text).or_insert(count), animation.unwrap_or_default())
        });
        let partners: Vec<&str> = block.with.iter().map(|npc| &content.npcs.names[*npc]).collect();
        // That of its own schedule is reported once for the whole day.
        let jitter = Some(content.jitter_of(schedule, block)).filter(|it| *it != schedule.jitter);
        let details = [
            ("interaction_tag", block.interaction_tag.as_deref().unwrap_or_default().to_owned()),
            ("animation_tag", animation.clone()),
            ("chain", block.chain.map(|chain| content.chains.names[chain].to_string()).unwrap_or_default()),
            ("once", if block.is_once { "true".to_owned() } else { String::new() }),
            ("choose", if block.is_at_the_nearest() { "nearest".to_owned() } else { String::new() }),
            ("with", partners.join(", ")),
            ("position", block.position.map(|it| serde_json::json!(it).to_string()).unwrap_or_default()),
            ("radius", if block.radius > 0.0 { block.radius.to_string() } else { String::new() }),
            ("yields_to_needs", <&str>::from(block.yields_to_needs).to_owned()),
            ("jitter_minutes", jitter.map(|it| (it as f64 / MINUTE as f64).to_string()).unwrap_or_default()),
        ];
        Manner { activity: content.activities.names[block.activity].into(), details, script: *script }
    }
}

fn without_labels(mut steps: Vec<Step>) -> Vec<Step> {
    for step in &mut steps {
        step.id.clear();
        step.chains.iter_mut().for_each(|chain| chain.meta.clear());
        let of_chains = step.chains.iter_mut().flat_map(|chain| &mut chain.actions);
        step.actions.iter_mut().chain(of_chains).for_each(|action| action.meta = None);
    }
    steps
}
