//! Random towns, in whole minutes. Times fall on a coarse grid so that blocks often touch and tie.

use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::merged;

pub const LOCATIONS: usize = 4;
pub const HOME: usize = 0;
pub const MINUTES_A_DAY: i64 = 1440;

#[derive(Clone, Debug, Default)]
pub struct When {
    pub weekday: Option<i64>,
    pub is_wet: Option<bool>,
    pub dates: Option<[i64; 2]>,
    pub every: Option<(i64, i64)>,
    pub is_raining: Option<bool>,
    /// One in two. Only blocks have it.
    pub has_a_chance: bool,
    pub any: Vec<When>,
    pub not: Option<Box<When>>,
}

#[derive(Clone, Debug)]
pub struct Period {
    pub start: i64,
    pub length: i64,
    pub when: When,
    /// Whether its start and its end are counted from `dawn`, which is at 00:00, and an hour later in the wet season.
    pub from_dawn: [bool; 2],
}

#[derive(Clone, Debug)]
pub struct Block {
    pub period: Period,
    pub is_open: bool,
    pub priority: i64,
    /// None for `@home`.
    pub location: Option<usize>,
    pub arrive_by: bool,
    pub is_away: bool,
    /// It is in a schedule that is for everyone.
    pub is_shared: bool,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub ends: (usize, usize),
    pub minutes: i64,
    pub is_one_way: bool,
    pub when: When,
    pub hours: Vec<Period>,
}

#[derive(Clone, Debug)]
pub struct Town {
    pub blocks: Vec<Block>,
    pub links: Vec<Link>,
    pub hours: Vec<Vec<Period>>,
    pub is_raining: bool,
    /// Each with its home.
    pub moves: Vec<(When, usize)>,
}

fn plain_when(weight: f64) -> impl Strategy<Value = When> {
    let date = || prop_oneof![3 => 1..4_i64, 1 => -3..0_i64];
    let parts = (
        weighted(2.0 * weight, 0..3_i64),
        weighted(weight, any::<bool>()),
        weighted(weight, [date(), date()]),
        weighted(weight, (1..4_i64, -2..3_i64)),
        weighted(1.5 * weight, any::<bool>()),
    );
    parts.prop_map(|(weekday, is_wet, dates, every, is_raining)| When {
        weekday,
        is_wet,
        dates,
        every,
        is_raining,
        ..When::default()
    })
}

fn when() -> impl Strategy<Value = When> {
    let with_parts = |own: f64, inner: BoxedStrategy<When>| {
        (plain_when(own), weighted(0.12, vec(inner.clone(), 1..4)), weighted(0.1, inner))
            .prop_map(|(own, any, not)| When { any: any.unwrap_or_default(), not: not.map(Box::new), ..own })
    };
    with_parts(0.1, with_parts(0.25, plain_when(0.25).boxed()).boxed())
}

fn period() -> impl Strategy<Value = Period> {
    let length = prop_oneof![3 => (1..7_i64).prop_map(|n| n * 120), 1 => Just(MINUTES_A_DAY), 1 => 1..=MINUTES_A_DAY];
    let start =
        prop_oneof![6 => (0..12_i64).prop_map(|n| n * 120), 2 => (12..=24_i64).prop_map(|n| n * 120), 1 => 0..2880_i64];
    (start, length, when(), [prop::bool::weighted(0.15); 2]).prop_map(|(start, length, when, from_dawn)| {
        let has_room = start <= 1320 && length <= 1300;
        Period { start, length, when, from_dawn: from_dawn.map(|it| it && has_room) }
    })
}

fn block() -> impl Strategy<Value = Block> {
    let priority = prop_oneof![3 => Just(0), 2 => -1..3_i64];
    let flags = [0.35, 0.5, 0.1, 0.2, 0.12].map(prop::bool::weighted);
    (period(), priority, weighted(0.75, 0..LOCATIONS), flags).prop_map(|(mut period, priority, location, flags)| {
        let [is_open, arrive_by, is_away, is_shared, has_a_chance] = flags;
        period.when.has_a_chance = has_a_chance;
        Block { period, is_open, priority, location, arrive_by, is_away, is_shared }
    })
}

/// A ring, so that no schedule is cut off for good, and one shortcut.
fn links() -> impl Strategy<Value = Vec<Link>> {
    let minutes = prop_oneof![0..40_i64, 100..400_i64];
    vec((minutes, prop::bool::weighted(0.3), when(), weighted(0.25, period())), 5).prop_map(|links| {
        let ends = [(0, 1), (1, 2), (2, 3), (3, 0), (0, 2)];
        let link = |((minutes, is_one_way, when, hours), ends): ((_, _, _, Option<Period>), _)| Link {
            ends,
            minutes,
            is_one_way,
            when,
            hours: hours.into_iter().collect(),
        };
        links.into_iter().zip(ends).map(link).collect()
    })
}

pub fn town() -> impl Strategy<Value = Town> {
    (
        vec(block(), 0..8),
        links(),
        vec(vec(period(), 0..3), LOCATIONS),
        any::<bool>(),
        vec((plain_when(0.25), 0..LOCATIONS), 0..3),
    )
        .prop_map(|(blocks, links, hours, is_raining, moves)| Town { blocks, links, hours, is_raining, moves })
}

fn without_nulls(mut value: Value) -> Value {
    value.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    value
}

impl When {
    fn json(&self) -> Value {
        without_nulls(json!({
            "days": self.weekday.map(|day| [format!("d{day}")]),
            "seasons": self.is_wet.map(|is_wet| [if is_wet { "wet" } else { "dry" }]),
            "dates": self.dates,
            "every": self.every.map(|(days, offset)| json!({"days": days, "offset": offset})),
            "facts": self.is_raining.map(|is_raining| json!({"rain": is_raining})),
            "chance": self.has_a_chance.then_some(0.5),
            "any": (!self.any.is_empty()).then(|| Vec::from_iter(self.any.iter().map(Self::json))),
            "not": self.not.as_ref().map(|inner| inner.json()),
        }))
    }
}

impl Period {
    /// An end past midnight is written wrapped where that means the same, and as the small hours otherwise.
    pub fn written_end(&self) -> i64 {
        let end = self.start + self.length;
        let wraps = end >= MINUTES_A_DAY && self.length < MINUTES_A_DAY && (end > 2880 || self.length % 240 == 0);
        if wraps { end - MINUTES_A_DAY } else { end }
    }

    fn json(&self) -> Value {
        let time = |minute: i64, from_dawn| {
            format!("{}{:02}:{:02}", if from_dawn { "dawn+" } else { "" }, minute / 60, minute % 60)
        };
        json!({"start": time(self.start, self.from_dawn[0]), "end": time(self.written_end(), self.from_dawn[1]), "when": self.when.json()})
    }

    /// A whole day that starts past 24:00 would have to end past 48:00.
    fn can_be_written(&self) -> bool {
        self.length < MINUTES_A_DAY || self.start <= MINUTES_A_DAY
    }
}

fn hours_json(hours: &[Period]) -> Option<Vec<Value>> {
    (!hours.is_empty()).then(|| hours.iter().map(Period::json).collect())
}

impl Town {
    pub fn writable(mut self) -> Self {
        self.blocks.retain(|block| block.period.can_be_written());
        let all_hours = self.hours.iter_mut().chain(self.links.iter_mut().map(|link| &mut link.hours));
        all_hours.for_each(|hours| hours.retain(Period::can_be_written));
        self
    }

    pub fn has_shared_blocks(&self) -> bool {
        self.blocks.iter().any(|block| block.is_shared)
    }

    pub fn json(&self) -> Value {
        let block = |(index, block): (usize, &Block)| {
            let keys = json!({
                "id": index.to_string(), "activity": if block.is_away { "away" } else { "idle" },
                "location": block.location.map_or("@home".into(), |it| it.to_string()),
                "priority": block.priority, "arrive_by": block.arrive_by,
            });
            let end = if block.is_open { json!({"end": null}) } else { json!({}) };
            without_nulls(merged(merged(block.period.json(), keys), end))
        };
        let blocks = |are_shared| {
            Vec::from_iter(self.blocks.iter().enumerate().filter(|(_, it)| it.is_shared == are_shared).map(block))
        };
        let mut schedules = vec![json!({"id": "day", "blocks": blocks(false)})];
        schedules
            .extend(self.has_shared_blocks().then(|| json!({"id": "fair", "for": "everyone", "blocks": blocks(true)})));
        let moves = self.moves.iter().map(|(when, home)| json!({"when": when.json(), "home": home.to_string()}));
        let links = self.links.iter().map(|link| {
            without_nulls(json!({
                "from": link.ends.0.to_string(), "to": link.ends.1.to_string(), "minutes": link.minutes,
                "one_way": link.is_one_way, "when": link.when.json(), "hours": hours_json(&link.hours),
            }))
        });
        let location = |(index, hours): (usize, &Vec<Period>)| {
            without_nulls(json!({"id": index.to_string(), "hours": hours_json(hours)}))
        };
        json!({
            "calendar": {
                "weekdays": ["d0", "d1", "d2"], "seasons": [{"id": "wet", "days": 3}, {"id": "dry", "days": 2}],
                "times": {"dawn": {"wet": "01:00", "default": "00:00"}},
            },
            "facts": [{"id": "rain", "default": false}],
            "locations": self.hours.iter().enumerate().map(location).collect::<Vec<_>>(),
            "links": links.collect::<Vec<_>>(),
            "schedules": schedules,
            "npcs": [{"id": "ada", "schedule": "day", "home": HOME.to_string(), "moves": moves.collect::<Vec<_>>()}],
        })
    }
}
