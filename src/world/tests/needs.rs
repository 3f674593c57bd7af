//! Needs never trade an NPC back and forth without end.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::play::start;
use super::{Dice, for_each_seed, towns};
use crate::content::{NeedId, NpcId};
use crate::time::{DAY, Time};
use crate::town::Town;
use crate::world::World;

/// Quick needs whose ways are far apart, and work that is far from all of them. Nothing fails or runs short.
fn strained_town(seed: u64) -> Town {
    let (dice, places) = (&mut Dice::new(seed), ["home", "inn", "pond", "pit"]);
    let need = |index| {
        let (location, chain) = (dice.pick(&places[..3]), format!("meet{index}"));
        json!({
            "id": format!("need{index}"), "drain_per_hour": 4 + dice.below(30), "critical": dice.below(30),
            "satisfied": 50 + dice.below(51), "met_by": [{"chain": chain, "location": location, "restore_per_hour": 15 + dice.below(150)}],
        })
    };
    let needs: Vec<Value> = (0..2 + seed % 2).map(need).collect();
    let stay = |id: &str, seconds| json!({"id": id, "actions": [{"action": "idle", "endpoint": {"duration_seconds": seconds}}]});
    let mut chains = ["meet0", "meet1", "meet2", "tidy"].map(|id| stay(id, 300));
    chains[0]["finally"] = "tidy".into();
    let links = places[1..].iter().map(|to| json!({"from": "home", "to": to, "minutes": dice.pick(&[0, 5, 30, 70])}));
    let blocks = json!([
        {"start": "00:00", "end": "24:00", "activity": "idle", "location": "home", "yields_to_needs": "always"},
        {"start": "06:00", "end": "22:00", "activity": "idle", "location": "pit"},
    ]);
    let content = json!({
        "edition": 2, "locations": places.map(|id| json!({"id": id})), "links": Vec::from_iter(links), "needs": needs,
        "chains": chains, "schedules": [{"id": "day", "blocks": blocks}], "npcs": [{"id": "pell", "schedule": "day"}],
    });
    Town::from_json("strained.json", content.to_string()).unwrap()
}

#[derive(Clone, Default)]
struct Watched {
    need: Option<NeedId>,
    is_satisfied: bool,
    /// The needs that it has left unsatisfied for another, since it last satisfied one, failed, or did anything else.
    broken_off: Vec<NeedId>,
    /// Those that it has taken up above their threshold, since it last did anything else.
    met_early: Vec<NeedId>,
}

/// Calls `check` after each change of need. Gives how often one was broken off, and how often one was met early.
fn watch(mut world: World, until: Time, check: impl Fn(&Watched)) -> [usize; 2] {
    let (mut all, mut counts) = (vec![Watched::default(); world.npc_count()], [0; 2]);
    while world.next_event_time() < until {
        world.live_until(world.next_event_time()).unwrap();
        let (tables, now) = (&world.tables, world.now());
        for (watched, id) in all.iter_mut().zip((0..).map(NpcId)) {
            let (npc, level) = (&tables.npcs[id], |need| tables.needs.gauge(id, need).level(now));
            watched.is_satisfied |= watched.need.is_some_and(|it| level(it) >= tables.content.needs[it].satisfied);
            if npc.is_closing_a_lap() || npc.need() == watched.need {
                continue;
            }
            let has_failed = npc.last_failure().is_some_and(|it| it.time == now);
            match watched.need.filter(|_| npc.need().is_some() && !watched.is_satisfied && !has_failed) {
                Some(left) => watched.broken_off.push(left),
                None => watched.broken_off.clear(),
            }
            let early = npc.need().filter(|it| level(*it) > tables.content.needs[*it].threshold);
            watched.met_early.extend(early);
            if early.is_none() {
                watched.met_early.clear();
            }
            (watched.need, watched.is_satisfied) = (npc.need(), false);
            counts =
                [counts[0] + usize::from(!watched.broken_off.is_empty()), counts[1] + usize::from(early.is_some())];
            check(watched);
        }
    }
    counts
}

#[test]
fn a_need_that_was_broken_off_breaks_off_no_other_and_early_meals_come_to_an_end() {
    let counts = [const { AtomicUsize::new(0) }; 2];
    for_each_seed(60, |seed| {
        let seen = watch(start(&strained_town(seed), seed), 4 * DAY, |it| {
            assert!(it.need.is_none_or(|need| !it.broken_off.contains(&need)), "{:?}", it.broken_off);
            assert!(it.met_early.len() <= 3, "{:?}", it.met_early);
        });
        counts.iter().zip(seen).for_each(|(count, more)| _ = count.fetch_add(more, Ordering::Relaxed));
    });
    assert!(counts.iter().all(|count| count.load(Ordering::Relaxed) > 20), "too few to show anything: {counts:?}");
}

/// Here ways fail, and queues and chains make them take longer than was thought.
#[test]
fn in_the_random_towns_no_two_needs_take_turns_for_long() {
    let breaks = AtomicUsize::new(0);
    for_each_seed(24, |index| {
        let with_two_needs = 3 * index + 2;
        let [seen, _] = watch(start(&towns::town(with_two_needs, 0), with_two_needs), 3 * DAY, |it| {
            assert!(it.broken_off.len() <= 4 && it.met_early.len() <= 4, "{:?} {:?}", it.broken_off, it.met_early);
        });
        breaks.fetch_add(seen, Ordering::Relaxed);
    });
    assert!(breaks.into_inner() > 0, "no need was ever broken off");
}
