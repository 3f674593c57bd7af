//! The links that one world's edits have added, replaced or removed.
//!
//! Most of them lead to a house, which is a dead end, and then the content's own search still serves. Any other *reshapes*
//! the streets, and the world indexes its streets itself at the next search.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use super::link::Branch;
use super::{Content, CoreGraph, Ends, Gate, Leg, Link, Links, LocationId, strong_components};
use crate::uncopied::Uncopied;

const FIRST: LocationId = LocationId(0);
const LAST: LocationId = LocationId(u32::MAX);

/// What a world has in one direction between two locations.
#[derive(Clone)]
pub enum OwnLeg {
    /// With the JSON of its entry. One of the content's whose end was moved has none.
    Link(Arc<Link>, Option<Arc<str>>),
    Removed,
}

#[derive(Clone, Default)]
pub struct OwnLinks {
    edits: BTreeMap<Ends, OwnLeg>,
    legs: BTreeMap<Ends, Leg>,
    /// The ends of those legs, both ways round.
    neighbours: BTreeSet<Ends>,
    /// They are numbered after the content's. Each has the number of its legs.
    gates: Vec<(Gate, usize)>,
    /// How many of the content's legs are replaced or removed.
    hidden_count: usize,
    reshaping: BTreeSet<Ends>,
    streets: Uncopied<OnceLock<Streets>>,
    version: u64,
}

/// The reshaped core of the map.
pub struct Streets {
    pub graph: CoreGraph,
    /// The locations that are on a dead end in the content, and on a way through here.
    opened: BTreeSet<LocationId>,
    /// For each crossroads, the first of those that it can reach and be reached from.
    pub regions: Vec<u32>,
}

impl OwnLinks {
    pub fn edits(&self) -> impl Iterator<Item = (Ends, &OwnLeg)> {
        self.edits.iter().map(|(ends, leg)| (*ends, leg))
    }

    pub fn edit_count(&self) -> usize {
        self.edits.len()
    }

    pub fn edited(&self, ends: Ends) -> Option<&OwnLeg> {
        self.edits.get(&ends)
    }

    /// Goes up whenever remembered routes may no longer hold.
    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn leg_count(&self, authored: &Links) -> usize {
        authored.all().len() - self.hidden_count + self.legs.len()
    }

    pub fn leg(&self, authored: &Links, (from, to): Ends) -> Option<Leg> {
        if self.edits.contains_key(&(from, to)) { self.legs.get(&(from, to)) } else { authored.leg(from, to) }.copied()
    }

    /// By its number among this world's own.
    pub fn gate(&self, number: usize) -> &Gate {
        &self.gates[number].0
    }

    pub fn gates(&self) -> impl Iterator<Item = &Gate> + Clone {
        self.gates.iter().filter(|(_, legs)| *legs > 0).map(|(gate, _)| gate)
    }

    /// Those that the world's own legs lead to or from.
    pub fn neighbours(&self, location: LocationId) -> impl Iterator<Item = LocationId> {
        self.neighbours.range((location, FIRST)..=(location, LAST)).map(|(_, neighbour)| *neighbour)
    }

    /// For a location that none of the content's links names.
    fn only_neighbour(&self, authored: &Links, location: LocationId) -> Option<LocationId> {
        let mut all = self.neighbours(location);
        all.next().filter(|_| location.0 as usize >= authored.branches().len() && all.next().is_none())
    }

    /// The neighbour of one of the world's own dead ends. Of two that have only each other, the later hangs from the earlier.
    fn inward_of_a_leaf(&self, authored: &Links, location: LocationId) -> Option<LocationId> {
        let neighbour = self.only_neighbour(authored, location)?;
        (neighbour < location || self.only_neighbour(authored, neighbour).is_none()).then_some(neighbour)
    }

    pub fn branch(&self, content: &Content, location: LocationId) -> Option<Branch> {
        let authored = &*content.links;
        let is_still_one = |_: &&Branch| self.streets(content).is_none_or(|it| !it.opened.contains(&location));
        let of_the_content = || authored.branch(location).filter(is_still_one).map(|branch| branch.inward);
        let inward = self.inward_of_a_leaf(authored, location).or_else(of_the_content)?;
        Some(Branch {
            inward,
            leg_in: self.leg(authored, (location, inward)),
            leg_out: self.leg(authored, (inward, location)),
        })
    }

    /// None while the content's core serves.
    pub fn streets(&self, content: &Content) -> Option<&Streets> {
        (!self.reshaping.is_empty()).then(|| self.streets.get_or_init(|| self.survey(content)))
    }

    fn survey(&self, content: &Content) -> Streets {
        let (authored, mut opened) = (&*content.links, BTreeSet::new());
        let mut all: BTreeSet<Ends> = content.core_graph().legs().map(|leg| (leg.from, leg.to)).collect();
        all.extend(&self.reshaping);
        for mut outer in self.reshaping.iter().flat_map(|(from, to)| [*from, *to]) {
            while let Some(branch) = authored.branch(outer).filter(|_| opened.insert(outer)) {
                all.extend([(outer, branch.inward), (branch.inward, outer)]);
                outer = branch.inward;
            }
        }
        let legs: Vec<Leg> = all.into_iter().filter_map(|ends| self.leg(authored, ends)).collect();
        let graph = CoreGraph::of_legs(&legs, content);
        let mut regions = vec![0; graph.crossroads()];
        for members in strong_components(legs.iter().filter_map(|leg| graph.index(leg.from).zip(graph.index(leg.to)))) {
            members.iter().for_each(|&member| regions[member as usize] = members[0]);
        }
        Streets { graph, opened, regions }
    }

    /// Exchanges what the world has for `own`, in which none is what the content has. A second call undoes the first.
    pub fn swap(&mut self, authored: &Links, ends @ (from, to): Ends, own: &mut Option<OwnLeg>) {
        let gate_count = self.gates().count();
        let before = self.take_out(authored, ends);
        let gates_between = self.gates().count();
        if let Some(own) = std::mem::replace(own, before) {
            self.put_in(authored, ends, own);
        }
        let is_a_street = |it: &Streets| {
            it.graph.index(from).and(it.graph.index(to)).is_some()
                || it.opened.contains(&from)
                || it.opened.contains(&to)
        };
        let mut is_reshaped = self.reshaping.contains(&ends) || self.streets.get().is_some_and(is_a_street);
        // A second neighbour makes a way through of what was a dead end.
        let beside = [from, to].map(|end| self.neighbours(end).take(2).map(move |other| (end, other)));
        for (one, other) in beside.into_iter().flatten().chain([ends]).collect::<Vec<_>>() {
            is_reshaped |= self.classify(authored, (one, other)) | self.classify(authored, (other, one));
        }
        if is_reshaped {
            self.streets.take();
        }
        self.version += u64::from(is_reshaped || gate_count != gates_between || gates_between != self.gates().count());
    }

    fn take_out(&mut self, authored: &Links, ends @ (from, to): Ends) -> Option<OwnLeg> {
        let before = self.edits.remove(&ends)?;
        self.hidden_count -= usize::from(authored.leg(from, to).is_some());
        if let Some(gate) = self.legs.remove(&ends).and_then(|leg| leg.gate) {
            self.gates[gate as usize - authored.gates.len()].1 -= 1;
        }
        if !self.legs.contains_key(&(to, from)) {
            self.neighbours.remove(&ends);
            self.neighbours.remove(&(to, from));
        }
        Some(before)
    }

    fn put_in(&mut self, authored: &Links, ends @ (from, to): Ends, own: OwnLeg) {
        self.hidden_count += usize::from(authored.leg(from, to).is_some());
        if let OwnLeg::Link(link, _) = &own {
            let gate = link.gate.as_ref().map(|gate| (authored.gates.len() + self.use_gate(gate)) as u32);
            self.legs.insert(ends, Leg { from, to, length: link.length, gate });
            self.neighbours.extend([ends, (to, from)]);
        }
        self.edits.insert(ends, own);
    }

    fn use_gate(&mut self, gate: &Gate) -> usize {
        let same = self.gates.iter().position(|(known, _)| known == gate);
        let number = same.or_else(|| self.gates.iter().position(|(_, legs)| *legs == 0)).unwrap_or(self.gates.len());
        match self.gates.get_mut(number) {
            Some((known, legs)) => (*known, *legs) = (gate.clone(), *legs + 1),
            None => self.gates.push((gate.clone(), 1)),
        }
        number
    }

    /// Notes whether the leg reshapes the streets, and gives whether that is news.
    fn classify(&mut self, authored: &Links, ends @ (from, to): Ends) -> bool {
        let hangs = |outer, inward| {
            authored.branch(outer).map(|branch| branch.inward).or_else(|| self.inward_of_a_leaf(authored, outer))
                == Some(inward)
        };
        let makes_a_difference =
            self.legs.contains_key(&ends) || (self.edits.contains_key(&ends) && authored.leg(from, to).is_some());
        if makes_a_difference && !hangs(from, to) && !hangs(to, from) {
            self.reshaping.insert(ends)
        } else {
            self.reshaping.remove(&ends)
        }
    }
}
