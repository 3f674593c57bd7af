//! `never_finishes`: a chain starts afresh with each stint of its block, and no stint is long enough for its output.

use super::ranking::Survey;
use super::{Warnings, visits};
use crate::check::reasoning::days::DayClasses;
use crate::check::sites::named;
use crate::content::defs::Action;
use crate::content::{Block, Content};
use crate::problem::{Code, quoted};
use crate::time::{DAY, Time, describe_duration};

/// Each output of the block's actions, with the time that the endpoints up to it take, but for those that need not be done again.
fn outputs<'a>(block: &Block, content: &'a Content) -> impl Iterator<Item = (&'a str, Time)> + use<'a> {
    let actions: Vec<&Action> = match block.chain {
        Some(chain) => content.chains[chain].actions.iter().collect(),
        None => content.activities[block.activity].steps.iter().flat_map(|step| &*step.actions).collect(),
    };
    let is_kept = actions.iter().any(|action| action.keeps_progress());
    let timed = actions.into_iter().scan(0, move |redone: &mut Time, action| {
        let endpoint = action.endpoint.as_ref().filter(|_| !action.keeps_progress());
        let total = *redone + Time::from(endpoint.and_then(|it| it.duration_seconds).unwrap_or(0));
        *redone = if is_kept && action.exchanges_goods() { *redone } else { total };
        Some((action, total))
    });
    timed.filter_map(|(action, total)| Some((action.output.as_ref()?.name.as_str(), total)))
}

pub fn check(survey: &Survey, day_classes: &mut DayClasses, warnings: &mut Warnings) {
    let (content, schedule) = (warnings.content, survey.schedule);
    if schedule.blocks.iter().all(|block| outputs(block, content).all(|(_, needed)| needed == 0)) {
        return;
    }
    let mut longest = vec![0; schedule.blocks.len()];
    // An occasion can only break into a stint, so no day is passed over for one that is left out.
    let survey = Survey { left_out: &[], facts: survey.facts.clone(), ..*survey };
    for visit in visits::of(&survey, &[], content, day_classes) {
        let own = &mut longest[visit.occurrence.block.listed];
        *own = (visit.until - visit.from).max(*own);
    }
    // A block that fills a whole day may go on into the next.
    for (block, longest) in schedule.blocks.iter().zip(longest).filter(|(_, longest)| (1..DAY).contains(longest)) {
        let late = outputs(block, content).find(|(_, needed)| *needed > longest);
        if let Some((output, needed)) = late.filter(|_| warnings.wants(Code::NeverFinishes, schedule, block)) {
            let message = format!(
                "{} lasts {} at most without a break, but {} takes {} to make, and is begun afresh each time",
                named(schedule, block),
                describe_duration(longest),
                quoted(output),
                describe_duration(needed),
            );
            let cure = "give its endpoints `keeps_progress`, shorten their `duration_seconds`, or lengthen the block";
            warnings.add(Code::NeverFinishes, block, format!("{}/chain", block.pointer), message, cure);
        }
    }
}
