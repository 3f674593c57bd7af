//! No text makes the checks panic or lose their place.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};
use townclock::{Query, Subject, Town};

use crate::support::*;

const EVERY_KEY: &str = include_str!("../fixtures/every_key.json");

fn pointers(value: &Value, here: String, all: &mut Vec<String>) {
    match value {
        Value::Object(keys) => keys.iter().for_each(|(key, value)| pointers(value, format!("{here}/{key}"), all)),
        Value::Array(list) => {
            list.iter().enumerate().for_each(|(at, value)| pointers(value, format!("{here}/{at}"), all))
        }
        _ => {}
    }
    all.push(here);
}

fn load_and_ask(text: &[u8]) {
    match Town::from_json("town.json", text) {
        Ok(town) => {
            for (npc, hour) in town.npc_ids().flat_map(|npc| [2, 9, 19].map(|hour| (npc, hour))) {
                let mut query = Query::new(Subject::Npc(npc.into()), hour * HOUR);
                query.current_location_id =
                    town.resolve(&query).unwrap().block.map(|block| block.location_id.to_string());
                query.explain = true;
                assert_eq!(town.resolve(&query).unwrap().issues, []);
            }
        }
        Err(invalid) => {
            for problem in invalid.problems {
                assert!(problem.line > 0 && !problem.hint.is_empty(), "{problem}");
                assert!(
                    !problem.message.contains("cannot be read"),
                    "the schema let through what Rust refuses: {problem}"
                );
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn any_value_in_any_place_gives_a_town_or_placed_problems(edits in prop::collection::vec((any::<Index>(), select(vec![
        json!(null), json!(true), json!(0), json!(-1), json!(0.5), json!(1e300), json!(70_000), json!(""), json!(" "),
        json!("@"), json!("é"), json!("48:00"), json!([]), json!([[]]), json!([null]), json!([1, 2]), json!({}), json!({"a/~": 1}),
    ])), 1..3)) {
        let mut content: Value = serde_json::from_str(EVERY_KEY).unwrap();
        for (place, value) in edits {
            let mut all = Vec::new();
            pointers(&content, String::new(), &mut all);
            if let Some(old) = content.pointer_mut(&all[place.index(all.len())]) {
                *old = value;
            }
        }
        load_and_ask(content.to_string().as_bytes());
    }

    #[test]
    fn any_damage_to_the_bytes_does_too(place in any::<Index>(), length in 0..4_usize, junk in prop::collection::vec(any::<u8>(), 0..3)) {
        let mut bytes = SMITH.replace("Brann", "Brånn 鍛").into_bytes();
        let start = place.index(bytes.len() - length);
        bytes.splice(start..start + length, junk);
        load_and_ask(&bytes);
    }
}

#[test]
fn the_town_that_the_edits_start_from_is_sound() {
    assert_eq!(Town::from_json("every_key.json", EVERY_KEY).unwrap().npc_ids().count(), 4);
}

/// Text from the pieces that a parser gives meaning to, with any other bytes between.
fn pieces(known: &'static str) -> impl Strategy<Value = Vec<u8>> {
    let known = select(known.split('~').collect::<Vec<_>>()).prop_map(|piece| piece.as_bytes().to_vec());
    let piece = prop_oneof![12 => known, 1 => prop::collection::vec(any::<u8>(), 1..3)];
    prop::collection::vec(piece, 0..24)
        .prop_flat_map(|all| (0..=all.len()).prop_map(move |count| all[..count].concat()))
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn the_fuzz_targets_find_nothing(
        time in pieces("0~7~24~59~:~ ~-~+~pm~day~year~fri~feb~noon~T~2001~9223372036854775807~999999999999~é"),
        sheet in pieces(",~,~,~;~\"~\n~\r~ ~'~#~|~..~-~+~>=~not ~1~8:30~1e999~99999999999999999999~{~}~npc~start~ada~時~ at ~(~)~;~mon ~weekdays~Total~\u{feff}"),
        sql in pieces(";~;~'~\"~`~[~]~--~/*~*/~\n~ ~SELECT~é~-~/~*"),
        save in prop::collection::vec(any::<u8>(), 0..9),
    ) {
        townclock::fuzz::times(&time);
        townclock::fuzz::sheet(&sheet);
        townclock::fuzz::sql(&sql);
        townclock::fuzz::save(&save);
    }
}
