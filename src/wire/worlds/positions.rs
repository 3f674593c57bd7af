//! `ListPositions`. Its reply is columns, which take a fraction of the bytes of a message for each NPC.

use std::collections::BTreeMap;

use super::hosted::Hosted;
use crate::content::NpcId;
use crate::content::defs::FARTHEST;
use crate::town::QueryError;
use crate::wire::paging::{LARGEST_REPLY, page_size};
use crate::wire::{self, NumberedTown, PositionKind, Refusal, convert};
use crate::world::{Area, NpcState, Position};

const MOST_A_PAGE: usize = 50_000;
/// At most, beside its id and the names that it brings.
const BYTES_AN_NPC: usize = 40;

/// Gives each name its index in a list whose first entry is empty.
struct Names<K>(BTreeMap<K, u32>, Vec<String>);

impl<K: Ord> Names<K> {
    fn new() -> Self {
        Self(BTreeMap::new(), vec![String::new()])
    }

    fn index(&mut self, named: Option<(K, &str)>, bytes: &mut usize) -> u32 {
        let Some((key, name)) = named else { return 0 };
        *self.0.entry(key).or_insert_with(|| {
            *bytes += name.len();
            self.1.push(name.to_owned());
            self.1.len() as u32 - 1
        })
    }
}

impl<R: NumberedTown> Hosted<R> {
    fn area(&self, request: &wire::ListPositionsRequest) -> Result<Option<Area>, QueryError> {
        let (centre, radius) = (request.map_position.map(convert::wire_point), request.radius);
        match (self.location_filter(&request.location_id)?, centre) {
            (location, None) if radius == 0.0 => Ok(location.map(Area::Location)),
            (Some(_), _) | (_, None) => Err(QueryError::field(
                "/radius",
                "a `radius` goes with a `map_position`, and without a `location_id`",
                "ask in one of the two ways",
            )),
            (_, Some(centre)) if !centre.is_sound() => Err(QueryError::field(
                "/map_position",
                format!("a position's numbers must be within {FARTHEST} of 0"),
                r#"give one such as {"x": 120, "y": 45}"#,
            )),
            (_, Some(centre)) if radius > 0.0 && radius <= FARTHEST => Ok(Some(Area::Around(centre, radius))),
            _ => Err(QueryError::field(
                "/radius",
                format!("a radius is above 0 and at most {FARTHEST}, not {radius:?}"),
                "give one such as 50",
            )),
        }
    }

    pub fn list_positions(
        &mut self,
        request: &wire::ListPositionsRequest,
    ) -> Result<wire::ListPositionsResponse, Refusal> {
        page_size(request.page_size)?;
        let most =
            Some(request.page_size as usize).filter(|size| (1..MOST_A_PAGE).contains(size)).unwrap_or(MOST_A_PAGE);
        let first = NpcId(self.page_start(&request.page_token)?.min(u32::MAX.into()) as u32);
        let near = self.area(request)?.map(|area| self.world.npcs_in(area));
        let (world, mut reply) =
            (&self.world, wire::ListPositionsResponse { time: self.world.now(), ..Default::default() });
        let everyone = near.is_none().then(|| world.npc_ids_from(first)).into_iter().flatten();
        let (mut locations, mut activities, mut bytes) = (Names::new(), Names::new(), 0);
        for id in near.iter().flatten().copied().filter(|id| *id >= first).chain(everyone) {
            let (Position { glance, point, heading }, name) = (world.position(id), world.npc_name(id));
            if glance.phase == NpcState::Despawned {
                continue;
            } else if reply.npc_ids.len() == most || bytes > LARGEST_REPLY / 4 * 3 {
                reply.next_page_token = self.page_token(Some(id.0.into()));
                break;
            }
            bytes += BYTES_AN_NPC + name.len();
            reply.npc_ids.push(name.to_owned());
            reply.locations.push(locations.index(glance.location.map(|it| (it, world.location_name(it))), &mut bytes));
            reply.activities.push(
                activities.index(glance.activity.map(|it| (it, &world.content().activities.names[it])), &mut bytes),
            );
            reply.push_kinds(match (glance.road, point) {
                (None, Some(_)) => PositionKind::Inside,
                (None, None) => PositionKind::SomewhereInside,
                (Some(_), Some(_)) => PositionKind::OnTheMap,
                (Some(_), None) => PositionKind::SomewhereOnARoad,
            });
            let point = point.unwrap_or_default();
            reply.x.push(point.x as f32);
            reply.y.push(point.y as f32);
            reply.z.push(point.z as f32);
            reply.headings.push(heading.map_or(-1, |degrees| degrees.round() as i32 % 360));
            reply.push_states(convert::state(glance.phase));
        }
        if reply.z.iter().all(|height| *height == 0.0) {
            reply.z.clear();
        }
        Ok(wire::ListPositionsResponse { location_ids: locations.1, activity_ids: activities.1, ..reply })
    }
}
