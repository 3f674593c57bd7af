//! `similar_ids`: names that nothing declares, so that a slip in one makes a new thing rather than an error.

use std::collections::{BTreeMap, HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use super::{Warnings, hint_of, is_allowed, pointer_of};
use crate::check::Subject;
use crate::check::tags::{Mention, Role, Walker};
use crate::check::vocabulary::BUILT_IN;
use crate::content::document::{Head, Section};
use crate::content::{Content, LocationId, Npc, Place};
use crate::problem::{Code, Gist, Problem, quoted};

const LONGEST_NAME: usize = 80;
const ANIMATION: &str = "animation tag";
const ITEM_TAG: &str = "item tag";
const CHAIN: &str = "chain";

#[derive(Default)]
struct Uses {
    count: usize,
    first_pointer: String,
    is_allowed: bool,
}

#[derive(Default)]
struct Tally<'a>(BTreeMap<&'a str, Uses>);

impl<'a> Tally<'a> {
    fn note(&mut self, name: &'a str, count: usize, is_allowed: bool, pointer: impl FnOnce() -> String) {
        let uses = self.0.entry(name).or_insert_with(|| Uses { first_pointer: pointer(), ..Uses::default() });
        (uses.count, uses.is_allowed) = (uses.count.saturating_add(count), uses.is_allowed || is_allowed);
    }
}

pub fn check(subject: Subject, warnings: &mut Warnings) {
    let content = subject.content;
    let [mut locations, mut tags, mut schedules] = <[Tally; 3]>::default();
    for (id, schedule) in content.schedules.iter() {
        let at = pointer_of(id);
        let own = || {
            schedule.blocks.iter().filter(|block| block.pointer.strip_prefix(&at).is_some_and(|it| it.starts_with('/')))
        };
        // In a sheet, a slip in the first column takes one block off into a schedule of its own.
        let size =
            if subject.rules.schedules[id.0 as usize].extend.is_some() { usize::MAX } else { schedule.blocks.len() };
        schedules.note(&schedule.id, size, is_allowed(Code::SimilarIds, schedule, own().next()), || format!("{at}/id"));
        for block in own() {
            let is_meant = is_allowed(Code::SimilarIds, schedule, Some(block));
            for place in block.places.iter().filter(|_| !content.declares_locations) {
                if let Place::At(location) = place {
                    locations.note(&content.locations.names[*location], 1, is_meant, || block.pointer_to(place));
                }
            }
            // Where there are items, a wrong tag matches none, which has its own warning.
            if let Some(tag) =
                block.interaction_tag.as_ref().filter(|_| !warnings.has_given(Code::NoMatchingItem, block))
            {
                tags.note(tag, 1, is_meant, || format!("{}/interaction_tag", block.pointer));
            }
        }
    }
    if !content.declares_locations {
        note_locations_outside_blocks(subject, &mut locations);
    }
    for tag in content.items.rows.iter().flat_map(|item| item.tags()) {
        if let Some(uses) = tags.0.get_mut(tag.as_str()) {
            uses.count = usize::MAX;
        }
    }
    let (item_tags, animations) = item_tags_and_animations(subject);
    // A vocabulary says which tags there are, and leaves nothing to guess.
    let declared = &content.declared_tags;
    let tallies = [
        Some(("location", locations)),
        declared.interactions.is_none().then_some(("tag", tags)),
        declared.interactions.is_none().then_some((ITEM_TAG, item_tags)),
        declared.animations.is_none().then_some((ANIMATION, animations)),
        Some(("schedule", schedules)),
        Some(("NPC", npcs(content))),
        Some((CHAIN, chains(content))),
    ];
    for (kind, tally) in tallies.into_iter().flatten() {
        report(kind, &tally, warnings);
    }
    display_names(content, warnings);
}

fn item_tags_and_animations<'a>(Subject { content, rules, .. }: Subject<'a>) -> (Tally<'a>, Tally<'a>) {
    let (mut carried, mut animations, mut sought) = (Tally::default(), Tally::default(), HashSet::new());
    for (_, tag) in BUILT_IN.iter().filter(|(role, _)| *role == Role::Animation) {
        animations.note(tag, usize::MAX, false, String::new);
    }
    let note = |Mention { tag, role, at, allow }: Mention<'a, '_>| match role {
        Role::Animation => {
            let is_meant = allow.into_iter().flatten().flatten().any(|it| it == Code::SimilarIds.as_str());
            animations.note(tag, 1, is_meant, || at.to_string());
        }
        Role::Sought => _ = sought.insert(tag),
        Role::Carried => carried.note(tag, 1, false, || at.to_string()),
    };
    Walker::new(note).content(content, rules);
    // Only a tag that nothing asks for can be a slip, and only for one that something does.
    for (tag, uses) in &mut carried.0 {
        uses.count = if sought.contains(tag) { usize::MAX } else { 1 };
    }
    (carried, animations)
}

fn note_locations_outside_blocks<'a>(Subject { content, document, .. }: Subject<'a>, tally: &mut Tally<'a>) {
    let mut note = |section: &str, index: usize, key: &str, location: Option<LocationId>| {
        if let Some(name) = location.and_then(|it| content.locations.names.get(it)) {
            tally.note(name, 1, false, || format!("/{section}/{index}/{key}"));
        }
    };
    for (_, Npc { entry, places, .. }) in content.npc_entries() {
        note("npcs", *entry as usize, "home", places.home);
        note("npcs", *entry as usize, "work", places.work);
        places.named().iter().for_each(|(_, location)| note("npcs", *entry as usize, "places", Some(*location)));
    }
    for (index, link) in document.sections[Section::Links].parsed::<Head>().enumerate() {
        note("links", index, "from", content.locations.names.find(&link.from));
        note("links", index, "to", content.locations.names.find(&link.to));
    }
    for (index, item) in content.items.rows.iter().enumerate() {
        note("items", index, "location", Some(item.location));
    }
}

/// In a sheet, a slip in an NPC's name declares another NPC, who has nothing but a schedule.
fn npcs(content: &Content) -> Tally<'_> {
    let (rows, mut tally) = (&content.npcs.rows, Tally::default());
    if rows.iter().any(|npc| npc.is_bare) && !rows.iter().all(|npc| npc.is_bare) {
        for (id, npc) in content.npc_entries() {
            let schedule = npc.schedule.map(|it| &content.schedules[it]);
            let is_meant = schedule.is_some_and(|it| is_allowed(Code::SimilarIds, it, it.blocks.first()));
            let uses = if npc.is_bare { 1 } else { usize::MAX };
            tally.note(content.id_of_entry(id), uses, is_meant, || format!("/npcs/{}/id", npc.entry));
        }
    }
    tally
}

/// In a sheet, a slip in a chain's name takes one action off into a chain that nothing runs.
fn chains(content: &Content) -> Tally<'_> {
    let schedules = content.schedules.rows.iter().chain(content.needs.rows.iter().map(|need| &need.ways));
    let of_blocks = schedules.flat_map(|it| &it.blocks).filter_map(|block| Some(&content.chains.names[block.chain?]));
    let steps = content.activities.rows.iter().flat_map(|it| &it.steps).flat_map(|step| &*step.actions);
    let of_actions = content.chains.rows.iter().flat_map(|it| it.leads_to()).chain(steps.flat_map(|it| it.branches()));
    let (run, mut tally): (HashSet<&str>, _) =
        (of_blocks.chain(of_actions.map(|it| it.as_str())).collect(), Tally::default());
    for (id, chain) in content.chains.iter() {
        let name = &content.chains.names[id];
        let uses = if run.contains(name) { usize::MAX } else { chain.actions.len() };
        if uses == 1 || uses == usize::MAX {
            tally.note(name, uses, false, || format!("/chains/{}/id", id.0));
        }
    }
    tally
}

/// A sheet that calls an NPC by its `name` declares another.
fn display_names(content: &Content, warnings: &mut Warnings) {
    if !content.npcs.rows.iter().any(|npc| npc.is_bare) {
        return;
    }
    let named = content.npc_entries().filter_map(|(id, npc)| Some((folded(npc.traits().name.as_ref()?), id)));
    let named: HashMap<Vec<char>, _> = named.filter(|(name, _)| !name.is_empty()).collect();
    for (id, npc) in content.npc_entries().filter(|(_, npc)| npc.is_bare && !named.is_empty()) {
        let (name, schedule) = (content.id_of_entry(id), npc.schedule.map(|it| &content.schedules[it]));
        let Some(meant) = named.get(&folded(name)).map(|it| content.id_of_entry(*it)) else { continue };
        // A name that is also like the id has had its warning.
        if folded(meant) != folded(name)
            && !schedule.is_some_and(|it| is_allowed(Code::SimilarIds, it, it.blocks.first()))
        {
            let message =
                format!("{} is the name of NPC {}, but counts as the id of another", quoted(name), quoted(meant));
            warnings.push(
                Code::SimilarIds,
                format!("/npcs/{}/id", npc.entry),
                message,
                &format!("write {}", quoted(meant)),
            );
        }
    }
}

/// Two names within one slip of each other are the same once a letter is taken out of one or both.
fn report(kind: &str, Tally(names): &Tally, warnings: &mut Warnings) {
    let mut by_use: Vec<(&str, &Uses)> = names.iter().map(|(name, uses)| (*name, uses)).collect();
    // Of two animations that are used as often, the one with a letter less is the likelier slip.
    by_use.sort_by_key(|(name, uses)| std::cmp::Reverse((uses.count, if kind == ANIMATION { name.len() } else { 0 })));
    let mut commoner: HashMap<Vec<char>, usize> = HashMap::new();
    for (index, (name, uses)) in by_use.iter().enumerate() {
        let plain = folded(name);
        let shortened = (0..plain.len()).map(|gone| [&plain[..gone], &plain[gone + 1..]].concat());
        let keys: Vec<Vec<char>> = [plain.clone()].into_iter().chain(shortened).collect();
        let mut others = keys.iter().filter_map(|key| commoner.get(key)).map(|other| by_use[*other]);
        let meant = others.find(|(other, its_uses)| {
            // Filling down repeats a slip.
            let is_rare = (uses.count == 1 || uses.count <= its_uses.count.min(1000) / 4)
                && (its_uses.count > 1 || ["location", "tag", ANIMATION].contains(&kind))
                && (kind != "schedule" || uses.count == 1);
            !its_uses.is_allowed
                && uses.count != usize::MAX
                && (folded(other) == plain || (is_rare && are_one_slip_apart(kind, name, other)))
        });
        if let Some((meant, _)) = meant.filter(|_| !uses.is_allowed && !plain.is_empty()) {
            let message = format!("{kind} {} is very like {}, but counts as another", quoted(name), quoted(meant));
            // A name is the same wherever it is first used.
            let gist = Gist { entity: format!("names/{kind}/{name}"), message: message.clone() };
            // An item or a chain has no `allow`.
            let hint = match kind {
                ANIMATION | ITEM_TAG => {
                    "spell both the same way; if it is meant, list your tags in a `vocabulary`".to_owned()
                }
                CHAIN => "spell both the same way; if it is meant, give one a name that is less alike".to_owned(),
                _ => hint_of(Code::SimilarIds, "spell both the same way"),
            };
            let problem = Problem::new(Code::SimilarIds, &uses.first_pointer, message, hint);
            warnings.found.push(Problem { gist: Some(Box::new(gist)), ..problem });
        }
        keys.into_iter().for_each(|key| _ = commoner.entry(key).or_insert(index));
    }
}

/// Tags share a long start, and `Animation.Sew` is no nearer to `Animation.Saw` than the last words are.
fn are_one_slip_apart(kind: &str, one: &str, other: &str) -> bool {
    let same = one.split_inclusive('.').zip(other.split_inclusive('.')).take_while(|(one, other)| one == other);
    let start = if [ANIMATION, ITEM_TAG].contains(&kind) { same.map(|(segment, _)| segment.len()).sum() } else { 0 };
    is_slip(&folded(&one[start..]), &folded(&other[start..]))
}

/// Without case, Latin accents or what stands between words. That stays between digits: `1-11` is not `11-1`.
fn folded(name: &str) -> Vec<char> {
    let letters: Vec<char> =
        name.nfkd().flat_map(char::to_lowercase).filter(|it| !('\u{300}'..='\u{36f}').contains(it)).collect();
    let is_digit = |index: usize| letters.get(index).is_some_and(char::is_ascii_digit);
    let is_kept = |(index, letter): &(usize, &char)| {
        !" _-.'".contains(**letter) || (is_digit(index.wrapping_sub(1)) && is_digit(index + 1))
    };
    let kept: Vec<char> = letters.iter().enumerate().filter(is_kept).map(|(_, letter)| *letter).collect();
    if kept.len() > LONGEST_NAME { Vec::new() } else { kept }
}

/// Names that differ in a number, in their last letter (`room_a`) or in one letter of a few (`shop`, `ship`) are meant to.
fn is_slip(one: &[char], other: &[char]) -> bool {
    let same_start = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let (one_rest, other_rest) = (&one[same_start..], &other[same_start..]);
    let same_end = one_rest.iter().rev().zip(other_rest.iter().rev()).take_while(|(a, b)| a == b).count();
    let differing = [one_rest, other_rest].map(|rest| &rest[..rest.len() - same_end]);
    let shortest = one.len().min(other.len());
    differing.concat().iter().all(|letter| letter.is_alphabetic() && letter.len_utf8() <= 2)
        && match differing {
            [[a, b], [c, d]] => (a, b) == (d, c) && shortest >= 3,
            [[_], [_]] => shortest >= 6 && same_end > 0 && same_start > 0,
            [[letter], []] | [[], [letter]] => {
                shortest >= 3
                    && (same_end > 0
                        || *letter == 's'
                        || one.ends_with(&[*letter; 2])
                        || other.ends_with(&[*letter; 2]))
                    && same_start > 0
            }
            _ => false,
        }
}
