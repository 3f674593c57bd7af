//! A world's own edits, held against the same entries in the content.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::play::{Play, audited, send, start};
use super::{Dice, for_each_seed, random_edits, towns};
use crate::project::Project;
use crate::source::Source;
use crate::time::{DAY, HOUR};
use crate::town::Town;
use crate::world::queries::actor::Actor;
use crate::world::queries::schedule::traveller;
use crate::world::{Cause, InputKind, Outcome, World};

fn edit_world(world: &mut World, edit: Value) -> Outcome {
    send(world, [serde_json::from_value::<InputKind>(json!({"edit_world": edit})).unwrap()]).remove(0)
}

fn project(seed: u64) -> Project {
    let source = Source::new("town.json", towns::content(seed, 0).to_string());
    Project::from_json(&source, crate::check::Depth::Errors, u64::MAX).unwrap().project
}

#[test]
fn an_edit_does_what_the_same_patch_of_the_content_would_and_has_its_errors() {
    let (applied, rejected) = (AtomicUsize::new(0), AtomicUsize::new(0));
    for_each_seed(40, |seed| {
        let (mut project, mut dice) = (project(seed), Dice::new(seed));
        let [mut edited, mut patched] = [(); 2].map(|()| audited(seed));
        for _ in 0..6 {
            let (time, mut entries) = (edited.now() + dice.below(5 * HOUR), random_edits::entries(&mut dice));
            // Of equally good items the content's come first, so these would not be chosen alike.
            entries.as_object_mut().unwrap().shift_remove("items");
            [&mut edited, &mut patched].into_iter().for_each(|world| world.live_until(time).unwrap());
            let outcome = edit_world(&mut edited, json!({"content_json": entries.to_string()}));
            match crate::project::overlay(&project.document, entries.clone(), u64::MAX) {
                Ok(next) => {
                    assert_eq!(outcome, Outcome::Applied, "{entries}");
                    patched.adopt(next.content.clone()).unwrap();
                    project = next;
                    applied.fetch_add(1, Ordering::Relaxed);
                }
                // An edit is not held to account for those whom it cuts off.
                Err(problems) if outcome == Outcome::Applied => {
                    return assert!(problems.iter().all(|it| it.code.as_str() == "no_route"), "{problems:?}");
                }
                Err(problems) => {
                    // Of a circle, the edit blames its own schedule, and the content its first.
                    let words =
                        |message: &str| message.find("extends itself").map_or(message, |at| &message[at..]).to_owned();
                    assert!(
                        problems.iter().any(|it| outcome.reason().contains(&words(&it.message))),
                        "{outcome:?} {problems:?}"
                    );
                    rejected.fetch_add(1, Ordering::Relaxed);
                }
            }
            edited.npc_ids().for_each(|npc| assert_eq!(edited.view(npc), patched.view(npc), "{entries}"));
        }
    });
    assert!(applied.into_inner() > 80 && rejected.into_inner() > 20);
}

#[test]
fn a_rejected_edit_leaves_the_world_as_it_was() {
    let rejected = AtomicUsize::new(0);
    for_each_seed(20, |seed| {
        let Play { mut world, mut dice, .. } = Play::under_way(seed);
        send(&mut world, []);
        for _ in 0..20 {
            let (before, mut edit) = (world.snapshot(), random_edits::edit(&mut dice));
            if dice.chance(50) {
                edit["remove"] = json!([{"kind": "location", "id": "b"}, {"kind": "npc", "id": "nobody"}]);
            }
            if edit_world(&mut world, edit) != Outcome::Applied {
                assert!(world.snapshot() == before);
                rejected.fetch_add(1, Ordering::Relaxed);
            }
        }
    });
    assert!(rejected.into_inner() > 200);
}

#[test]
fn in_a_crowded_location_what_an_heir_has_got_is_still_known_to_be_anothers() {
    let seat =
        |index| json!({"id": format!("s{index}"), "location": "hall", "tags": ["Seat"], "owner": {"npc": "lord"}});
    let block = json!({"id": "sit", "start": "00:00", "end": "24:00", "activity": "eat", "location": "hall", "interaction_tag": "Seat"});
    let town = json!({
        "locations": [{"id": "hall"}],
        "items": Value::from_iter((0..40).map(seat)),
        "schedules": [{"id": "guest", "blocks": [block]}],
        "npcs": [{"id": "lord"}, {"id": "heir"}, {"id": "guest", "schedule": "guest"}],
    });
    let mut world = start(&Town::from_json("hall.json", town.to_string()).unwrap(), 1);
    let burial = json!({"remove": [{"kind": "npc", "id": "lord", "heir_id": "heir"}]});
    assert_eq!(edit_world(&mut world, burial), Outcome::Applied);
    world.live_until(HOUR).unwrap();
    let failure = world.view(world.require_npc("guest").unwrap()).last_failure.unwrap();
    assert_eq!((failure.cause, failure.time > 0), (Cause::Ownership, true));
}

/// Every link again and again, with no search.
fn quickest_seconds(world: &World, from: usize) -> Vec<Option<i64>> {
    let traveller = traveller(Actor::of(&world.tables, world.require_npc("n1").unwrap()));
    let mut best = vec![None; world.tables.map.locations().next_key().0 as usize];
    best[from] = Some(0);
    for _ in 0..best.len() {
        for leg in world.roads().all_legs().map(|ends| world.roads().leg(ends).unwrap()) {
            let by_it = best[leg.from.0 as usize].map(|seconds| seconds + traveller.seconds(&leg));
            best[leg.to.0 as usize] = best[leg.to.0 as usize].into_iter().chain(by_it).min();
        }
    }
    best
}

#[test]
fn routes_over_an_edited_map_are_the_quickest_and_its_regions_are_true() {
    for_each_seed(20, |seed| {
        let (mut world, mut dice) = (audited(seed), Dice::new(seed));
        for _ in 0..60 {
            edit_world(&mut world, random_edits::edit(&mut dice));
            let (roads, count) = (world.roads(), world.tables.map.locations().next_key().0);
            let traveller = traveller(Actor::of(&world.tables, world.require_npc("n1").unwrap()));
            let best: Vec<_> = (0..count as usize).map(|from| quickest_seconds(&world, from)).collect();
            for (from, to) in
                (0..count).flat_map(|from| (0..count).map(move |to| (from, to))).filter(|_| roads.has_links())
            {
                let ([one, other], there) =
                    ([from, to].map(crate::content::LocationId), best[from as usize][to as usize]);
                assert_eq!(traveller.path_over(one, other, |_| true).map(|path| path.seconds), there, "{from} to {to}");
                assert_eq!(
                    roads.region(one) == roads.region(other),
                    there.and(best[to as usize][from as usize]).is_some()
                );
            }
        }
        world.live_until(DAY).unwrap();
    });
}
