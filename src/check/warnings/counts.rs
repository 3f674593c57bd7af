//! `count_feeds_itself`. A *feeder* is a chain or block that can raise a count.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Deref;
use std::rc::Rc;

use super::duties::{IdleCounts, jobs};
use super::stock::Stock;
use super::{Warnings, is_allowed};
use crate::check::Subject;
use crate::check::reasoning::cases::{Facts, merged};
use crate::check::reasoning::days::DayClasses;
use crate::check::reasoning::possibility::{Possibility, places_during};
use crate::check::sites::{actions_of, named, plans};
use crate::content::defs::{Action, ActionKind, ItemFilter};
use crate::content::{
    ActivityKind, Block, ChainId, Condition, Content, Count, Counted, FactId, FactValue, NpcId, Place, Schedule,
    Situation, json_text, strong_components,
};
use crate::problem::{Code, quoted};

#[derive(Clone, Copy)]
enum Feeder<'a> {
    /// Such as the items that the town starts with.
    Given,
    Chain(ChainId),
    Block(&'a Schedule, &'a Block),
}

/// Counts of the same items share a list, since each workshop's coal may come from every other.
type Feeders<'a> = BTreeMap<FactId, Rc<Vec<Feeder<'a>>>>;

/// Of one count's feeders, in the search for a loop.
const MOST_FOLLOWED: usize = 64;

/// Gives the counts that nothing feeds.
pub fn check<'a>(
    subject: Subject,
    stock: &impl Deref<Target = Stock<'a>>,
    classes: &mut DayClasses,
    warnings: &mut Warnings,
) -> IdleCounts {
    let content = subject.content;
    if content.counts().next().is_none() {
        return IdleCounts::new();
    }
    let feeders = feeders(subject, stock);
    flickers(&feeders, classes, warnings);
    deadlocks(subject, &feeders, classes, warnings);
    let unfed = content.counts().filter(|(fact, _)| feeders[fact].is_empty());
    unfed.filter_map(|(fact, count)| Some((fact, why_unfed(count, stock, content)?))).collect()
}

/// None where it is the game that brings the items or the NPCs.
fn why_unfed(count: &Count, stock: &Stock, content: &Content) -> Option<(String, String)> {
    let there = quoted(&content.locations.names[count.location]);
    match &count.of {
        Counted::Items(filter) => (!content.items.rows.is_empty()).then(|| {
            let guess = stock.strangers(filter).next().map(|(.., guess)| guess).unwrap_or_default();
            let why = format!("no item{} is at {there}, is made or can be carried there", filter.describe());
            (why, format!("{guess}add such an item, or give some action an `output`"))
        }),
        _ if content.npcs.rows.is_empty() => None,
        Counted::Workers(tag) => Some((
            format!("nobody ever works at {} in {there}", quoted(tag)),
            "give somebody a work block there with that tag".to_owned(),
        )),
        Counted::Npcs(_) => {
            Some((format!("none of its NPCs ever comes to {there}"), "give one of them a block there".to_owned()))
        }
    }
}

fn feeders<'a>(subject: Subject<'a>, stock: &Stock) -> Feeders<'a> {
    let content = subject.content;
    let is_anything_carried =
        content.actions().any(|it| matches!(it.action, ActionKind::PickUp | ActionKind::GrabItem));
    let from_elsewhere = |filter: &ItemFilter| -> Rc<Vec<Feeder>> {
        let is_carried = is_anything_carried && stock.authored(filter).any(|kind| kind.portable == Some(true));
        let makers = stock.makers(filter).map(|chain| chain.filter(|it| content.requirement(*it).is_some()));
        let chains = makers.map(|chain| chain.map(Feeder::Chain)).collect::<Option<_>>();
        Rc::new(chains.filter(|_| !is_carried).unwrap_or(vec![Feeder::Given]))
    };
    let mut by_filter = HashMap::new();
    let mut of_items = |count: &Count| {
        let Counted::Items(filter) = &count.of else { return Rc::default() };
        match content.indexes().items.get(count.location.0).iter().any(|it| content.items[*it].kind.passes(filter)) {
            true => Rc::new(vec![Feeder::Given]),
            false => by_filter.entry(json_text(filter)).or_insert_with(|| from_elsewhere(filter)).clone(),
        }
    };
    let mut all: Feeders = content.counts().map(|(fact, count)| (fact, of_items(count))).collect();
    for (schedule, npcs) in plans(subject) {
        for block in &schedule.blocks {
            let errands = actions_of(block, content, &|it: &Action| it.location.is_some());
            let errands: Vec<Place> = errands.filter_map(|it| content.place_named(it.location.as_ref()?)).collect();
            let fed = BTreeSet::from_iter(npcs.iter().flat_map(|npc| fed_by(*npc, block, &errands, content)));
            fed.into_iter()
                .for_each(|fact| Rc::make_mut(all.entry(fact).or_default()).push(Feeder::Block(schedule, block)));
        }
    }
    all
}

/// The counts that the NPC adds to in the block.
fn fed_by(id: NpcId, block: &Block, errands: &[Place], content: &Content) -> Vec<FactId> {
    let (npc, mut fed) = (&content.npcs[id], Vec::new());
    for places in places_during(block, npc, content).filter(|_| block.kind != ActivityKind::Away) {
        let stops = block.places.iter().map(|it| (it, true)).chain(errands.iter().map(|it| (it, false)));
        for (location, is_its_own) in stops.filter_map(|(place, is_its_own)| Some((places.get(place)?, is_its_own))) {
            let counts_it = |fact: &&FactId| match content.facts[**fact].count.as_ref().map(|it| &it.of) {
                Some(Counted::Workers(tag)) => is_its_own && block.is_work_at(tag),
                Some(Counted::Npcs(set)) => set.contains(id, npc),
                _ => false,
            };
            fed.extend(content.indexes().counts_of_npcs.get(location.0).iter().filter(counts_it));
        }
    }
    fed
}

fn at(fact: FactId, value: f64) -> Facts {
    vec![(fact, FactValue::Number(value))]
}

/// A block that holds while its NPC is not counted and fails once it is, or the other way round.
fn flickers(feeders: &Feeders, classes: &mut DayClasses, warnings: &mut Warnings) {
    let content = warnings.content;
    for (&fact, feeders) in feeders.iter().filter(|(_, all)| matches!(all.first(), Some(Feeder::Block(..)))) {
        let blocks = || {
            feeders
                .iter()
                .filter_map(|it| if let Feeder::Block(schedule, block) = it { Some((*schedule, *block)) } else { None })
        };
        let feeds = |block: &Block| blocks().any(|(_, it)| std::ptr::eq(it, block));
        for (schedule, feeding) in blocks() {
            let displaces_it =
                |it: &Block| it.strength() > feeding.strength() && it.span.shared_with(feeding.span) > 0 && !feeds(it);
            let readers = schedule.blocks.iter().filter(|it| it.when.facts_read().any(|read| read == fact));
            for block in readers.filter(|it| std::ptr::eq(*it, feeding) || displaces_it(it)) {
                let step = if std::ptr::eq(block, feeding) { 1.0 } else { -1.0 };
                let turn = turn(&block.when, fact, step, content, classes);
                if let Some(from) = turn.filter(|_| warnings.wants(Code::CountFeedsItself, schedule, block)) {
                    let (name, deed) =
                        (quoted(&content.facts[fact].id), if step > 0.0 { "arriving" } else { "leaving" });
                    let message = format!(
                        "{} holds with {name} at {from}, but by {deed} its NPC makes that {}, which ends the block; so the NPC goes back and forth",
                        named(schedule, block),
                        from + step
                    );
                    let cure = r#"count only the others, as in "counts": {"location": "tower", "npcs": ["relief"]}"#;
                    warnings.add(Code::CountFeedsItself, block, format!("{}/when", block.pointer), message, cure);
                }
            }
        }
    }
}

/// A value of the count with which the condition holds, though it does not a step further.
fn turn(when: &Condition, fact: FactId, step: f64, content: &Content, classes: &mut DayClasses) -> Option<f64> {
    let named = when.tests().filter(|(it, _)| *it == fact).flat_map(|(_, test)| test.named_values());
    let named = named.filter_map(|it| if let FactValue::Number(number) = it { Some(number.floor()) } else { None });
    named.flat_map(|it| [it - 1.0, it, it + 1.0]).filter(|it| it.min(it + step) >= 0.0).find(|&value| {
        let Possibility::On(day, facts) = Possibility::of(&[(when, true)], &at(fact, value), content, classes) else {
            return false;
        };
        !when.holds(day, Situation::new(content, &merged(&facts, &at(fact, value + step))))
    })
}

impl<'a> Feeder<'a> {
    /// What must hold for it to feed.
    fn gate(self, content: &'a Content) -> Option<&'a Condition> {
        match self {
            Self::Given => None,
            Self::Chain(chain) => content.requirement(chain),
            Self::Block(_, block) => Some(&block.when),
        }
    }
}

/// Counts that stay 0 because each feeder waits for one of them to rise.
fn deadlocks(subject: Subject, feeders: &Feeders, classes: &mut DayClasses, warnings: &mut Warnings) {
    let (content, jobs) = (subject.content, LazyCell::new(|| jobs(subject)));
    let mut stuck: BTreeSet<FactId> = feeders.keys().copied().collect();
    let awaited =
        |feeder: Feeder| BTreeSet::from_iter(feeder.gate(content).into_iter().flat_map(Condition::facts_read));
    loop {
        let (before, mut known) = (stuck.len(), HashMap::new());
        for fact in stuck.clone() {
            let can_feed = |feeder: &Feeder| {
                let zeroes: Facts =
                    awaited(*feeder).into_iter().filter(|it| stuck.contains(it)).flat_map(|it| at(it, 0.0)).collect();
                let gate = feeder.gate(content).filter(|_| !zeroes.is_empty());
                gate.is_none_or(|when| !Possibility::of(&[(when, true)], &zeroes, content, classes).is_ruled_out())
            };
            if *known.entry(Rc::as_ptr(&feeders[&fact])).or_insert_with(|| feeders[&fact].iter().any(can_feed)) {
                stuck.remove(&fact);
            }
        }
        if stuck.len() == before {
            break;
        }
    }
    let followed = |fact: &FactId| feeders[fact].iter().take(MOST_FOLLOWED);
    let edges = stuck.iter().flat_map(|fact| followed(fact).flat_map(|it| awaited(*it)).map(|it| (fact.0, it.0)));
    for members in strong_components(edges).into_iter().filter(|members| stuck.contains(&FactId(members[0]))) {
        let fact = FactId(members[0]);
        let in_the_loop = |feeder: &Feeder| awaited(*feeder).into_iter().find(|it| members.contains(&it.0));
        let Some((feeder, cause)) = followed(&fact).find_map(|it| Some((*it, in_the_loop(it)?))) else {
            continue;
        };
        let (who, pointer, blocks, cure) = match feeder {
            Feeder::Given => continue,
            Feeder::Chain(chain) => {
                let who = format!("chain {}, which makes its items,", quoted(&content.chains[chain].id));
                (
                    who,
                    format!("/chains/{}/when", chain.0),
                    jobs[&chain].clone(),
                    "add one such item to start with, or change the `when`",
                )
            }
            Feeder::Block(schedule, block) => {
                let (who, cure) = (
                    format!("{}, which would raise it,", named(schedule, block)),
                    "count only the others, or let somebody come whatever the count",
                );
                (who, format!("{}/when", block.pointer), vec![(schedule, block)], cure)
            }
        };
        if blocks.iter().all(|(schedule, block)| !is_allowed(Code::CountFeedsItself, schedule, Some(block))) {
            let [name, other] = [fact, cause].map(|it| quoted(&content.facts[it].id));
            let awaited = if cause == fact {
                "it to rise".to_owned()
            } else {
                format!("{other}, which waits for {name} in turn")
            };
            blocks.iter().for_each(|(_, block)| warnings.count_as_given(Code::CountFeedsItself, block));
            warnings.push(Code::CountFeedsItself, pointer, format!("{name} stays 0: {who} waits for {awaited}"), cure);
        }
    }
}
