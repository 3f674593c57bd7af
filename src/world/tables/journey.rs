//! A journey between locations. It is a timetable, so it costs one event however many legs it has.

use smallvec::SmallVec;

use crate::content::LocationId;
use crate::content::defs::Point;
use crate::time::Time;

/// A location, and when it is reached.
pub type Stop = (LocationId, Time);
pub type Stops = SmallVec<[Stop; 4]>;

/// One whose first two stops are the same location comes to that from no other, such as out of a ruin.
#[derive(Clone, Debug, PartialEq)]
pub struct Journey(Form);

/// Most journeys are from a house, over a square, to another. Those need no memory of their own.
#[derive(Clone, Debug, PartialEq)]
enum Form {
    /// It is under way, and left its first stop as it set out. `seconds` are from then to each later stop.
    Short { set_out_at: Time, locations: [LocationId; 3], seconds: [u32; 2], has_three_stops: bool },
    /// It is under way. The destination is that of the last stop, and saves a look at them.
    Long { set_out_at: Time, stops: Box<[Stop]>, destination: LocationId },
    /// It stands in the road between two stops, at this moment of the timetable.
    Halted { stops: Box<[Stop; 2]>, at: Time },
    /// One of the others, which stands at this point of the map, or set out from it.
    OffRoad(Box<(Point, Journey)>),
}

impl Journey {
    /// For at least two stops, in order of time.
    #[inline]
    pub fn under_way(stops: Stops, set_out_at: Time) -> Self {
        if let [(first, left_at), (second, second_at)] | [(first, left_at), (second, second_at), _] = stops[..]
            && let (last, last_at) = stops[stops.len() - 1]
            && let Ok(whole) = u32::try_from(last_at - left_at)
            && left_at == set_out_at
        {
            let (locations, seconds) = ([first, second, last], [(second_at - left_at) as u32, whole]);
            return Self(Form::Short { set_out_at, locations, seconds, has_three_stops: stops.len() == 3 });
        }
        Self(Form::Long { set_out_at, stops: stops[..].into(), destination: stops[stops.len() - 1].0 })
    }

    /// For a moment between the two stops.
    pub fn halted(stops: [Stop; 2], at: Time) -> Self {
        Self(Form::Halted { stops: Box::new(stops), at })
    }

    /// The same, but from a point of the map, if there is one.
    #[inline]
    pub fn from(self, point: Option<Point>) -> Self {
        match point {
            Some(point) => Self(Form::OffRoad(Box::new((point, self)))),
            None => self,
        }
    }

    /// Where it stands, or set out from, if that is off its road.
    #[inline]
    pub fn off_road(&self) -> Option<Point> {
        if let Form::OffRoad(it) = &self.0 { Some(it.0) } else { None }
    }

    /// The same, until its first leg is over.
    pub fn off_road_at(&self, now: Time) -> Option<Point> {
        self.off_road().filter(|_| self.reached(&self.stops(), now).0 == 0)
    }

    pub fn stops(&self) -> Stops {
        match &self.0 {
            Form::Long { stops, .. } => stops[..].into(),
            Form::Halted { stops, .. } => stops[..].into(),
            Form::OffRoad(it) => it.1.stops(),
            &Form::Short { set_out_at, locations, seconds, has_three_stops } => {
                let times = [0, seconds[0], seconds[1]].map(|seconds| set_out_at + Time::from(seconds));
                locations.into_iter().zip(times).take(2 + usize::from(has_three_stops)).collect()
            }
        }
    }

    #[inline]
    pub fn origin(&self) -> LocationId {
        match &self.0 {
            Form::Short { locations, .. } => locations[0],
            Form::Long { stops, .. } => stops[0].0,
            Form::Halted { stops, .. } => stops[0].0,
            Form::OffRoad(it) => it.1.stops()[0].0,
        }
    }

    #[inline]
    pub fn arrival(&self) -> Stop {
        match &self.0 {
            Form::Short { set_out_at, locations, seconds, .. } => (locations[2], set_out_at + Time::from(seconds[1])),
            Form::Long { stops, .. } => stops[stops.len() - 1],
            Form::Halted { stops, .. } => stops[1],
            Form::OffRoad(it) => it.1.last_stop(),
        }
    }

    /// Apart, so that `arrival` can be inlined.
    #[cold]
    #[inline(never)]
    fn last_stop(&self) -> Stop {
        self.arrival()
    }

    /// The journey without its point.
    #[inline]
    fn on_the_road(&self) -> &Form {
        if let Form::OffRoad(it) = &self.0 { &it.1.0 } else { &self.0 }
    }

    #[inline]
    pub fn destination(&self) -> LocationId {
        if let Form::Long { destination, .. } = self.0 { destination } else { self.arrival().0 }
    }

    /// None while it is halted.
    #[inline]
    pub fn set_out_at(&self) -> Option<Time> {
        if let Form::Short { set_out_at, .. } | Form::Long { set_out_at, .. } = *self.on_the_road() {
            Some(set_out_at)
        } else {
            None
        }
    }

    pub fn halted_at(&self) -> Option<Time> {
        if let Form::Halted { at, .. } = *self.on_the_road() { Some(at) } else { None }
    }

    /// The index of the last stop that it has reached, and the moment of the timetable that it is at. An embodied NPC
    /// that is late stays just short of the end.
    fn reached(&self, stops: &[Stop], now: Time) -> (usize, Time) {
        let (first, last) = (stops[0].1, self.arrival().1);
        let moment = self.halted_at().map_or(now, |at| at.min(now)).min(last - 1).max(first);
        (if last == first { 0 } else { stops.partition_point(|(_, time)| *time <= moment) - 1 }, moment)
    }

    /// From the last one that it has passed.
    pub fn stops_ahead(&self, now: Time) -> Stops {
        let stops = self.stops();
        stops[self.reached(&stops, now).0..].into()
    }

    /// The stop behind and the stop ahead, and the moment of the timetable that it is at.
    pub fn leg(&self, now: Time) -> ([Stop; 2], Time) {
        let stops = self.stops();
        let (leg, moment) = self.reached(&stops, now);
        ([stops[leg], stops[leg + 1]], moment)
    }

    /// The location behind, the one ahead, and the share of the way between them.
    pub fn road(&self, now: Time) -> (LocationId, LocationId, f64) {
        let ([(from, left_at), (to, due_at)], moment) = self.leg(now);
        (from, to, (moment - left_at) as f64 / (due_at - left_at).max(1) as f64)
    }

    /// Where one who stops at `time` is: the last location passed, and the road from there if it has been entered.
    pub fn stopped(&self, time: Time, is_embodied: bool) -> (LocationId, Option<Self>) {
        let stops = self.stops();
        let (mut leg, mut moment) = self.reached(&stops, time);
        // Only the game can say that an embodied NPC has got somewhere, so a timetable leaves it just short.
        while is_embodied && leg > 0 && moment == stops[leg].1 {
            leg -= 1;
            moment = (moment - 1).max(stops[leg].1);
        }
        let (behind, left_at) = stops[leg];
        (behind, (moment > left_at).then(|| Self::halted([stops[leg], stops[leg + 1]], moment)))
    }
}

pub fn delayed(stops: &[Stop], seconds: Time) -> Stops {
    stops.iter().map(|(location, time)| (*location, time + seconds)).collect()
}
