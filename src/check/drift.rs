//! The content schema and the Rust types must name the same keys and words.

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::*;
use crate::content::ActivityKind;
use crate::content::defs::*;

/// Serde lists what a type accepts when it is given something else.
fn accepted<T: DeserializeOwned>(stranger: Value) -> BTreeSet<String> {
    let message = serde_json::from_value::<T>(stranger).err().unwrap().to_string();
    message.split_once("expected").unwrap().1.split('`').skip(1).step_by(2).map(str::to_owned).collect()
}

fn content_schema() -> &'static Value {
    SCHEMAS.json("content").unwrap()
}

/// Of a choice of types, the one with keys.
fn as_an_object(schema: &Value) -> &Value {
    schema["anyOf"].as_array().into_iter().flatten().find(|it| it["type"] == "object").unwrap_or(schema)
}

#[test]
fn every_object_has_the_same_keys_in_rust_and_in_the_schema() {
    macro_rules! keys_of {
        ($($name:literal => $type:ty,)*) => { [$(($name, accepted::<$type>(json!({"?": 1})))),*] };
    }
    let types = keys_of! {
        "" => Definitions, "calendar" => CalendarDef, "season" => SeasonDef, "fact" => FactDef, "when" => WhenDef,
        "every" => Every, "fact_test" => BoundsDef, "hours" => HoursDef, "location" => LocationDef, "zone" => ZoneDef,
        "route" => RouteDef, "mark_group" => MarkGroupDef, "mark" => MarkDef, "link" => LinkDef, "item" => ItemDef,
        "owner" => OwnerDef, "seat" => SeatDef, "point_of_interest" => PointOfInterestDef, "schedule" => ScheduleDef,
        "block" => BlockDef, "npc" => NpcDef, "activity" => ActivityDef, "step" => StepDef, "chain" => ChainDef,
        "action" => Action, "item_filter" => ItemFilter, "endpoint" => Endpoint, "output" => Output, "target" => Target,
        "need" => NeedDef, "way" => WayDef, "vocabulary" => VocabularyDef, "count" => CountDef, "move" => MoveDef, "participants" => ParticipantsDef,
    };
    let definitions = content_schema()["$defs"].as_object().unwrap();
    for (name, in_rust) in &types {
        let object = as_an_object(definitions.get(*name).unwrap_or(content_schema()));
        let in_schema: BTreeSet<String> = object["properties"].as_object().unwrap().keys().cloned().collect();
        assert_eq!(*in_rust, in_schema, "{name}");
    }
    assert_eq!(definitions.values().filter(|it| as_an_object(it).get("properties").is_some()).count() + 1, types.len());
}

#[test]
fn the_sections_are_those_of_the_schema_in_the_order_in_which_definitions_are_written() {
    let keys = content_schema()["properties"].as_object().unwrap();
    let sections =
        keys.iter().skip_while(|(key, _)| *key != "edition").map(|(key, it)| (key.as_str(), it["type"] == "array"));
    assert!(sections.eq(Section::ALL.map(|section| (section.name(), section.is_a_list()))));
    assert_eq!(keys["needs"]["maxItems"], MOST_NEEDS);
    assert_eq!(Document::default().json(), serde_json::to_string(&Definitions::default()).unwrap());
}

#[test]
fn every_fixed_word_is_the_same_in_rust_and_in_the_schema() {
    for (pointer, in_rust) in [
        ("action/properties/action", accepted::<ActionKind>(json!("?"))),
        ("action/properties/look", accepted::<Look>(json!("?"))),
        ("action/properties/mount", accepted::<MountMode>(json!("?"))),
        ("action/properties/physics", accepted::<Physics>(json!("?"))),
        ("item_filter/properties/ownership", accepted::<Ownership>(json!("?"))),
        ("block/properties/yields_to_needs", accepted::<YieldsToNeeds>(json!("?"))),
        ("block/properties/choose", accepted::<Choose>(json!("?"))),
        ("way/properties/choose", accepted::<Choose>(json!("?"))),
    ] {
        let words = content_schema().pointer(&format!("/$defs/{pointer}/enum")).unwrap();
        assert_eq!(in_rust, serde_json::from_value(words.clone()).unwrap(), "{pointer}");
    }
}

#[test]
fn every_key_has_a_description_for_an_editor_to_show() {
    let definitions = content_schema()["$defs"].as_object().unwrap();
    for object in definitions.values().chain([content_schema()]).map(as_an_object) {
        for (key, property) in object["properties"].as_object().into_iter().flatten() {
            let referred = property["$ref"].as_str().and_then(|name| content_schema().pointer(&name[1..]));
            assert!([Some(property), referred].iter().flatten().any(|it| it["description"].is_string()), "{key}");
        }
    }
}

#[test]
fn the_activity_table_is_valid_content_with_one_row_for_each_kind() {
    let table: Value = serde_json::from_str(include_str!("../../contracts/activities.json")).unwrap();
    let (mut reader, mut document) = (EntityReader::new(Origin::File, false), Document::default());
    let rows = table["activities"].as_array().unwrap().iter().enumerate();
    document.sections[Section::Activities] =
        rows.map(|(index, row)| reader.value(Section::Activities, index, row.clone()).unwrap()).collect();
    assert_eq!(Draft { findings: reader.findings, ..Draft::of(&document) }.check(Depth::DryRun, u64::MAX).problems, []);
    let kinds: Vec<ActivityKind> = ACTIVITY_TABLE.iter().map(|row| row.id.parse().unwrap()).collect();
    use ActivityKind::*;
    assert_eq!(kinds, [Work, Eat, Sleep, Social, Idle, Travel, Custom, Away]);
}
