//! `never_active` for a chain whose requirement cannot hold, and `never_made` for what is used up and not replaced.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

use super::stock::Stock;
use super::{NEVER_HOLDS, Warnings, is_allowed};
use crate::check::Subject;
use crate::check::reasoning::cases::Facts;
use crate::check::reasoning::days::DayClasses;
use crate::check::reasoning::possibility::Possibility;
use crate::check::sites::{chains_of, each_action, named, plans};
use crate::content::{Block, ChainId, Condition, Counted, FactId, FactValue, ItemKind, Schedule};
use crate::problem::{Code, quoted};

/// A count that is always 0, with the reason and the cure.
pub type IdleCounts = BTreeMap<FactId, (String, String)>;

pub fn check<'a>(
    subject: Subject,
    stock: &impl Deref<Target = Stock<'a>>,
    idle: &IdleCounts,
    classes: &mut DayClasses,
    warnings: &mut Warnings,
) {
    let content = subject.content;
    if content.actions().any(|action| action.consumes.is_some()) {
        never_made(subject, stock, warnings);
    }
    let mut explained = BTreeSet::new();
    for (chain, blocks) in jobs(subject) {
        let Some(when) = content.requirement(chain) else { continue };
        let is_meant = blocks.iter().any(|(schedule, block)| is_allowed(Code::NeverActive, schedule, Some(block)));
        if !blocks.iter().any(|(schedule, block)| is_allowed(Code::NoEffect, schedule, Some(block))) {
            low_caps(chain, when, warnings);
        }
        let zeroes: Facts = BTreeSet::from_iter(when.facts_read())
            .into_iter()
            .filter(|it| idle.contains_key(it))
            .map(|it| (it, FactValue::Number(0.0)))
            .collect();
        let mut ask = |wanted: &[(&Condition, bool)], fixed: &[_]| Possibility::of(wanted, fixed, content, classes);
        let (why, cure) = if let Some(why) = ask(&[(when, true)], &[]).why_not() {
            let counts = when.facts_read().find(|fact| content.facts[*fact].count.is_some());
            let note = counts.map(|it| {
                format!(" ({} is a whole number from 0 up to as many as it can count)", quoted(&content.facts[it].id))
            });
            (why.to_owned() + &note.unwrap_or_default(), NEVER_HOLDS.to_owned())
        } else if let Some((fact, _)) = zeroes.first().filter(|_| ask(&[(when, true)], &zeroes).is_ruled_out()) {
            explained.extend(zeroes.iter().map(|(fact, _)| *fact));
            (format!("{} is always 0, since {}", quoted(&content.facts[*fact].id), idle[fact].0), idle[fact].1.clone())
        } else if let Some((schedule, block)) = blocks
            .first()
            .filter(|_| blocks.iter().all(|(_, it)| ask(&[(when, true), (&it.when, true)], &[]).is_ruled_out()))
        {
            (
                format!("its `when` never holds together with that of {}", named(schedule, block)),
                "change one of the two".to_owned(),
            )
        } else {
            continue;
        };
        if !is_meant {
            let message = format!("chain {} never runs: {why}", quoted(&content.chains[chain].id));
            warnings.push(Code::NeverActive, format!("/chains/{}/when", chain.0), message, &cure);
        }
    }
    for (fact, (why, cure)) in idle.iter().filter(|(fact, _)| !explained.contains(fact)) {
        let reads_it = |block: &Block| block.when.facts_read().any(|it| it == *fact);
        let mut readers =
            content.schedules.rows.iter().flat_map(|schedule| schedule.blocks.iter().map(move |it| (schedule, it)));
        if !readers.any(|(schedule, block)| reads_it(block) && is_allowed(Code::NoEffect, schedule, Some(block))) {
            let message = format!("fact {} is always 0, since {why}", quoted(&content.facts[*fact].id));
            warnings.push(Code::NoEffect, format!("/facts/{}/counts", fact.0), message, cure);
        }
    }
}

/// A duty that is to stop at some stock never does, if its output's `cap` stops the stock first.
fn low_caps(chain: ChainId, when: &Condition, warnings: &mut Warnings) {
    let content = warnings.content;
    for (index, output) in
        content.chains[chain].actions.iter().enumerate().filter_map(|(index, it)| Some((index, it.output.as_ref()?)))
    {
        let counts_it = |fact: FactId| matches!(content.facts[fact].count.as_ref().map(|it| &it.of), Some(Counted::Items(filter)) if ItemKind::made_by(output).passes(filter));
        let cap = output.cap.unwrap_or_default();
        let limits =
            when.facts.iter().filter(|(fact, test)| counts_it(*fact) && test.passes(&FactValue::Number(cap.into())));
        if let Some((fact, most)) = limits.filter_map(|(fact, test)| Some((*fact, test.max?))).next() {
            let (name, fact) = (quoted(&output.name), quoted(&content.facts[fact].id));
            let message =
                format!("this makes no {name} while {cap} exist, but its chain goes on until {fact} is over {most}");
            let cure = format!("raise the output's `cap`, as in \"cap\": {}", 2.0 * (most.floor() + 1.0));
            warnings.push(Code::NoEffect, format!("/chains/{}/actions/{index}/output", chain.0), message, &cure);
        }
    }
}

/// Each chain that has a requirement, with the blocks that can come to it.
pub fn jobs(subject: Subject<'_>) -> BTreeMap<ChainId, Vec<(&Schedule, &Block)>> {
    let content = subject.content;
    let with_one = content.chains.iter().filter(|(id, _)| content.requirement(*id).is_some());
    let mut jobs: BTreeMap<_, Vec<_>> = with_one.map(|(id, _)| (id, Vec::new())).collect();
    for (schedule, _) in plans(subject).take(if jobs.is_empty() { 0 } else { usize::MAX }) {
        for block in &schedule.blocks {
            chains_of(block, content)
                .iter()
                .for_each(|chain| jobs.get_mut(chain).into_iter().for_each(|it| it.push((schedule, block))));
        }
    }
    jobs
}

fn never_made(subject: Subject, stock: &Stock, warnings: &mut Warnings) {
    each_action(
        subject,
        |action| action.consumes.is_some(),
        |action, sites, at| {
            let Some(filter) = action.consumes.as_ref().filter(|it| stock.makers(it).next().is_none()) else { return };
            if sites.is_empty() || sites.values().any(|it| is_allowed(Code::NeverMade, it.schedule, Some(it.block))) {
                return;
            }
            let fate = match stock.authored(filter).next() {
                Some(_) => "no action makes one, so the town runs out",
                None => "the town has none, and no action makes one",
            };
            let guess = stock.strangers(filter).next().map(|(.., guess)| guess).unwrap_or_default();
            let name = filter.name.as_deref().unwrap_or("coal");
            let cure = format!("{guess}give some action an `output`, such as \"output\": {{\"name\": \"{name}\"}}");
            sites.values().for_each(|site| warnings.count_as_given(Code::NeverMade, site.block));
            warnings.push(
                Code::NeverMade,
                at.key("consumes"),
                format!("this action uses up an item{}, but {fate}", filter.describe()),
                &cure,
            );
        },
    );
}
