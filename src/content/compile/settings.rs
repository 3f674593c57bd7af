//! The calendar and the facts.

use chrono::NaiveDate;

use super::times::named_times;
use crate::content::defs::{CalendarDef, FactDef};
use crate::content::{Fact, FactValue, Id};
use crate::problem::{At, Code, Problem, quoted};
use crate::time::{Calendar, GREGORIAN_WEEKDAYS};

pub fn calendar(def: &CalendarDef, problems: &mut Vec<Problem>) -> Calendar {
    let calendar = days(def, problems);
    let times = def.times.as_ref().map(|times| named_times(times, &calendar, problems));
    calendar.with_times(times.unwrap_or_default())
}

fn days(def: &CalendarDef, problems: &mut Vec<Problem>) -> Calendar {
    if def.weekdays.is_some() || def.seasons.is_some() {
        let weekdays = match &def.weekdays {
            Some(weekdays) => weekdays.iter().map(Id::to_string).collect(),
            None => GREGORIAN_WEEKDAYS.map(str::to_owned).into(),
        };
        let seasons = match &def.seasons {
            Some(seasons) => seasons.iter().map(|season| (season.id.to_string(), season.days.unwrap_or(1))).collect(),
            None => vec![("year".to_owned(), 365)],
        };
        return Calendar::custom(weekdays, seasons).unwrap_or_default();
    }
    let Some(text) = &def.start_date else { return Calendar::default() };
    text.parse::<NaiveDate>().map(Calendar::gregorian).unwrap_or_else(|_| {
        let message = format!("there is no date {}", quoted(text));
        problems.push(Problem::new(Code::Contract, "/calendar/start_date", message, "write year, month, then day"));
        Calendar::default()
    })
}

pub fn facts(defs: &[FactDef], problems: &mut Vec<Problem>) -> Vec<Fact> {
    let compile = |(index, def): (usize, &FactDef)| {
        let default = def.default.clone().or(def.counts.as_ref().map(|_| FactValue::Number(0.0)));
        let fact = Fact { id: def.id.clone(), default, values: def.values.clone().unwrap_or_default(), count: None };
        let at = At::Text("/facts").index(index);
        match &fact.default {
            Some(text @ FactValue::Text(_)) => problems.extend(fact.admit(text, at.key("default")).err().map(|p| *p)),
            Some(default) if def.values.is_some() => problems.push(Problem::new(
                Code::Contract,
                at.key("values"),
                format!("fact {} has `values`, but its default {default} is not text", quoted(&def.id)),
                "remove `values`, or put the default in double quotes",
            )),
            _ => {}
        }
        fact
    };
    defs.iter().enumerate().map(compile).collect()
}
