//! What a heading means, however it is spelt.

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::cells::{self, Reading};
use crate::problem::{nearest, quoted};
use crate::time::{HOUR, MINUTE, Time};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Column {
    Npc,
    Schedule,
    /// A part of `start` or `end`, in this unit.
    Time(&'static str, Time),
    Axis(usize),
    /// The keys down to its value, in a block.
    OfBlock(Vec<String>),
    OfSchedule(Vec<String>),
}

/// The plain headings in the order of an export, each with its other spellings.
pub const HEADINGS: [(&str, &str); 32] = [
    ("schedule", "scheduleid schedulename"),
    ("npc", "npcid npcname character who"),
    ("extend", "extends extendid"),
    ("jitter_minutes", "jitter"),
    ("id", "block blockid blockname"),
    ("start", "starttime timestart starts startsat startat from begin begins"),
    ("end", "endtime timeend ends endsat endat to until finish"),
    ("activity", "activitytype activityid"),
    ("location", "locationid place where"),
    ("location_choices", "locations choices"),
    ("interaction_tag", "tag interaction"),
    ("animation_tag", "animation"),
    ("priority", ""),
    ("arrive_by", ""),
    ("chain", "chainid"),
    ("with", "withnpcs"),
    ("yields_to_needs", ""),
    ("x", ""),
    ("y", ""),
    ("z", ""),
    ("position", ""),
    ("radius", ""),
    ("days", "day weekday weekdays dayofweek daysofweek"),
    ("seasons", "season month months"),
    ("dates", "date"),
    ("every", "everydays"),
    ("allow", ""),
    ("start_hour", "starthours hourstart"),
    ("end_hour", "endhours hourend"),
    ("start_minute", "startminutes startmin minutestart"),
    ("end_minute", "endminutes endmin minuteend"),
    ("json", ""),
];

fn squeezed(heading: &str) -> String {
    heading.nfkc().flat_map(char::to_lowercase).filter(|letter| letter.is_alphanumeric()).collect()
}

fn names_another_unit(heading: &str, remark: &str) -> bool {
    let own = match heading {
        "every" => "day",
        "start_hour" | "end_hour" => "hour",
        "start_minute" | "end_minute" | "jitter_minutes" => "min",
        _ => return false,
    };
    ["sec", "min", "hour", "day", "week", "month", "year"].iter().any(|unit| *unit != own && remark.starts_with(unit))
}

fn path(keys: &[&str]) -> Vec<String> {
    keys.iter().map(|key| (*key).to_owned()).collect()
}

impl Column {
    pub fn headed(heading: &str) -> Option<Self> {
        if let Some((prefix, rest)) = heading.split_once(':').map(|(prefix, rest)| (squeezed(prefix), rest.trim())) {
            match prefix.as_str() {
                "fact" | "facts" if !rest.is_empty() => return Some(Self::OfBlock(path(&["when", "facts", rest]))),
                "meta" if !rest.is_empty() => return Some(Self::OfBlock(path(&["meta", rest]))),
                "schedule" if squeezed(rest) == "json" => return Some(Self::OfSchedule(Vec::new())),
                "schedule" if squeezed(rest) == "allow" => return Some(Self::OfSchedule(path(&["allow"]))),
                _ => {}
            }
        }
        let known = |spelt: String| {
            let is_it = |(name, others): &&(&str, &str)| {
                squeezed(name) == spelt || others.split_whitespace().any(|it| it == spelt)
            };
            HEADINGS.iter().find(is_it).map(|(name, _)| *name)
        };
        // A remark such as `(HH:MM)` may follow.
        let with_a_remark = || {
            let (name, remark) = heading.split_once('(')?;
            known(squeezed(name)).filter(|name| !names_another_unit(name, &squeezed(remark)))
        };
        Some(match known(squeezed(heading)).or_else(with_a_remark)? {
            "npc" => Self::Npc,
            "schedule" => Self::Schedule,
            "start_hour" => Self::Time("start", HOUR),
            "end_hour" => Self::Time("end", HOUR),
            "start_minute" => Self::Time("start", MINUTE),
            "end_minute" => Self::Time("end", MINUTE),
            "x" => Self::Axis(0),
            "y" => Self::Axis(1),
            "z" => Self::Axis(2),
            "json" => Self::OfBlock(Vec::new()),
            key @ ("extend" | "jitter_minutes") => Self::OfSchedule(path(&[key])),
            key @ ("days" | "seasons" | "dates" | "every") => Self::OfBlock(path(&["when", key])),
            key => Self::OfBlock(path(&[key])),
        })
    }

    pub fn hint_for(heading: &str) -> String {
        if let Some((name, _)) = heading.split_once('(').filter(|(name, _)| Self::headed(name).is_some()) {
            return format!("head it {}, with jitter in minutes and cycles in days", quoted(name.trim()));
        }
        let own = format!("for notes or data of your own, head it {}", quoted(&format!("meta:{heading}")));
        match nearest(&heading.replace(' ', "_"), HEADINGS.iter().map(|(name, _)| *name)) {
            Some(near) => format!("did you mean {}? Else, {own}", quoted(near)),
            None => format!("{own}; for a fact, {}", quoted(&format!("fact:{heading}"))),
        }
    }

    /// The keys of a block that it fills.
    pub fn path(&self) -> Vec<&str> {
        match self {
            Self::Npc | Self::Schedule => vec!["id"],
            Self::Time(key, _) => vec![key],
            Self::Axis(_) => vec!["position"],
            Self::OfBlock(path) | Self::OfSchedule(path) => path.iter().map(String::as_str).collect(),
        }
    }

    pub fn is_of_the_block(&self) -> bool {
        !matches!(self, Self::Npc | Self::Schedule | Self::OfSchedule(_))
    }

    /// Null for a cell that says "no condition".
    pub fn read(&self, text: &str) -> Reading {
        match (self, &self.path()[..]) {
            (Self::Time(_, unit), _) => cells::seconds(text, *unit),
            (Self::Axis(_), _) | (_, ["priority" | "radius" | "jitter_minutes"]) => cells::number(text),
            (_, []) => cells::json(text),
            (_, [key @ ("start" | "end")]) => cells::clock(text, key),
            (_, ["arrive_by"]) => cells::flag(text),
            (_, ["position"]) => cells::position(text),
            (_, ["with" | "allow" | "location_choices"]) => Ok(cells::list(text).collect()),
            (_, ["when", ..]) if ["all", "any"].contains(&text.to_lowercase().as_str()) => Ok(Value::Null),
            (_, ["when", "days"]) if ["daily", "everyday"].contains(&squeezed(text).as_str()) => Ok(Value::Null),
            (_, ["when", "days" | "seasons"]) => Ok(cells::list(text).collect()),
            (_, ["when", "dates"]) => cells::dates(text),
            (_, ["when", "every"]) => cells::every(text),
            (_, ["when", "facts", _]) => cells::fact_test(text),
            _ => Ok(text.into()),
        }
    }
}
