//! Each mistake is reported once, with its code, its line and a hint.

use townclock::{Problem, Town};

use crate::support::SMITH;

fn problems(json: impl AsRef<[u8]>) -> Vec<Problem> {
    Town::from_json("town.json", json).map_or_else(|invalid| invalid.problems, |town| town.warnings().to_vec())
}

/// Makes one edit to the smith's town. The problem must be on the line that has `blamed`, and say `words`.
#[track_caller]
fn check_at(right: &str, wrong: &str, blamed: &str, code: &str, words: &str) {
    assert!(SMITH.contains(right), "{right}");
    let text = SMITH.replacen(right, wrong, 1);
    let line = text[..text.find(blamed).unwrap()].matches('\n').count() as u32 + 1;
    let found = problems(&text);
    assert_eq!(found.iter().map(|it| (it.code.as_str(), it.line)).collect::<Vec<_>>(), [(code, line)], "{found:#?}");
    assert!(found[0].to_string().contains(words), "{}", found[0]);
    assert!(!found[0].hint.is_empty() && found[0].file == "town.json");
}

#[track_caller]
fn check(right: &str, wrong: &str, code: &str, words: &str) {
    check_at(right, wrong, wrong, code, words);
}

#[track_caller]
fn check_added(section: &str, code: &str, words: &str) {
    check(r#""format": 1"#, &format!(r#""format": 1, {section}"#), code, words);
}

#[test]
fn the_smiths_town_is_sound() {
    assert_eq!(problems(SMITH), []);
}

#[test]
fn broken_json() {
    check(r#""id": "lunch","#, r#""id": "lunch""#, "syntax", "comma");
    check(r#""id": "lunch""#, "'id': 'lunch'", "syntax", "double quotes");
    check(r#""id": "lunch""#, "“id”: “lunch”", "syntax", "curly");
    check(r#""priority": 1"#, r#""priority": 1e999"#, "syntax", "too large");
    check(r#""id": "lunch""#, r#""id": "lunch", "start": "11:00""#, "duplicate_key", "`start`");
    let meta_twice = r#"{"schedules": [{"id": "s", "extend": "t", "meta": {"k": "1", "k": "2"}}]}"#;
    assert!(problems(meta_twice).iter().any(|it| it.code.as_str() == "duplicate_key"));
    assert_eq!(problems(" // nothing")[0].code.as_str(), "syntax");
    assert_eq!(problems("[".repeat(100_000))[0].code.as_str(), "syntax");
}

#[test]
fn keys_that_the_contract_does_not_know() {
    check(r#""priority""#, r#""priorty""#, "contract", "did you mean `priority`?");
    check(r#""location": "@work""#, r#""locaton": "@work""#, "contract", "did you mean `location`?");
    check(r#""interaction_tag": "Bed""#, r#""interation_tag": "Bed""#, "contract", "`interaction_tag`");
    check(r#""home": "cottage""#, r#""hoem": "cottage""#, "contract", "did you mean `home`?");
    check(r#""name": "Brann""#, r#""portrait": "brann.png""#, "contract", "goes under `meta`");
}

#[test]
fn values_that_the_contract_refuses() {
    check(r#""end": "13:00""#, r#""end": "200:00""#, "contract", "a time from 00:00 to 48:00");
    check(r#""start": "12:00""#, r#""start": 1200"#, "contract", "08:30");
    check(r#""end": "13:00""#, r#""end": "37:00""#, "contract", "longer than 24 hours");
    check(r#""priority": 1"#, r#""priority": "1""#, "contract", "remove the quotes");
    check(r#""days": ["sun"]"#, r#""days": "sun""#, "contract", "must be a list");
    check(r#""days": ["sun"]"#, r#""days": []"#, "contract", "leave it out");
    check(r#""id": "lunch""#, r#""id": "a/b""#, "contract", "an id");
    check(r#""Bed"}"#, r#""Bed..Single"}"#, "contract", "a tag");
    check(r#"[40, 10]"#, r#"[40, "ten"]"#, "contract", "entry 2 of `position`");
    check(r#""format": 1"#, r#""format": 2"#, "contract", "newer");

    check(r#""time_scale": 20"#, r#""time_scale": 0"#, "contract", "more than 0");
    check(r#"{"max": 3}"#, r#"{"min": 4, "max": 3}"#, "contract", "swap");
    check(r#"{"max": 3}"#, r#""three""#, "contract", "is a number");
    check(r#""weather": "rain""#, r#""weather": {"min": 1}"#, "contract", "not a number");
    check(r#""to": "tavern""#, r#""to": "tavern"}, {"from": "forge", "to": "forge""#, "contract", "itself");
    assert!(problems(r#"{"calendar": {"start_date": "2001-02-30"}}"#)[0].message.contains("no date"));
    assert!(
        problems(r#"{"calendar": {"start_date": "2001-02-03", "weekdays": ["a"]}}"#)[0].message.contains("Gregorian")
    );
    assert!(problems("[]")[0].message.contains("must be an object"));
}

#[test]
fn mistakes_in_actions_name_the_action_and_the_key() {
    let chain = |action: &str| format!(r#""chains": [{{"id": "c", "actions": [{action}]}}]"#);
    check_added(&chain(r#"{"action": "locate_in_zoen", "zone": 1}"#), "contract", "did you mean `locate_in_zone`?");
    check_added(&chain(r#"{"action": "locate_in_zone", "zoen": 1}"#), "contract", "did you mean `zone`?");
    check_added(&chain(r#"{"action": "idle", "zone": 1}"#), "contract", "action `idle` has no key `zone`");
    check_added(&chain(r#"{"action": "seek"}"#), "contract", "has no `target`");
    check_added(&chain(r#"{"action": "seek", "target": {"npc": "bran"}}"#), "unknown_reference", "`brann`");
    check_added(&chain(r#"{"action": "seek", "target": {"npc": "brann"}, "vel_lerp": 2}"#), "contract", "at most 1");
    check_added(&chain(r#""idle""#), "contract", "must be an object");
}

#[test]
fn names_that_nothing_declares_get_the_nearest() {
    check(
        r#""eat", "location": "tavern""#,
        r#""eat", "location": "tavren""#,
        "unknown_reference",
        "did you mean `tavern`?",
    );
    check(r#""activity": "eat""#, r#""activity": "Eat""#, "unknown_reference", "did you mean `eat`?");
    check(r#""days": ["sun"]"#, r#""days": ["sunday"]"#, "unknown_reference", "did you mean `sun`?");
    check(r#""weather": "rain""#, r#""wether": "rain""#, "unknown_reference", "did you mean `weather`?");
    check(r#""weather": "rain""#, r#""weather": "rian""#, "unknown_reference", "did you mean `rain`?");
    check(r#""default": "sun""#, r#""default": "sunny""#, "unknown_reference", "did you mean `sun`?");
    check(r#""schedule": "smith""#, r#""schedule": "smyth""#, "unknown_reference", "did you mean `smith`?");
    check(r#""to": "tavern""#, r#""to": "tavrn""#, "unknown_reference", "did you mean `tavern`?");
    check(r#""work": "forge""#, r#""work": "froge""#, "unknown_reference", "did you mean `forge`?");
    check(r#""priority": 1"#, r#""priority": 1, "chain": "c""#, "unknown_reference", "no chain is declared");
    check(r#""@work""#, r#""work" "#, "unknown_reference", "did you mean `@work`?");
    check("@work", "@wrok", "unknown_reference", "did the block mean `@work`?");
}

#[test]
fn two_things_with_one_id() {
    check(r#""id": "evening""#, r#""id": " lunch""#, "duplicate_id", "two blocks called `lunch`");
    check(r#""id": "cot","#, r#""id":"anvil","#, "duplicate_id", "two items");
    check(r#""to": "tavern""#, r#""to": "tavern"}, {"from": "tavern", "to": "forge""#, "duplicate_id", "two links");
    let twins = r#"{"schedules": [{"id": "s", "blocks": [{"start": "08:00", "activity": "idle", "location": "a"},
                                                        {"start": "8:00", "activity": "idle", "location": "b"}]}]}"#;
    assert!(problems(twins)[0].hint.contains("give this one an `id`"));
}

#[test]
fn blocks_that_cannot_work() {
    check_at(
        r#""interaction_tag": "Bed""#,
        r#""priority": 0"#,
        r#""id": "night""#,
        "missing_interaction_tag",
        "`night`",
    );
    check(r#""12:00", "end": "13:00""#, r#""00:00", "end": "00:00""#, "empty_block", "`00:00`-`24:00`");
    check(r#""end": "02:00""#, r#""end": "11:00""#, "empty_block", "covers no time");
    check_at(r#", {"from": "forge", "to": "tavern"}"#, "", r#""id": "lunch""#, "no_route", "`tavern`");
    check_at(r#""to": "tavern""#, r#""to": "tavern", "one_way": true"#, r#""id": "lunch""#, "no_route", "and back");
}

#[test]
fn chains_that_lead_back_to_themselves() {
    let idle = r#""actions": [{"action": "idle"}]"#;
    check_added(&format!(r#""chains": [{{"id": "a", "otherwise": "a", {idle}}}]"#), "chain_cycle", "`a`");
    let branch = r#"{"action": "distance_check", "target": {"object": "p"}, "threshold": 1, "near": "b", "far": "b"}"#;
    let chains =
        format!(r#""chains": [{{"id": "a", "actions": [{branch}]}}, {{"id": "b", "otherwise": "a", {idle}}}]"#);
    check_added(&chains, "chain_cycle", "through `b`");
}

#[test]
fn a_wrap_of_nearly_a_day_is_a_warning_that_allow_silences() {
    check(r#""end": "13:00""#, r#""end": "11:00", "radius": 0"#, "long_wrap", "23 h");
    let allowed = problems(SMITH.replace(r#""end": "13:00""#, r#""end": "11:00", "allow": ["long_wrap"]"#));
    assert_eq!(
        allowed.iter().map(|it| it.code.as_str()).collect::<Vec<_>>(),
        ["never_active"],
        "what it would have hidden"
    );
}

#[test]
fn one_mistake_hides_no_other() {
    let text = SMITH
        .replace(
            r#""end": "13:00", "activity": "eat", "location": "tavern""#,
            r#""end": "x", "activity": "eat", "location": "inn""#,
        )
        .replace("priority", "priorty")
        .replace(r#""id": "cot","#, r#""id": "anvil","#);
    let found: Vec<_> = problems(text).iter().map(|it| format!("{} {}", it.code.as_str(), it.pointer)).collect();
    let expected = [
        "duplicate_id /items/2/id",
        "contract /schedules/0/blocks/1/end",
        "unknown_reference /schedules/0/blocks/1/location",
        "contract /schedules/0/blocks/3/priorty",
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let text = "// Zoë's town\n{\"$schema\": \"x\", \"npcs\": [\n  {\"id\": \"Zoë\", \"speed\": 2.0, \"schedule\": \"nope\",},\n]}";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    let saved: [Vec<u8>; 6] = [
        text.into(),
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for bytes in saved {
        let found = problems(bytes);
        assert_eq!(
            (found.len(), found[0].code.as_str(), found[0].line, found[0].column),
            (1, "unknown_reference", 3, 43)
        );
    }
    let latin_1 = &problems(b"{\"npcs\":\n[{\"id\": \"Zo\xeb\"}]}")[0];
    assert_eq!((latin_1.line, latin_1.hint.as_str()), (2, "save the file as UTF-8"));
}

/// The actions are a chain that the smith runs at the forge.
#[track_caller]
fn check_actions(actions: &str, code: &str, words: &str) {
    let text = SMITH
        .replacen(r#""arrive_by": true"#, r#""chain": "c""#, 1)
        .replacen(r#""id": "forge","#, r#""id": "forge", "waypoints": {"door": [0, 0], "stall": [9, 0]},"#, 1)
        .replacen('{', &format!("{{\n\"chains\": [{{\"id\": \"c\", \"actions\": [{actions}]}}],\n"), 1);
    let found = problems(text);
    assert_eq!(found.iter().map(|it| (it.code.as_str(), it.line)).collect::<Vec<_>>(), [(code, 2)], "{found:#?}");
    assert!(found[0].to_string().contains(words), "{}", found[0]);
}

#[test]
fn movement_parameters_out_of_range() {
    for (key, words) in
        [(r#""speed": 0"#, "0.01"), (r#""stop_radius": -1"#, "at least 0"), (r#""vel_lerp": 1.5"#, "1.5")]
    {
        check_actions(&format!(r#"{{"action": "seek", "target": {{"object": "player"}}, {key}}}"#), "contract", words);
    }
    check_actions(r#"{"action": "patrol", "waypoints": [], "arrive_radius": 0.05}"#, "contract", "0.1");
}

#[test]
fn hubs_stores_waypoints_and_tables_that_are_not_there() {
    let there = "at `forge`, where block `work` of schedule `smith` runs this";
    check_actions(
        r#"{"action": "wander", "hub": "dor"}"#,
        "unknown_reference",
        &format!("`dor` {there}; did you mean `door`?"),
    );
    check_actions(r#"{"action": "wander"}"#, "contract", "`hub`");
    check_actions(
        r#"{"action": "wander", "hub": "door", "store": "stal", "table": "anvil"}"#,
        "unknown_reference",
        "`stall`?",
    );
    check_actions(r#"{"action": "wander", "hub": "door", "store": "stall"}"#, "unknown_reference", "no display table");
    check_actions(
        r#"{"action": "wander", "hub": "door", "store": "stall", "table": "cot"}"#,
        "unknown_reference",
        there,
    );
    check_actions(
        r#"{"action": "patrol", "waypoints": ["door", null, "gate"]}"#,
        "unknown_reference",
        "no waypoint `gate`",
    );
    check_actions(r#"{"action": "go_to_trade"}"#, "unknown_reference", "`Table.Trade`");
    check_actions(r#"{"action": "go_to_trade", "table": "anvl"}"#, "unknown_reference", "`anvil`?");
    check_added(
        r#""chains": [{"id": "c", "actions": [{"action": "wander", "hub": "x"}]}]"#,
        "unknown_reference",
        "at any location",
    );
}

#[test]
fn variables_that_nothing_sets() {
    check_actions(r#"{"action": "go_to_store"}, {"action": "grab_item"}"#, "unknown_reference", "variable `Table`");
    check_actions(
        r#"{"action": "wander", "hub": "door"}, {"action": "grab_item"}"#,
        "unknown_reference",
        "variable `Item`",
    );
    let wander = r#"{"action": "wander", "hub": "door", "store": "stall", "table": "anvil"}"#;
    check_actions(
        &format!(r#"{wander}, {{"action": "trade_item"}}"#),
        "unknown_reference",
        "put `grab_item` before it",
    );
}

#[test]
fn needs_that_make_no_sense() {
    let need = |keys: &str, way: &str| {
        format!(r#""needs": [{{"id": "n", "drain_per_hour": 1, {keys} "met_by": [{{{way}"restore_per_hour": 9}}]}}]"#)
    };
    let idle = r#""activity": "idle", "#;
    check_added(&need(r#""critical": 50,"#, idle), "contract", "above its `threshold` of 30");
    check_added(&need(r#""satisfied": 30,"#, idle), "contract", "not above");
    check_added(&need("", ""), "contract", "an `activity` or a `chain`");
    check_added(&need("", r#""activity": "eat", "#), "missing_interaction_tag", "`Seat`");
    check_added(&need("", r#""chain": "nap", "#), "unknown_reference", "no chain `nap`");
    check(r#""name": "Brann""#, r#""name": "Brann", "needs": ["n"]"#, "unknown_reference", "no need `n`");
    let homeless = format!(r#""format": 1, {}"#, need("", r#""activity": "idle", "location": "@den", "#));
    check_at(
        r#""format": 1"#,
        &homeless,
        r#""name": "Brann""#,
        "unknown_reference",
        "no place `@den`, where need `n` is met",
    );
}
