//! Journeys between locations. A journey is a timetable, so it costs one event however many legs it has.

use smallvec::smallvec;

use super::World;
use super::state::{Journey, NEVER, Npc, Phase, Stage, Stops};
use crate::content::defs::Point;
use crate::content::{LocationId, NpcId};
use crate::route::Path;
use crate::time::Time;

impl Journey {
    pub fn arrival(&self) -> (LocationId, Time) {
        self.stops[self.stops.len() - 1]
    }

    /// The moment of the timetable that it has reached. An embodied NPC that is late stays just short of the end.
    pub fn moment(&self, now: Time) -> Time {
        now.min(self.halted_at).min(self.arrival().1 - 1).max(self.stops[0].1)
    }

    /// The index of the last stop that it has reached.
    pub fn leg(&self, now: Time) -> usize {
        let moment = self.moment(now);
        let reached = self.stops.partition_point(|(_, time)| *time <= moment);
        if self.arrival().1 == self.stops[0].1 { 0 } else { reached - 1 }
    }

    /// The next stop, and the share of the way there.
    pub fn ahead(&self, now: Time) -> (LocationId, f64) {
        let leg = self.leg(now);
        let ((_, left_at), (to, due_at)) = (self.stops[leg], self.stops[leg + 1]);
        (to, (self.moment(now) - left_at) as f64 / (due_at - left_at).max(1) as f64)
    }

    pub fn is_under_way(&self) -> bool {
        self.halted_at == NEVER
    }

    /// Where one who stops at `time` is: the last location passed, and the road from there if it has been entered.
    pub fn halted(&self, time: Time, is_embodied: bool) -> (LocationId, Option<Self>) {
        let (mut leg, mut moment) = (self.leg(time), self.moment(time));
        // Only the game can say that an embodied NPC has got somewhere, so a timetable leaves it just short.
        while is_embodied && leg > 0 && moment == self.stops[leg].1 {
            leg -= 1;
            moment = (moment - 1).max(self.stops[leg].1);
        }
        let (behind, left_at) = self.stops[leg];
        (behind, (moment > left_at).then(|| Self { stops: self.stops[leg..leg + 2].into(), halted_at: moment }))
    }

    pub fn delay(&mut self, seconds: Time) {
        self.stops.iter_mut().for_each(|(_, time)| *time += seconds);
    }
}

impl Npc {
    /// Forgets the part of its journey that lies behind it.
    pub fn drop_stops_passed(&mut self, now: Time) {
        if let Some(journey) = &mut self.journey {
            journey.stops = journey.stops[journey.leg(now)..].into();
            self.location = Some(journey.stops[0].0);
        }
    }
}

impl World {
    pub(super) fn destination(&self, id: NpcId) -> Option<LocationId> {
        self.npc(id).journey.as_ref().map(|journey| journey.arrival().0)
    }

    pub(super) fn entrance(&self, location: LocationId) -> Option<Point> {
        self.content.locations.get(location)?.entrance()
    }

    pub(super) fn put_at(&mut self, id: NpcId, location: LocationId) {
        let entrance = self.entrance(location);
        let npc = self.npc_mut(id);
        (npc.location, npc.position, npc.journey, npc.beside, npc.ends_at) =
            (Some(location), entrance, None, None, NEVER);
    }

    /// Starts for `there` from a location or from the middle of a road. False if there is no route.
    /// A simulated NPC's journey of no time is over when this returns.
    pub(super) fn set_out(&mut self, id: NpcId, there: LocationId) -> bool {
        self.halt(id, self.now());
        let Some(stops) = self.timetable(id, there) else { return false };
        self.depart(id, Journey { stops, halted_at: NEVER });
        if self.npc(id).ends_at <= self.now() && !self.npc(id).is_embodied {
            self.reach_journeys_end(id);
        }
        true
    }

    /// Goes on to the end of the road that it stands in, if it has stopped.
    pub(super) fn walk_on(&mut self, id: NpcId) {
        if let Some(mut journey) = self.npc_mut(id).journey.take_if(|journey| journey.halted_at != NEVER) {
            journey.delay(self.now() - journey.halted_at);
            self.depart(id, Journey { halted_at: NEVER, ..*journey });
        }
    }

    fn depart(&mut self, id: NpcId, journey: Journey) {
        self.set_end(id, journey.arrival().1);
        let now = self.now();
        let npc = self.npc_mut(id);
        (npc.location, npc.position, npc.beside, npc.task.since) = (Some(journey.stops[0].0), None, None, now);
        npc.journey = Some(Box::new(journey));
        self.touch(id, "it is going elsewhere");
        self.notify_departure(id);
    }

    fn timetable(&self, id: NpcId, there: LocationId) -> Option<Stops> {
        let (npc, traveller, now) = (self.npc(id), self.traveller(id), self.now());
        let onward = |mut stops: Stops| {
            let (from, mut time) = *stops.last()?;
            let Path { legs, .. } = traveller.path(from, there, now)?;
            stops.extend(legs.iter().map(|leg| {
                time += traveller.seconds(leg);
                (leg.to, time)
            }));
            Some(stops)
        };
        let Some(road) = &npc.journey else {
            return onward(smallvec![(npc.location?, now)]).filter(|stops| stops.len() > 1);
        };
        // From the middle of a road it goes on or turns back, whichever gets it there sooner.
        let ((behind, left_at), (ahead, due_at)) = (road.stops[0], road.arrival());
        let (gone, whole) = (road.halted_at - left_at, due_at - left_at);
        // The road may have been edited since it was entered, and its two directions may differ.
        let along = |from, to, gone: Time, seconds: Time| {
            let seconds = seconds.max(2);
            let gone = ((i128::from(gone) * i128::from(seconds) / i128::from(whole)) as Time).clamp(1, seconds - 1);
            onward(smallvec![(from, now - gone), (to, now - gone + seconds)])
        };
        let (there_seconds, back_seconds) =
            (traveller.seconds_between(behind, ahead), traveller.seconds_between(ahead, behind));
        let forward = along(behind, ahead, gone, there_seconds.unwrap_or(whole));
        let back = back_seconds
            .or(there_seconds.is_none().then_some(whole))
            .and_then(|seconds| along(ahead, behind, whole - gone, seconds));
        forward.into_iter().chain(back).min_by_key(|stops| stops.last().map(|(_, time)| *time))
    }

    /// Stops it where the timetable has it at `time`: at a location, or in the road between two.
    pub(super) fn halt(&mut self, id: NpcId, time: Time) {
        let Some(journey) = self.npc_mut(id).journey.take_if(|journey| journey.is_under_way()) else { return };
        let (behind, road) = journey.halted(time, self.npc(id).is_embodied);
        self.put_at(id, behind);
        if let Some(road) = road {
            let npc = self.npc_mut(id);
            npc.journey = Some(Box::new(road));
            npc.position = None;
        }
    }

    pub(super) fn reach_journeys_end(&mut self, id: NpcId) {
        if let Some(destination) = self.destination(id) {
            self.put_at(id, destination);
            self.npc_mut(id).failed_orders = 0;
            self.touch(id, "it has arrived");
            self.notify_arrival(id);
        }
    }

    pub(super) fn go_on_after_journey(&mut self, id: NpcId) {
        match (self.npc(id).phase, self.npc(id).task.stage) {
            (Phase::Active, Stage::Travel) => self.begin_soon(id),
            (Phase::Travelling, _) => self.pursue(id),
            _ => {}
        }
    }
}
