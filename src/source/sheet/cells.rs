//! What people type into cells. Whatever could mean two things is refused, with the cure.

use serde_json::{Value, json};
use unicode_normalization::UnicodeNormalization;

use crate::problem::{At, quoted};
use crate::source::parse_fragment;
use crate::source::workbook::{UNCALCULATED, is_an_error};

/// The error is the rest of a sentence that starts with the cell's text, and the cure.
pub type Reading = Result<Value, (String, String)>;

pub fn refuse<T>(fault: &str, cure: impl Into<String>) -> Result<T, (String, String)> {
    Err((fault.to_owned(), cure.into()))
}

/// In lower case and without spaces, with the digits and signs of other scripts as ours.
pub fn plain(text: &str) -> String {
    let ours = |letter: char| {
        let digit = ['\u{660}', '\u{6f0}', '\u{966}']
            .into_iter()
            .find_map(|zero| char::from_digit((letter as u32).checked_sub(zero as u32)?, 10));
        digit.unwrap_or(if ['−', '–', '—'].contains(&letter) { '-' } else { letter })
    };
    text.nfkc().flat_map(char::to_lowercase).filter(|letter| !letter.is_whitespace()).map(ours).collect()
}

pub fn real(text: &str) -> Result<f64, (String, String)> {
    let digits = plain(text);
    if digits.split_once(',').is_some_and(|(whole, rest)| rest.len() == 3 && !matches!(whole, "0" | "-0" | ""))
        && !digits.contains('.')
    {
        return refuse("could have a decimal comma or a thousands one", "write it without the comma, or with a point");
    }
    let number = digits.replace(',', ".").parse::<f64>().ok().filter(|it| it.is_finite() && !text.trim().contains(' '));
    number.map_or_else(|| refuse("is not a number", "write one such as 2 or 0.5"), Ok)
}

pub fn no_error_value(text: &str) -> Result<(), (String, String)> {
    match text {
        UNCALCULATED => refuse(
            "stands for a formula that was saved without its result",
            "open the workbook in a spreadsheet, and save it again",
        ),
        _ if is_an_error(text) => refuse(
            "is a spreadsheet's error",
            "mend its formula; if it is meant as text, type it again with an apostrophe before any `@` or `=`",
        ),
        _ => Ok(()),
    }
}

pub fn number(text: &str) -> Reading {
    real(text).map(|it| crate::source::number(it).unwrap_or_default())
}

pub fn flag(text: &str) -> Reading {
    // A spreadsheet writes TRUE and FALSE in its own language.
    const YES: [&str; 15] = [
        "true",
        "yes",
        "y",
        "1",
        "x",
        "✓",
        "wahr",
        "ja",
        "vrai",
        "oui",
        "verdadero",
        "vero",
        "waar",
        "истина",
        "verdadeiro",
    ];
    const NO: [&str; 12] = ["false", "no", "n", "0", "falsch", "nein", "faux", "non", "falso", "onwaar", "ложь", "-"];
    match plain(text).as_str() {
        word if YES.contains(&word) => Ok(true.into()),
        word if NO.contains(&word) => Ok(false.into()),
        _ => refuse("is neither yes nor no", "write `yes` or `no`"),
    }
}

/// With a `|` in it, commas are part of the entries.
pub fn list(text: &str) -> impl Iterator<Item = &str> {
    let marks: &[char] = if text.contains('|') { &['|'] } else { &[',', ';', '，', '、'] };
    text.split(marks).map(str::trim).filter(|entry| !entry.is_empty())
}

pub fn position(text: &str) -> Reading {
    let text = text.trim_matches(['[', ']', '(', ')']);
    let mark = ["|", ";", ", ", " ", ","].into_iter().find(|mark| text.contains(mark)).unwrap_or(",");
    text.split(mark).filter(|part| !part.trim().is_empty()).map(number).collect()
}

/// `3..5` or `3-5`.
fn span(text: &str) -> Option<(f64, f64)> {
    let text = plain(text);
    let mut splits = ["...", "..", "-"].into_iter().flat_map(|mark| text.match_indices(mark));
    splits.find_map(|(at, mark)| real(&text[..at]).ok().zip(real(&text[at + mark.len()..]).ok()))
}

pub fn dates(text: &str) -> Reading {
    const MOST_IN_A_RANGE: f64 = 1000.0;
    let mut dates = Vec::new();
    for entry in list(text) {
        match (span(entry), number(entry)) {
            (Some((first, last)), _) if first.fract() == 0.0 && (0.0..MOST_IN_A_RANGE).contains(&(last - first)) => {
                dates.extend((first as i64..=last as i64).map(Value::from));
            }
            (None, Ok(date)) => dates.push(date),
            _ if plain(entry) == "last" => dates.push((-1).into()),
            _ => {
                return refuse(
                    "is not a list of days of the season",
                    "write it like 1|15, 1..7 or -1 for the last, in a cell that is formatted as text",
                );
            }
        }
    }
    Ok(dates.into())
}

/// `30%`, `0.3` or `1 in 3`.
pub fn chance(text: &str) -> Reading {
    let spelt = plain(text);
    let share = spelt.strip_suffix('%').map(|part| (part, "100")).or_else(|| spelt.split_once("in"));
    let odds = share.map_or_else(|| real(text), |(part, whole)| Ok(real(part)? / real(whole)?));
    match odds.ok().filter(|odds| (0.0..=1.0).contains(odds)) {
        Some(odds) => Ok(crate::source::number(odds).unwrap_or_default()),
        None => refuse("is not a chance", "write it like 30%, 0.3 or `1 in 3`"),
    }
}

/// Whom a schedule is `for`.
pub fn participants(text: &str) -> Value {
    let is_everyone = ["everyone", "everybody", "all"].contains(&plain(text).as_str());
    if is_everyone { "everyone".into() } else { json!({"npcs": list(text).collect::<Value>()}) }
}

pub fn every(text: &str) -> Reading {
    let spelt = plain(text).replace("days", "").replace("offset", "+");
    let (days, offset) = spelt.split_once('+').unwrap_or((&spelt, "0"));
    match (days.trim_end_matches(',').parse::<i64>(), offset.parse::<i64>()) {
        (Ok(days), Ok(offset)) => Ok(json!({"days": days, "offset": offset})),
        _ => refuse("is not a cycle of days", "write 10 for days 0, 10, 20 and so on, or 10+2 for days 2, 12, 22"),
    }
}

/// Values stay text until the fact's type is known.
pub fn fact_test(text: &str) -> Reading {
    let after = |marks: &[&str]| {
        marks.iter().find_map(|mark| {
            text.get(..mark.len()).filter(|it| it.eq_ignore_ascii_case(mark)).map(|_| text[mark.len()..].trim())
        })
    };
    let values = |text: &str| {
        let is_two_numbers =
            text.split_once(',').is_some_and(|(a, b)| [a, b].iter().all(|it| it.parse::<i64>().is_ok()));
        if is_two_numbers {
            let cure = format!(
                "write {} for one number, or {} for two",
                quoted(&text.replace(',', ".")),
                quoted(&text.replace(',', "|"))
            );
            return refuse("could be one number or two", cure);
        }
        let mut all: Vec<Value> = list(text).map(Value::from).collect();
        Ok(if all.len() == 1 { all.remove(0) } else { all.into() })
    };
    Ok(match () {
        () if let Some(rest) = after(&["not ", "!=", "<>", "≠", "!"]) => json!({"not": values(rest)?}),
        () if let Some(rest) = after(&[">=", "≥"]).or_else(|| text.strip_suffix('+').filter(|it| real(it).is_ok())) =>
        {
            json!({"min": number(rest)?})
        }
        () if let Some(rest) = after(&["<=", "≤"]) => json!({"max": number(rest)?}),
        () if let Some(rest) = after(&[">"]) => json!({"min": number(rest)?, "not": number(rest)?}),
        () if let Some(rest) = after(&["<"]) => json!({"max": number(rest)?, "not": number(rest)?}),
        () if let Some((min, max)) = span(text) => {
            json!({"min": crate::source::number(min), "max": crate::source::number(max)})
        }
        () => values(text)?,
    })
}

/// A fact's type is that of its default, so only words that can mean nothing else are taken for yes and no.
pub fn fact_default(text: &str) -> Value {
    let as_a_flag = || flag(text).ok().filter(|_| text.chars().count() > 1);
    number(text).ok().or_else(as_a_flag).unwrap_or_else(|| text.into())
}

pub fn json(text: &str) -> Reading {
    match parse_fragment(text, At::ROOT) {
        (Some(value @ (Value::Array(_) | Value::Object(_))), problems) if problems.is_empty() => Ok(value),
        (_, problems) => {
            let cause = problems.first().map_or(String::new(), |it| format!(" ({})", it.hint));
            refuse(&format!("is not a JSON list or object{cause}"), "write it as this key is written in a JSON seed")
        }
    }
}

pub fn keys(text: &str) -> Reading {
    match parse_fragment(text, At::ROOT) {
        (Some(keys @ Value::Object(_)), problems) if problems.is_empty() => Ok(keys),
        (None, problems) if !problems.is_empty() => {
            refuse(&format!("is not a JSON object ({})", problems[0].hint), r#"write it like {"radius": 2}"#)
        }
        _ => refuse("is not a JSON object", r#"write it like {"radius": 2}"#),
    }
}
