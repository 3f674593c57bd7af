//! The calls that only look at a world.

use std::collections::BTreeSet;

use super::hosted::Hosted;
use crate::content::{LocationId, NpcId};
use crate::town::{QueryError, Reason};
use crate::wire::paging::{LARGEST_REPLY, bad_page_token, fill, page_size};
use crate::wire::{self, NumberedTown, Refusal, convert};

/// Matches nothing: a name that content without `locations` has not met yet.
const NOWHERE: LocationId = LocationId(u32::MAX);

impl<R: NumberedTown> Hosted<R> {
    pub fn get_world(&self) -> Result<wire::GetWorldResponse, Refusal> {
        Ok(wire::GetWorldResponse {
            world: Some(self.describe()),
            time_scale: self.world.time_scale(),
            state_hash: format!("{:016x}", self.world.state_hash().map_err(Refusal::uncopied)?),
            facts: self.world.facts().into_iter().map(|(fact, value)| (fact.to_string(), value)).collect(),
        })
    }

    pub fn get_npc(&self, request: &wire::GetNpcRequest) -> Result<wire::GetNpcResponse, Refusal> {
        let id = self.world.require_npc(&request.npc_id).map_err(|problem| Reason::NpcNotFound.with(problem))?;
        let evidence = if request.explain { self.world.evidence(id) } else { Vec::new() };
        Ok(wire::GetNpcResponse {
            npc: Some(convert::npc(self.world.view(id))),
            evidence: evidence.into_iter().map(convert::block_evidence).collect(),
            time: self.world.now(),
        })
    }

    pub fn list_npcs(&self, request: &wire::ListNpcsRequest) -> Result<wire::ListNpcsResponse, Refusal> {
        let (location, first) = (self.location_filter(&request.location_id)?, self.page_start(&request.page_token)?);
        let ids = self
            .world
            .npc_ids_from(NpcId(first.min(u32::MAX.into()) as u32))
            .filter(|id| location.is_none() || self.world.location_of(*id) == location);
        let npcs = ids.map(|id| (u64::from(id.0), convert::npc(self.world.view(id))));
        let (npcs, next) = fill(npcs, page_size(request.page_size)?, LARGEST_REPLY);
        Ok(wire::ListNpcsResponse { npcs, next_page_token: self.page_token(next), time: self.world.now() })
    }

    pub fn list_claims(&self, request: &wire::ListClaimsRequest) -> Result<wire::ListClaimsResponse, Refusal> {
        let (location, first) = (self.location_filter(&request.location_id)?, self.page_start(&request.page_token)?);
        let claims = self.world.claims(((first >> 16) as u32, first as u16), location);
        let claims =
            claims.map(|((item, slot), claim)| (u64::from(item) << 16 | u64::from(slot), convert::claim(claim)));
        let (claims, next) = fill(claims, page_size(request.page_size)?, LARGEST_REPLY);
        Ok(wire::ListClaimsResponse { claims, next_page_token: self.page_token(next) })
    }

    pub fn list_locations(&self, request: &wire::ListLocationsRequest) -> Result<wire::ListLocationsResponse, Refusal> {
        let first = LocationId(self.page_start(&request.page_token)?.min(u32::MAX.into()) as u32);
        let named: BTreeSet<_> =
            request.location_ids.iter().filter_map(|name| self.world.location_named(name)).collect();
        let all = request.location_ids.is_empty().then(|| self.world.location_ids_from(first)).into_iter().flatten();
        let ids = named.range(first..).copied().chain(all);
        let locations = ids.filter_map(|id| Some((u64::from(id.0), convert::location(self.world.location(id)?))));
        let (locations, next) = fill(locations, page_size(request.page_size)?, LARGEST_REPLY);
        Ok(wire::ListLocationsResponse { locations, next_page_token: self.page_token(next) })
    }

    pub(super) fn location_filter(&self, name: &str) -> Result<Option<LocationId>, QueryError> {
        let found = (!name.is_empty()).then(|| self.world.find_location(name)).transpose();
        Ok(found.map_err(|problem| Reason::UnknownLocation.with(problem))?.map(|location| location.unwrap_or(NOWHERE)))
    }

    /// A token is an index, which means nothing under another revision.
    pub(super) fn page_token(&self, next: Option<u64>) -> String {
        next.map(|index| format!("{}-{index}", self.revision.number())).unwrap_or_default()
    }

    pub(super) fn page_start(&self, token: &str) -> Result<u64, QueryError> {
        let index = || token.strip_prefix(&format!("{}-", self.revision.number()))?.parse().ok();
        if token.is_empty() { Ok(0) } else { index().ok_or_else(|| bad_page_token(token)) }
    }
}
