//! A condition in words, as a sheet or SQL may write it: `sat or festival`, `coal >= 1 and not winter`.

use serde_json::{Map, Value, json};

use super::sheet::{chance, dates, every, fact_test};

/// What a content's own words mean.
pub trait Words {
    /// The key that a lone word belongs under: `days`, `seasons`, or none for a fact.
    fn key_of(&self, word: &str) -> Option<&'static str>;
    fn is_a_value_of(&self, fact: &str, word: &str) -> bool;
}

fn split<'a>(text: &'a str, word: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let lower = text.to_ascii_lowercase();
    let marks: Vec<_> = lower.match_indices(word).map(|(at, _)| at..at + word.len()).collect();
    let starts = [0].into_iter().chain(marks.clone().into_iter().map(|mark| mark.end));
    starts
        .zip(marks.into_iter().map(|mark| mark.start).chain([text.len()]))
        .map(|(from, until)| text[from..until].trim())
}

pub fn has_alternatives(text: &str) -> bool {
    split(text, " or ").count() > 1
}

/// The conditions of which one must hold. In `weather = rain or sun`, the `or` only lists a second value.
pub fn alternatives(text: &str, words: &dyn Words) -> Vec<Value> {
    let (text, mut choices) = (&text.split_whitespace().collect::<Vec<_>>().join(" "), Vec::<String>::new());
    for choice in split(text, " or ") {
        let first_term = split(choice, " and ").next().unwrap_or_default();
        let goes_on = |last: &&mut String| {
            split(last, " and ")
                .last()
                .and_then(comparison)
                .is_some_and(|(fact, _)| words.is_a_value_of(fact, first_term))
        };
        match choices.last_mut().filter(goes_on) {
            Some(last) => *last += &format!("|{choice}"),
            None => choices.push(choice.to_owned()),
        }
    }
    // `not sat or sun` is as likely to mean neither.
    let is_unclear =
        |[one, next]: &[String; 2]| denial(one).is_some() && split(one, " and ").count() == 1 && denial(next).is_none();
    if choices.array_windows().any(is_unclear) || text.contains(['(', ')']) {
        return vec![json!({"facts": {text: true}})];
    }
    choices.iter().map(|it| all_of(it, words)).collect()
}

fn denial(term: &str) -> Option<&str> {
    after(term, &["not ", "no ", "!"])
}

/// The fact and the test of `coal >= 1`.
fn comparison(term: &str) -> Option<(&str, String)> {
    let signs = [" is ", "==", "=>", "=<", ">=", "<=", "!=", "<>", "=", ">", "<", "≥", "≤", "≠"];
    let (at, sign) = signs.into_iter().filter_map(|sign| Some((term.find(sign)?, sign))).min_by_key(|(at, _)| *at)?;
    let usual = match sign {
        " is " | "==" | "=" => "",
        "=>" => ">=",
        "=<" => "<=",
        other => other,
    };
    Some((term[..at].trim(), format!("{usual}{}", term[at + sign.len()..].trim())))
}

fn after<'a>(text: &'a str, words: &[&str]) -> Option<&'a str> {
    words.iter().find_map(|word| {
        text.get(..word.len()).filter(|it| it.eq_ignore_ascii_case(word)).map(|_| text[word.len()..].trim())
    })
}

/// `and` binds tighter than `or`. What cannot be read is taken for the name of a fact, and gets its error as that.
pub fn condition(text: &str, words: &dyn Words) -> Value {
    let mut choices = alternatives(text, words);
    if choices.len() == 1 { choices.remove(0) } else { json!({"any": choices}) }
}

fn all_of(text: &str, own: &dyn Words) -> Value {
    // A `when` has each key once, so a second goes into a condition of its own.
    const MOST_LEVELS: usize = 8;
    let (mut levels, mut denied) = (vec![Map::new()], Vec::new());
    for words in split(text, " and ") {
        match denial(words).map_or_else(|| Ok(term(words, own)), |rest| Err(term(rest, own))) {
            Err((key, value)) => denied.push(json!({key: value})),
            Ok((key, value)) => {
                if !levels.iter_mut().any(|level| add(level, key, &value)) {
                    levels.push(Map::from_iter([(key.to_owned(), value)]));
                }
            }
        }
        if levels.len() > MOST_LEVELS {
            return json!({"facts": {text: true}});
        }
    }
    let not = if denied.len() > 1 { Some(json!({"any": denied})) } else { denied.pop() };
    levels[0].extend(not.map(|not| ("not".to_owned(), not)));
    let nest = |inner: Map<_, _>, mut outer: Map<_, _>| {
        outer.insert("any".to_owned(), json!([inner]));
        outer
    };
    levels.into_iter().rev().reduce(nest).unwrap_or_default().into()
}

/// False if the condition has that key, or that fact, already.
fn add(condition: &mut Map<String, Value>, key: &str, value: &Value) -> bool {
    match (condition.get_mut(key), value) {
        (None, _) => _ = condition.insert(key.to_owned(), value.clone()),
        (Some(Value::Object(known)), Value::Object(new))
            if key == "facts" && new.keys().all(|it| !known.contains_key(it)) =>
        {
            known.extend(new.clone())
        }
        _ => return false,
    }
    true
}

fn term(words: &str, own: &dyn Words) -> (&'static str, Value) {
    comparison(words)
        .and_then(|(fact, test)| Some(("facts", json!({fact: fact_test(&test).ok()?}))))
        .or_else(|| {
            Some(("chance", chance(after(words, &["chance "]).or(words.ends_with('%').then_some(words))?).ok()?))
        })
        .or_else(|| Some(("dates", dates(after(words, &["dates ", "date "])?).ok()?)))
        .or_else(|| Some(("every", every(after(words, &["every "])?).ok()?)))
        .or_else(|| {
            Some((
                own.key_of(words.split(['|', ',']).next()?.trim())?,
                words.split(['|', ',']).map(str::trim).collect(),
            ))
        })
        .unwrap_or_else(|| ("facts", json!({words: true})))
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Own;

    impl Words for Own {
        fn key_of(&self, word: &str) -> Option<&'static str> {
            match word {
                "sat" | "sun" => Some("days"),
                "winter" => Some("seasons"),
                _ => None,
            }
        }

        fn is_a_value_of(&self, fact: &str, word: &str) -> bool {
            (fact, word) == ("weather", "sun")
        }
    }

    #[test]
    fn words_become_the_keys_that_they_stand_for() {
        for (words, keys) in [
            ("weather is not rain or sun", json!({"facts": {"weather": {"not": ["rain", "sun"]}}})),
            ("coal => 1 or sun", json!({"any": [{"facts": {"coal": {"min": 1}}}, {"days": ["sun"]}]})),
            ("sat, sun and !festival", json!({"days": ["sat", "sun"], "not": {"facts": {"festival": true}}})),
            ("not sat or sun", json!({"facts": {"not sat or sun": true}})),
            ("sat OR festival", json!({"any": [{"days": ["sat"]}, {"facts": {"festival": true}}]})),
            ("coal >= 1 and weather is rain|snow", json!({"facts": {"coal": {"min": 1}, "weather": ["rain", "snow"]}})),
            (
                "sat|sun and not winter and not 30%",
                json!({"days": ["sat", "sun"], "not": {"any": [{"seasons": ["winter"]}, {"chance": 0.3}]}}),
            ),
            ("dates -1 and every 2+1", json!({"dates": [-1], "every": {"days": 2, "offset": 1}})),
            (
                "coal>1 and coal<=5",
                json!({"facts": {"coal": {"min": 1, "not": 1}}, "any": [{"facts": {"coal": {"max": 5}}}]}),
            ),
            ("coal >= lots", json!({"facts": {"coal >= lots": true}})),
        ] {
            assert_eq!(condition(words, &Own), keys, "{words}");
        }
    }
}
