//! Counts what the compared replies really show, so that a game which stops reaching something does not go unnoticed.

use std::collections::BTreeMap;

use serde_json::Value;

use super::content::{SECTIONS, kind_of};
use super::corrections::{CORRECTIONS, Correction};
use super::history::Past;
use super::protocol::{kinds_of, list, rpcs, text, values_of};
use super::recording::Call;

const ACTIONS: &str = "idle locate locate_random locate_in_zone random_location_in_zone pick_up drop_off mount \
    dismount await_mount_filled follow_route follow_route_reverse location_entrance go_to_interrupt_target seek \
    patrol wander go_to_store look_at grab_item go_to_trade trade_item";
const REFUSALS: &str = "CONTENT_INVALID ENTITY_EXISTS ENTITY_IN_USE ENTITY_NOT_FOUND ETAG_MISMATCH NPC_NOT_FOUND \
    REQUEST_NUMBER_REUSED RESYNC_REQUIRED SAVE_INVALID STALE_EPOCH WORLD_EXISTS WORLD_NOT_FOUND";

/// Something that a call can show, given its world's past.
type Sight = (&'static str, fn(&Call, &Past) -> bool);

const SIGHTS: &[Sight] = &[
    ("a skip", |call, _| call.request["skip"] == true),
    ("a work budget", |call, _| call.request.get("maxEvents").is_some()),
    ("a second page", |call, _| call.request.get("pageToken").is_some()),
    ("a meeting awaited", |call, _| any_npc(call, |npc| npc["doing"].get("awaitedNpcIds").is_some())),
    ("a meeting held", |call, _| {
        any_npc(call, |npc| {
            let guests = list(&npc["doing"]["block"]["withNpcIds"]);
            list(&npc["company"]["partnerNpcIds"]).iter().any(|partner| guests.contains(partner))
        })
    }),
    ("an output carried", |call, _| {
        any_npc(call, |npc| list(&npc["placement"]["carriedItemIds"]).iter().any(|item| text(item).contains('#')))
    }),
    // A `distance_check` gives no order of its own, so any order of a step that begins with one is from a branch.
    ("a branch of a distance_check", |call, _| {
        let commands = list(&call.reply["commands"]);
        let steps = commands.iter().flat_map(|command| list(&command["beginActivity"]["steps"]));
        let mut checks = steps.filter(|step| step["actions"][0]["action"] == "distance_check");
        checks.any(|step| commands.iter().any(|command| command["perform"]["stepId"] == step["id"]))
    }),
    ("a load of the release's save", |call, _| call.loads.is_some_and(|save| save.is_the_releases)),
    ("a load of the server's own save", |call, _| call.loads.is_some_and(|save| !save.is_the_releases)),
    ("a load under changed content", |call, past| {
        call.loads.is_some() && past.loads.last().is_some_and(|load| load.is_under_changed_content())
    }),
    ("a load that places under unchanged content", |call, past| {
        call.loads.is_some() && past.loads.last().is_some_and(|load| load.has_placed_under_unchanged_content())
    }),
    ("a twin woken under changed content", |call, past| call.wakes_twin_of.is_some() && !past.adopted.is_empty()),
    ("a turn after edits of only notes", |call, past| {
        call.method == "Advance" && !past.adopted.is_empty() && past.adopted.iter().all(|it| it.changes_only_notes())
    }),
    ("a turn after edits of only unused things", |call, past| {
        call.method == "Advance" && !past.adopted.is_empty() && past.adopted.iter().all(|it| it.adds_something_unused())
    }),
];

fn any_npc(call: &Call, test: impl Fn(&Value) -> bool) -> bool {
    list(&call.reply["npcs"]).iter().any(test)
}

#[derive(Default)]
pub struct Tally {
    pub compared: usize,
    /// Replies of worlds that a correction had parted.
    pub uncompared: usize,
    /// By group and name.
    pub seen: BTreeMap<(&'static str, String), u64>,
    pub corrected: BTreeMap<&'static str, u64>,
    /// For each NPC who was away for a need when it was last listed: that need, and its level.
    needs_pursued: BTreeMap<String, (String, f64)>,
}

/// What a long run must see, and the fixtures too.
pub fn wanted() -> Vec<(&'static str, String)> {
    let words = |words: &str| words.split(' ').map(str::to_owned).collect::<Vec<_>>();
    let kinds = || SECTIONS.map(kind_of).to_vec();
    let groups = [
        ("called", rpcs().filter(|rpc| !rpc.is_server_streaming()).map(|rpc| rpc.name().to_owned()).collect()),
        ("refused", words(REFUSALS)),
        ("applied", kinds_of("Input")),
        ("outcome", words("INPUT_OUTCOME_IGNORED INPUT_OUTCOME_REJECTED")),
        ("commanded", kinds_of("WorldCommand")),
        ("performed", words(ACTIONS)),
        ("failed", values_of("FailureCause")),
        ("state", values_of("NpcState")),
        ("resolved", values_of("ActivityStatus")),
        ("loaded", values_of("SaveFate")),
        ("PutEntity", kinds()),
        ("DeleteEntity", kinds()),
        ("shown", SIGHTS.iter().map(|(name, _)| *name).chain(["a need met"]).map(str::to_owned).collect()),
    ];
    groups.into_iter().flat_map(|(group, names)| names.into_iter().map(move |name| (group, name))).collect()
}

impl Tally {
    fn see(&mut self, group: &'static str, name: &str) {
        if !name.is_empty() {
            *self.seen.entry((group, name.to_owned())).or_default() += 1;
        }
    }

    pub fn count_correction(&mut self, correction: &Correction) {
        *self.corrected.entry(correction.name).or_default() += 1;
    }

    pub fn count_call(&mut self, call: &Call, past: &Past) {
        let Call { method, request, reply, .. } = call;
        self.compared += 1;
        if call.is_refused() {
            return self.see("refused", text(&reply["refusal"]["status"]["details"][0]["reason"]));
        }
        self.see("called", method);
        for (name, _) in SIGHTS.iter().filter(|(_, is_shown)| is_shown(call, past)) {
            self.see("shown", name);
        }
        for (input, result) in list(&request["inputs"]).iter().zip(list(&reply["results"])) {
            match text(&result["outcome"]) {
                "INPUT_OUTCOME_APPLIED" => self.see("applied", kind_in(input)),
                other => self.see("outcome", other),
            }
        }
        for command in list(&reply["commands"]) {
            self.see("commanded", kind_in(command));
            self.see("performed", text(&command["perform"]["action"]["action"]));
            self.see("failed", text(&command["actionFailed"]["cause"]));
        }
        list(&reply["npcs"]).iter().for_each(|npc| self.count_npc(npc));
        list(&reply["changes"]).iter().for_each(|change| self.see("loaded", text(&change["fate"])));
        for answer in list(&reply["responses"]).iter().chain([reply]) {
            self.see("resolved", text(&answer["status"]));
        }
        match &**method {
            "PutEntity" if !call.is_a_trial() => self.see("PutEntity", text(&request["kind"])),
            "DeleteEntity" if !call.is_a_trial() => self.see("DeleteEntity", text(&request["kind"])),
            "CreateWorld" | "DeleteWorld" | "LoadWorld" => self.needs_pursued.clear(),
            _ => {}
        }
    }

    fn count_npc(&mut self, npc: &Value) {
        self.see("state", text(&npc["doing"]["state"]));
        let (id, need) = (text(&npc["id"]), text(&npc["doing"]["needId"]));
        let level = |need: &str| npc["needs"][need].as_f64().unwrap_or(0.0);
        if self.needs_pursued.remove(id).is_some_and(|(left, before)| left != need && level(&left) > before) {
            self.see("shown", "a need met");
        }
        if !need.is_empty() {
            self.needs_pursued.insert(id.to_owned(), (need.to_owned(), level(need)));
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.compared += other.compared;
        self.uncompared += other.uncompared;
        other.seen.iter().for_each(|(key, count)| *self.seen.entry(key.clone()).or_default() += count);
        other.corrected.iter().for_each(|(name, count)| *self.corrected.entry(name).or_default() += count);
    }

    pub fn never_seen(&self) -> Vec<(&'static str, String)> {
        wanted().into_iter().filter(|key| !self.seen.contains_key(key)).collect()
    }

    pub fn report(&self) -> String {
        let mut groups: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for ((group, name), count) in &self.seen {
            groups.entry(group).or_default().push(format!("{name} {count}"));
        }
        let mut lines: Vec<String> = groups.iter().map(|(group, all)| format!("{group}: {}", all.join(", "))).collect();
        for Correction { name, reason, .. } in CORRECTIONS {
            lines.push(format!("corrected {} times: {name} ({reason})", self.corrected.get(name).unwrap_or(&0)));
        }
        lines.push(format!("{} replies compared, and {} left out after a correction", self.compared, self.uncompared));
        lines.join("\n")
    }
}

/// Which kind of input or command it is.
fn kind_in(message: &Value) -> &str {
    message.as_object().unwrap().iter().find(|(_, value)| value.is_object()).map_or("", |(kind, _)| kind)
}
