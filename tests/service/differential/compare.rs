//! Where two replies differ, apart from what is free to differ.

use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};
use serde_json::{Value, json};

use super::protocol::{list, rpc, text};

/// Words for people. They may change, but not vanish.
const PROSE: &[(&str, &str)] = &[
    ("BlockEvidence", "reason"),
    ("Cancel", "reason"),
    ("Doing", "why"),
    ("Evidence", "no_route_reason"),
    ("Evidence", "waiting_reason"),
    ("Failure", "detail"),
    ("InputResult", "reason"),
    ("Issue", "hint"),
    ("Issue", "message"),
    ("SteerResult", "error"),
    ("SteerResult", "why"),
];
/// Fields whose value is the server's own affair. Both replies must have one, or neither.
const OPAQUE: &[&str] = &["data", "epoch", "etag", "next_page_token", "state_hash", "total_bytes"];
/// For numbers that are no position, such as the level of a need.
const ROUNDING: f64 = 1e-9;

#[derive(Debug)]
pub struct Difference {
    /// A JSON pointer into the reply.
    pub path: String,
    /// Null where the reply has nothing.
    pub release: Value,
    pub work_tree: Value,
}

pub fn differences(method: &str, release: &Value, work_tree: &Value, units_per_metre: f64) -> Vec<Difference> {
    let mut comparison = Comparison { millimetre: units_per_metre / 1000.0, found: Vec::new() };
    let (refused, refuses) = (&release["refusal"], &work_tree["refusal"]);
    if refused.is_null() && refuses.is_null() {
        comparison.message(&rpc(method).output(), "", release, work_tree);
    } else if codes_of(refused) != codes_of(refuses) {
        comparison.note("/refusal", refused, refuses);
    }
    comparison.found
}

/// All that a program can act on in a refusal.
fn codes_of(refusal: &Value) -> Value {
    let details = list(&refusal["status"]["details"]);
    let reasons: Vec<_> = details.iter().filter_map(|it| Some([it.get("reason")?, &it["domain"]])).collect();
    let violations = details.iter().flat_map(|detail| list(&detail["fieldViolations"]));
    let violations: Vec<_> = violations.map(|it| [&it["field"], &it["reason"]]).collect();
    json!([refusal.is_null(), refusal["http"], refusal["status"]["code"], reasons, violations])
}

struct Comparison {
    millimetre: f64,
    found: Vec<Difference>,
}

impl Comparison {
    fn note(&mut self, path: &str, release: &Value, work_tree: &Value) {
        self.found.push(Difference { path: path.into(), release: release.clone(), work_tree: work_tree.clone() });
    }

    fn message(&mut self, message: &MessageDescriptor, path: &str, release: &Value, work_tree: &Value) {
        for field in message.fields() {
            let (release, work_tree) = (&release[field.json_name()], &work_tree[field.json_name()]);
            if release == work_tree || field.name() == "event_count" {
                continue;
            }
            let path = format!("{path}/{}", field.json_name());
            let is_prose = PROSE.contains(&(message.name(), field.name()));
            if is_prose || OPAQUE.contains(&field.name()) {
                if work_tree.is_null() || (release.is_null() && !is_prose) {
                    self.note(&path, release, work_tree);
                }
            } else if field.is_list() {
                for index in 0..list(release).len().max(list(work_tree).len()) {
                    self.value(&field, &format!("{path}/{index}"), &release[index], &work_tree[index]);
                }
            } else if field.is_map() {
                let value = field.kind().as_message().unwrap().map_entry_value_field();
                let keys = |map: &Value| map.as_object().cloned().unwrap_or_default();
                let mut both = keys(release);
                both.extend(keys(work_tree));
                for key in both.keys() {
                    let path = format!("{path}/{key}");
                    // Unlike a field, an entry is written even if it is 0.
                    match (release.get(key), work_tree.get(key)) {
                        (Some(release), Some(work_tree)) => self.value(&value, &path, release, work_tree),
                        _ => self.note(&path, &release[key], &work_tree[key]),
                    }
                }
            } else {
                self.value(&field, &path, release, work_tree);
            }
        }
    }

    fn value(&mut self, field: &FieldDescriptor, path: &str, release: &Value, work_tree: &Value) {
        let gap = |one: &Value, other: &Value| (one.as_f64().unwrap_or(0.0) - other.as_f64().unwrap_or(0.0)).abs();
        let is_same = match field.kind() {
            _ if release == work_tree => true,
            // NaN and the infinities are written as text.
            Kind::Double if release.is_string() || work_tree.is_string() => false,
            Kind::Double if !field.supports_presence() => gap(release, work_tree) <= ROUNDING,
            _ if release.is_null() || work_tree.is_null() => false,
            Kind::Message(point) if point.name() == "Point" => {
                let is_finite = ["x", "y", "z"].iter().all(|axis| !work_tree[axis].is_string());
                let gaps = ["x", "y", "z"].map(|axis| gap(&release[axis], &work_tree[axis]));
                is_finite && gaps.iter().map(|gap| gap * gap).sum::<f64>().sqrt() <= self.millimetre
            }
            Kind::Message(message) => return self.message(&message, path, release, work_tree),
            Kind::String if field.name() == "json" => {
                let read = |json: &Value| serde_json::from_str::<Value>(text(json)).ok();
                read(release) == read(work_tree)
            }
            _ => false,
        };
        if !is_same {
            self.note(path, release, work_tree);
        }
    }
}

mod tests {
    use super::*;

    /// Where a reply differs from itself once the edit is made.
    fn paths_after(reply: &Value, edit: impl FnOnce(&mut Value)) -> Vec<String> {
        let mut edited = reply.clone();
        edit(&mut edited);
        differences("Advance", reply, &edited, 1.0).into_iter().map(|it| it.path).collect()
    }

    fn turn() -> Value {
        json!({"reachedTime": "60", "cursor": {"epoch": "4", "sequence": "2"}, "commands": [
            {"sequence": "1", "npcId": "ada", "cancel": {"sequence": "7", "reason": "it was moved"}},
            {"sequence": "2", "npcId": "ada", "place": {"locationId": "inn", "position": {"x": 3.0}}},
        ]})
    }

    #[test]
    fn a_changed_value_is_a_difference() {
        assert_eq!(paths_after(&turn(), |it| it["reachedTime"] = "61".into()), ["/reachedTime"]);
        // The release wrote no `seated`, which means false.
        let seat = |it: &mut Value| it["commands"][1]["place"]["seated"] = true.into();
        assert_eq!(paths_after(&turn(), seat), ["/commands/1/place/seated"]);
    }

    #[test]
    fn a_position_may_be_off_by_a_millimetre_but_not_two() {
        let off_by = |y: f64| paths_after(&turn(), |it| it["commands"][1]["place"]["position"]["y"] = y.into());
        assert_eq!(off_by(0.0009), [""; 0]);
        assert_eq!(off_by(0.002), ["/commands/1/place/position"]);
    }

    #[test]
    fn a_missing_or_extra_command_is_a_difference() {
        assert_eq!(paths_after(&turn(), |it| _ = it["commands"].as_array_mut().unwrap().pop()), ["/commands/1"]);
        let add = |it: &mut Value| it["commands"].as_array_mut().unwrap().push(json!({"sequence": "3"}));
        assert_eq!(paths_after(&turn(), add), ["/commands/2"]);
    }

    #[test]
    fn prose_epochs_and_later_fields_are_no_difference() {
        let reword = |it: &mut Value| {
            it["commands"][0]["cancel"]["reason"] = "the game moved it".into();
            it["cursor"]["epoch"] = "9".into();
            it["commands"][1]["place"]["fieldOfALaterRelease"] = true.into();
        };
        assert_eq!(paths_after(&turn(), reword), [""; 0]);
    }

    #[test]
    fn a_refusal_keeps_its_codes_but_not_its_words() {
        let status = json!({"code": 5, "message": "no such world", "details": [{"reason": "WORLD_NOT_FOUND"}]});
        let refusal = json!({"refusal": {"http": 404, "status": status}});
        assert_eq!(paths_after(&refusal, |it| it["refusal"]["status"]["message"] = "create it".into()), [""; 0]);
        let recode = |it: &mut Value| it["refusal"]["status"]["details"][0]["reason"] = "NPC_NOT_FOUND".into();
        assert_eq!(paths_after(&refusal, recode), ["/refusal"]);
        assert_eq!(paths_after(&refusal, |it| *it = turn()), ["/refusal"]);
    }
}
