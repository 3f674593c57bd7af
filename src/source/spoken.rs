//! A condition in words, as a sheet or SQL may write it: `sat or festival`, `coal >= 1 and not winter`.

use serde_json::{Map, Value, json};

use super::sheet::{chance, dates, every, fact_test};

/// The key that a lone word belongs under: `days`, `seasons`, or none for a fact.
pub type KeyOf<'a> = &'a dyn Fn(&str) -> Option<&'static str>;

fn split<'a>(text: &'a str, word: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let lower = text.to_ascii_lowercase();
    let marks: Vec<_> = lower.match_indices(word).map(|(at, _)| at..at + word.len()).collect();
    let starts = [0].into_iter().chain(marks.clone().into_iter().map(|mark| mark.end));
    starts
        .zip(marks.into_iter().map(|mark| mark.start).chain([text.len()]))
        .map(|(from, until)| text[from..until].trim())
}

pub fn alternatives(text: &str) -> impl Iterator<Item = &str> {
    split(text, " or ")
}

fn after<'a>(text: &'a str, words: &[&str]) -> Option<&'a str> {
    words.iter().find_map(|word| {
        text.get(..word.len()).filter(|it| it.eq_ignore_ascii_case(word)).map(|_| text[word.len()..].trim())
    })
}

/// `and` binds tighter than `or`. What cannot be read is taken for the name of a fact, and gets its error as that.
pub fn condition(text: &str, key_of: KeyOf) -> Value {
    let mut choices: Vec<Value> = alternatives(text).map(|it| all_of(it, key_of)).collect();
    if choices.len() == 1 { choices.remove(0) } else { json!({"any": choices}) }
}

fn all_of(text: &str, key_of: KeyOf) -> Value {
    // A `when` has each key once, so a second goes into a condition of its own.
    const MOST_LEVELS: usize = 8;
    let (mut levels, mut denied) = (vec![Map::new()], Vec::new());
    for words in split(text, " and ") {
        match after(words, &["not ", "no "]).map_or_else(|| Ok(term(words, key_of)), |rest| Err(term(rest, key_of))) {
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

fn term(words: &str, key_of: KeyOf) -> (&'static str, Value) {
    let test = || {
        let signs = [" is ", "==", ">=", "<=", "!=", "<>", "=", ">", "<", "≥", "≤", "≠"];
        let (at, sign) =
            signs.into_iter().filter_map(|sign| Some((words.find(sign)?, sign))).min_by_key(|(at, _)| *at)?;
        let rest = if [" is ", "==", "="].contains(&sign) { &words[at + sign.len()..] } else { &words[at..] };
        Some(("facts", json!({words[..at].trim(): fact_test(rest.trim()).ok()?})))
    };
    test()
        .or_else(|| {
            Some(("chance", chance(after(words, &["chance "]).or(words.ends_with('%').then_some(words))?).ok()?))
        })
        .or_else(|| Some(("dates", dates(after(words, &["dates ", "date "])?).ok()?)))
        .or_else(|| Some(("every", every(after(words, &["every "])?).ok()?)))
        .or_else(|| Some((key_of(words.split('|').next()?.trim())?, words.split('|').map(str::trim).collect())))
        .unwrap_or_else(|| ("facts", json!({words: true})))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_become_the_keys_that_they_stand_for() {
        let key_of = |word: &str| match word {
            "sat" | "sun" => Some("days"),
            "winter" => Some("seasons"),
            _ => None,
        };
        for (words, keys) in [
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
            assert_eq!(condition(words, &key_of), keys, "{words}");
        }
    }
}
