//! SQL is forgiving about the letter case of fixed words: `'Work'`, `["Mon"]`, `{"action": "LOCATE"}`.

use serde_json::{Map, Value};

use crate::content::ActivityKind;
use crate::time::Calendar;

/// The content's own words, which keep their case.
#[derive(Default)]
pub(super) struct Spellings {
    weekdays: Vec<String>,
    seasons: Vec<String>,
    activities: Vec<String>,
}

impl Spellings {
    pub fn learn_calendar(&mut self, calendar: Option<&Value>) {
        let list = |key| calendar.and_then(|calendar| calendar[key].as_array()).into_iter().flatten();
        let names = |key, gregorian: &[String]| {
            let own: Vec<String> =
                list(key).filter_map(|it| it.get("id").unwrap_or(it).as_str()).map(str::to_owned).collect();
            if own.is_empty() { gregorian.to_vec() } else { own }
        };
        let gregorian = Calendar::default();
        (self.weekdays, self.seasons) =
            (names("weekdays", gregorian.weekdays()), names("seasons", gregorian.seasons()));
    }

    pub fn learn_activities(&mut self, activities: &[Map<String, Value>]) {
        self.activities = activities.iter().filter_map(|it| it.get("id")?.as_str()).map(str::to_owned).collect();
    }

    pub fn forgive(&self, entity: &mut Map<String, Value>) {
        for (key, value) in entity {
            self.forgive_under(key, value, false);
        }
    }

    fn forgive_under(&self, key: &str, value: &mut Value, is_in_action: bool) {
        match value {
            // These hold the designer's own keys, which only look like ours.
            _ if ["meta", "facts", "places", "waypoints", "endpoint"].contains(&key) => {}
            Value::Array(entries) => entries.iter_mut().for_each(|entry| self.forgive_under(key, entry, is_in_action)),
            Value::Object(keys) => {
                keys.iter_mut().for_each(|(inner, value)| self.forgive_under(inner, value, key == "actions"));
            }
            Value::String(word) => {
                *word = self.respelt(key, word, is_in_action).unwrap_or_else(|| std::mem::take(word))
            }
            _ => {}
        }
    }

    fn respelt(&self, key: &str, word: &str, is_in_action: bool) -> Option<String> {
        let lower = || word.trim().to_lowercase();
        let is_among = |names: &[String]| names.iter().any(|name| name == word.trim());
        let alike = |names: &[String]| names.iter().find(|name| name.to_lowercase() == lower()).cloned();
        match key {
            "action" if is_in_action => Some(lower()),
            "look" | "mount" | "ownership" | "physics" | "yields_to_needs" | "allow" => Some(lower()),
            "activity" | "like" if !is_among(&self.activities) => {
                Some(lower()).filter(|it| it.parse::<ActivityKind>().is_ok())
            }
            "days" if !is_among(&self.weekdays) => alike(&self.weekdays),
            "seasons" if !is_among(&self.seasons) => alike(&self.seasons),
            _ => None,
        }
    }
}
