//! The server's RPCs inside the game's own process.

mod session;
#[cfg(test)]
mod tests;
mod worlds;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock};

use prost::{Message, Name};
use prost_reflect::DescriptorPool;

use self::worlds::Worlds;
use super::batches::require_few_entries;
use super::json::{Rpcs, reply_as_json, request_as_protobuf};
use super::refusal::{Code, Refusal};
use super::sizes::AS_PROTOBUF;
use super::worlds::log::Reading;
use super::{BatchResolveActivityRequest, NumberedTown, schedules};
use crate::town::Town;

static RPCS: LazyLock<Rpcs> = LazyLock::new(|| {
    let pool = DescriptorPool::decode(&include_bytes!(concat!(env!("OUT_DIR"), "/bare_descriptors.bin"))[..]);
    #[expect(clippy::expect_used, reason = "the build wrote them, and every test of a host reads them")]
    Rpcs::of(&pool.expect("the descriptors are whole"))
});

/// A host's one town.
struct OnlyRevision(Town);

impl NumberedTown for OnlyRevision {
    fn number(&self) -> i64 {
        1
    }

    fn town(&self) -> &Town {
        &self.0
    }
}

/// Answers every unary RPC of `ScheduleService` and `WorldService` for one town, with a server's replies and saves.
///
/// It starts no thread, and opens no file or socket. Its worlds last until it is dropped. It is what the bindings for
/// other languages call; in Rust, [`World`](crate::World) is the typed way.
///
/// ```
/// use townclock::{Host, Town};
///
/// let mut host = Host::new(Town::from_json("town.json", "{}")?);
/// host.call_json("townclock.v1.WorldService/CreateWorld", r#"{"worldId": "w"}"#)?;
/// let reply = host.call_json("townclock.v1.WorldService/Advance", r#"{"worldId": "w", "toTime": 60}"#)?;
/// assert!(reply.contains(r#""reachedTime":"60""#));
///
/// let refusal = host.call_json("townclock.v1.WorldService/GetWorld", r#"{"worldId": "x"}"#).unwrap_err();
/// assert_eq!(refusal.reason(), "WORLD_NOT_FOUND");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Host {
    revision: Arc<OnlyRevision>,
    worlds: Worlds,
}

impl Host {
    /// It has no worlds yet, and its town is content revision 1.
    pub fn new(town: Town) -> Self {
        let revision = Arc::new(OnlyRevision(town));
        Self { worlds: Worlds::new(revision.clone()), revision }
    }

    /// Makes one call in protobuf. `method` is such as `townclock.v1.WorldService/Advance`.
    pub fn call(&mut self, method: &str, request: &[u8]) -> Result<Vec<u8>, Refusal> {
        without_panics(|| self.answer(method.strip_prefix('/').unwrap_or(method), request))
    }

    /// Makes one call in proto3 JSON, as over HTTP.
    pub fn call_json(&mut self, method: &str, request: impl AsRef<[u8]>) -> Result<String, Refusal> {
        let method = method.strip_prefix('/').unwrap_or(method);
        without_panics(|| {
            let rpc = RPCS.unary(&format!("/{method}"))?;
            reply_as_json(&rpc, &self.answer(method, &request_as_protobuf(&rpc, request.as_ref())?)?)
        })
    }

    fn answer(&mut self, method: &str, request: &[u8]) -> Result<Vec<u8>, Refusal> {
        AS_PROTOBUF.require(request)?;
        require_few_entries(method, request)?;
        let (revision, worlds) = (&*self.revision, &mut self.worlds);
        match method.strip_prefix("townclock.v1.").unwrap_or_default() {
            "ScheduleService/ResolveActivity" => unary(request, |it| schedules::resolve(revision, it)),
            "ScheduleService/BatchResolveActivity" => unary(request, |it: BatchResolveActivityRequest| {
                schedules::batch_reply(schedules::resolve_each(revision, it.requests))
            }),
            "ScheduleService/GetTimeline" => unary(request, |it| schedules::timeline(revision, it)),
            "ScheduleService/Steer" => unary(request, |it| Ok(schedules::steer(revision, it))),
            "WorldService/CreateWorld" => unary(request, |it| worlds.create(&it)),
            "WorldService/GetWorld" => {
                unary(request, |it: super::GetWorldRequest| worlds.get(&it.world_id)?.hosted.get_world())
            }
            "WorldService/ListWorlds" => unary(request, |it| worlds.list(&it)),
            "WorldService/DeleteWorld" => unary(request, |it| worlds.delete(&it)),
            "WorldService/Advance" => unary(request, |it| worlds.advance(&it)),
            "WorldService/Jump" => unary(request, |it| worlds.jump(&it)),
            "WorldService/ReadCommands" => unary(request, |it| {
                let reading = Reading::of(&it)?;
                worlds.get(&it.world_id)?.log.read_commands(reading)
            }),
            "WorldService/GetNpc" => {
                unary(request, |it: super::GetNpcRequest| worlds.get(&it.world_id)?.hosted.get_npc(&it))
            }
            "WorldService/ListNpcs" => {
                unary(request, |it: super::ListNpcsRequest| worlds.get(&it.world_id)?.hosted.list_npcs(&it))
            }
            "WorldService/ListPositions" => unary(request, |it: super::ListPositionsRequest| {
                worlds.change(&it.world_id, |session| session.hosted.list_positions(&it))
            }),
            "WorldService/ListLocations" => {
                unary(request, |it: super::ListLocationsRequest| worlds.get(&it.world_id)?.hosted.list_locations(&it))
            }
            "WorldService/ListClaims" => {
                unary(request, |it: super::ListClaimsRequest| worlds.get(&it.world_id)?.hosted.list_claims(&it))
            }
            "WorldService/Forecast" => {
                unary(request, |it: super::ForecastRequest| worlds.get(&it.world_id)?.forecast(&it))
            }
            "WorldService/SaveWorld" => unary(request, |it| worlds.save(&it)),
            "WorldService/LoadWorld" => unary(request, |it| worlds.load(&it)),
            _ => {
                let message = format!(
                    "{} needs a server; build a new pack to change a host's content",
                    RPCS.unary(&format!("/{method}"))?.name()
                );
                Err(Refusal::new(Code::Unimplemented, "SERVER_REQUIRED", message))
            }
        }
    }
}

impl std::fmt::Debug for Host {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Host").finish_non_exhaustive()
    }
}

fn unary<Q: Name + Default, R: Message>(
    request: &[u8],
    answer: impl FnOnce(Q) -> Result<R, Refusal>,
) -> Result<Vec<u8>, Refusal> {
    let unreadable = |error| {
        Refusal::new(Code::InvalidArgument, "PROTOBUF_INVALID", format!("the request is no {}: {error}", Q::NAME))
    };
    answer(Q::decode(request).map_err(unreadable)?).map(|reply| reply.encode_to_vec())
}

/// A world is out of its place while it changes, so a panic leaves none half changed.
fn without_panics<T>(call: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let cause = cause.unwrap_or("no cause is known");
        Err(Refusal::internal(format!("townclock failed: {cause}; if the call's world is gone, load a save")))
    })
}
