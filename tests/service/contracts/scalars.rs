//! Schemas for the values that proto3 JSON writes as text: 64-bit numbers and bytes.

use prost_reflect::Kind;
use serde_json::{Value, json};

pub fn bounds_of(kind: &Kind) -> Option<(i64, u64)> {
    match kind {
        Kind::Int32 | Kind::Sint32 => Some((i32::MIN.into(), i32::MAX as u64)),
        Kind::Uint32 => Some((0, u32::MAX.into())),
        Kind::Int64 => Some((i64::MIN, i64::MAX as u64)),
        Kind::Uint64 => Some((0, u64::MAX)),
        _ => None,
    }
}

/// In some validators `$` also matches before a last line break.
fn text_like(pattern: &str) -> Value {
    json!({"type": "string", "pattern": format!("^({pattern})$"), "not": {"type": "string", "pattern": "\\n"}})
}

/// In either alphabet, with or without padding.
pub fn base64(is_needed: bool) -> Value {
    let in_alphabet = |signs: &str| {
        let digit = format!("[A-Za-z0-9{signs}]");
        format!("({digit}{{4}})*({digit}{{2}}={{0,2}}|{digit}{{3}}=?)?")
    };
    let mut schema = text_like(&format!("{}|{}", in_alphabet("+/"), in_alphabet("_-")));
    super::derive::merge(&mut schema, json!({"title": "bytes in base64", "examples": ["dG93bg=="]}));
    if is_needed {
        schema["minLength"] = 1.into();
    }
    schema
}

/// Of any length.
pub fn loose_integer(least: i64) -> Value {
    let (pattern, number) = match least {
        0 => ("[0-9]+", json!({"type": "integer", "minimum": 0})),
        _ => ("-?[0-9]+", json!({"type": "integer"})),
    };
    json!({"title": whole_number(least), "examples": ["3600"], "anyOf": [text_like(pattern), number]})
}

fn whole_number(least: i64) -> String {
    if least < 0 { "a whole number".to_owned() } else { format!("a whole number from {least} up") }
}

/// With a name for it.
pub fn canonical_integer(least: i64, most: u64) -> (String, Value) {
    assert!(least <= 1, "no pattern is written for a range that starts at {least}");
    let negative = (least < 0).then(|| format!("-({})", from_1_to(least.unsigned_abs())));
    let choices: Vec<String> =
        negative.into_iter().chain((least <= 0).then(|| "0".to_owned())).chain([from_1_to(most)]).collect();
    let (name, title) = match most {
        u64::MAX => (format!("uint64_from_{least}"), whole_number(least) + " that fits in 64 bits"),
        _ if least == i64::MIN => ("int64".to_owned(), whole_number(least) + " that fits in 64 bits"),
        _ if most == i64::MAX as u64 => (format!("int64_from_{least}"), whole_number(least) + " that fits in 63 bits"),
        _ => (format!("int64_to_{most}"), format!("a whole number from {least} to {most}")),
    };
    let number = json!({"type": "integer", "minimum": least, "maximum": most});
    (name, json!({"title": title, "examples": ["3600"], "anyOf": [text_like(&choices.join("|")), number]}))
}

/// A pattern: the numbers with fewer digits, those that fall below `most` at one of its digits, and itself.
fn from_1_to(most: u64) -> String {
    let digits = most.to_string();
    let shorter = (digits.len() > 1).then(|| format!("[1-9][0-9]{{0,{}}}", digits.len() - 2));
    let below = digits.bytes().enumerate().filter_map(|(index, digit)| {
        let (lowest, digit, rest) = (u8::from(index == 0), digit - b'0', digits.len() - index - 1);
        (digit > lowest).then(|| format!("{}[{lowest}-{}][0-9]{{{rest}}}", &digits[..index], digit - 1))
    });
    shorter.into_iter().chain(below).chain([digits.clone()]).collect::<Vec<_>>().join("|")
}

#[test]
fn a_range_takes_the_same_numbers_as_text() {
    for (least, most) in [(-1000, 1000), (0, 86_400), (1, 7), (i64::MIN, i64::MAX as u64), (1, u64::MAX)] {
        let validator = jsonschema::validator_for(&canonical_integer(least, most).1).unwrap();
        let (least, most) = (i128::from(least), i128::from(most));
        for number in [least, 0, most / 10, most].into_iter().flat_map(|near| near - 1200..near + 1200) {
            assert_eq!(validator.is_valid(&number.to_string().into()), (least..=most).contains(&number), "{number}");
        }
    }
}
