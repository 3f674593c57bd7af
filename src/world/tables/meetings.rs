//! Running tallies for blocks with `with`. A host runs such a block, and its guests are those whom the block names.
//!
//! All who run one block in one location share a tally, so a guest's arrival costs the same however many wait for it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::npc::Source;
use crate::content::{LocationId, NpcId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MeetingId {
    pub source: Source,
    pub block: u32,
    /// Where the hosts are. None on a road.
    pub location: Option<LocationId>,
}

/// How far a guest is from joining a meeting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attendance {
    /// Suspended or despawned.
    Absent,
    Elsewhere,
    /// In a queue at the location, perhaps for the very place that its host holds.
    Queued,
    /// The last three are running an eat or social block at the location.
    Claiming,
    Preparing,
    /// At its last step.
    Ready,
}

impl Attendance {
    const ALL: [Self; 6] = [Self::Absent, Self::Elsewhere, Self::Queued, Self::Claiming, Self::Preparing, Self::Ready];

    pub fn is_expected(self) -> bool {
        self != Self::Absent
    }

    pub fn needs_a_place(self) -> bool {
        matches!(self, Self::Elsewhere | Self::Queued | Self::Claiming)
    }

    pub fn is_awaited(self) -> bool {
        matches!(self, Self::Elsewhere | Self::Claiming | Self::Preparing)
    }

    fn is_present(self) -> bool {
        matches!(self, Self::Claiming | Self::Preparing | Self::Ready)
    }
}

#[derive(Clone, Default)]
struct Meeting {
    hosts: BTreeSet<NpcId>,
    guests: BTreeMap<NpcId, Attendance>,
    /// By attendance.
    counts: [usize; 6],
    present: BTreeSet<NpcId>,
}

#[derive(Clone, Default)]
pub struct Meetings {
    meetings: BTreeMap<MeetingId, Meeting>,
    by_host: FxHashMap<NpcId, MeetingId>,
    by_guest: FxHashMap<NpcId, BTreeSet<MeetingId>>,
    /// The hosts that have kept places for their guests, by location.
    keepers: BTreeSet<(Option<LocationId>, NpcId)>,
    /// Those whose tally has changed since the last round of reactions.
    changed: BTreeSet<MeetingId>,
}

impl Meetings {
    #[inline]
    pub fn hosted_by(&self, npc: NpcId) -> Option<MeetingId> {
        self.by_host.get(&npc).copied()
    }

    pub fn naming(&self, guest: NpcId) -> impl Iterator<Item = MeetingId> {
        self.by_guest.get(&guest).into_iter().flatten().copied()
    }

    pub fn names(&self, id: MeetingId, guest: NpcId) -> bool {
        self.meetings.get(&id).is_some_and(|meeting| meeting.guests.contains_key(&guest))
    }

    /// In order, from `first` on.
    pub fn hosts(&self, id: MeetingId, first: NpcId) -> impl Iterator<Item = NpcId> {
        self.meetings.get(&id).into_iter().flat_map(move |meeting| meeting.hosts.range(first..).copied())
    }

    /// The guests who are running an eat or social block at the location, in order, from `first` on.
    pub fn present(&self, id: MeetingId, first: NpcId) -> impl Iterator<Item = NpcId> {
        self.meetings.get(&id).into_iter().flat_map(move |meeting| meeting.present.range(first..).copied())
    }

    pub fn count(&self, id: MeetingId, is_meant: fn(Attendance) -> bool) -> usize {
        let Some(meeting) = self.meetings.get(&id) else { return 0 };
        Attendance::ALL.into_iter().filter(|it| is_meant(*it)).map(|it| meeting.counts[it as usize]).sum()
    }

    /// A block may name its own host, who is no guest of its own.
    pub fn count_guests_of(&self, host: NpcId, is_meant: fn(Attendance) -> bool) -> usize {
        let Some(id) = self.hosted_by(host) else { return 0 };
        let own = self.meetings.get(&id).and_then(|meeting| meeting.guests.get(&host));
        self.count(id, is_meant) - usize::from(own.is_some_and(|it| is_meant(*it)))
    }

    pub fn keepers(&self, location: Option<LocationId>) -> impl Iterator<Item = NpcId> {
        self.keepers.range((location, NpcId(0))..=(location, NpcId(u32::MAX))).map(|(_, npc)| *npc)
    }

    /// `guests` is read only if nobody else hosts the meeting.
    pub fn host(&mut self, host: NpcId, id: MeetingId, guests: impl Iterator<Item = (NpcId, Attendance)>) {
        self.stop_hosting(host);
        self.by_host.insert(host, id);
        let hosts = &mut self.meetings.entry(id).or_default().hosts;
        hosts.insert(host);
        if hosts.len() == 1 {
            for (guest, attendance) in guests {
                self.by_guest.entry(guest).or_default().insert(id);
                self.set_attendance(id, guest, attendance);
            }
        }
    }

    pub fn stop_hosting(&mut self, host: NpcId) {
        self.set_keeps_places(host, false);
        let Some(id) = self.by_host.remove(&host) else { return };
        if !self.meetings.get_mut(&id).is_some_and(|it| it.hosts.remove(&host) && it.hosts.is_empty()) {
            return;
        }
        for guest in self.meetings.remove(&id).into_iter().flat_map(|meeting| meeting.guests.into_keys()) {
            if self.by_guest.get_mut(&guest).is_some_and(|ids| ids.remove(&id) && ids.is_empty()) {
                self.by_guest.remove(&guest);
            }
        }
    }

    pub fn set_keeps_places(&mut self, host: NpcId, keeps_places: bool) {
        if let Some(id) = self.hosted_by(host) {
            let entry = (id.location, host);
            _ = if keeps_places { self.keepers.insert(entry) } else { self.keepers.remove(&entry) };
        }
    }

    pub fn set_attendance(&mut self, id: MeetingId, guest: NpcId, attendance: Attendance) {
        let Some(meeting) = self.meetings.get_mut(&id) else { return };
        match meeting.guests.insert(guest, attendance) {
            Some(before) if before == attendance => return,
            Some(before) => meeting.counts[before as usize] -= 1,
            None => {}
        }
        meeting.counts[attendance as usize] += 1;
        _ = if attendance.is_present() { meeting.present.insert(guest) } else { meeting.present.remove(&guest) };
        self.changed.insert(id);
    }

    pub fn next_changed(&mut self) -> Option<MeetingId> {
        self.changed.pop_first()
    }
}
