//! `townclock.v1.WorldService`. One call at a time owns a world, and works on it off the executor's threads.

mod census;
mod epochs;
mod forecasts;
mod gauge;
mod handover;
mod held_leases;
mod host;
mod ledger;
mod recovery;
mod saves;
mod session;
mod snapshots;
mod spill;
mod stored;
mod streams;
#[cfg(test)]
mod tests;
mod turns;

use std::sync::Arc;

pub use held_leases::HeldLeases;
pub use host::{Host, Limits};
use tonic::{Request, Response, Status};

use super::stubs::world_service_server::WorldService;
use super::tasks::off_the_executor;
use crate::store::Revision;
use crate::wire::paging::page_size;
use crate::wire::worlds::log::Reading;
use crate::wire::{self, Refusal};

pub type Hosted = wire::worlds::hosted::Hosted<Revision>;

pub struct WorldHandler(pub Arc<Host>);

type Reply<T> = Result<Response<T>, Status>;

impl WorldHandler {
    async fn read<T: Send + 'static>(
        &self,
        id: &str,
        work: impl FnOnce(&Hosted) -> Result<T, Refusal> + Send + 'static,
    ) -> Reply<T> {
        self.0
            .with_world(id, async |mut session| session.run(|hosted| Ok(work(hosted)?)).await)
            .await
            .map(Response::new)
    }
}

#[tonic::async_trait]
impl WorldService for WorldHandler {
    async fn create_world(&self, request: Request<wire::CreateWorldRequest>) -> Reply<wire::CreateWorldResponse> {
        let request = request.into_inner();
        self.0.with_world(&request.world_id.clone(), |session| session.create(request)).await.map(Response::new)
    }

    async fn get_world(&self, request: Request<wire::GetWorldRequest>) -> Reply<wire::GetWorldResponse> {
        let request = request.into_inner();
        self.read(&request.world_id, |hosted| hosted.get_world()).await
    }

    async fn list_worlds(&self, request: Request<wire::ListWorldsRequest>) -> Reply<wire::ListWorldsResponse> {
        let request = request.into_inner();
        self.0.list(&request.page_token, page_size(request.page_size)?).await.map(Response::new)
    }

    async fn delete_world(&self, request: Request<wire::DeleteWorldRequest>) -> Reply<wire::DeleteWorldResponse> {
        let request = request.into_inner();
        self.0.with_world(&request.world_id.clone(), |session| session.delete(request)).await.map(Response::new)
    }

    async fn advance(&self, request: Request<wire::AdvanceRequest>) -> Reply<wire::AdvanceResponse> {
        let request = request.into_inner();
        self.0.with_world(&request.world_id.clone(), |session| session.advance(request)).await.map(Response::new)
    }

    async fn jump(&self, request: Request<wire::JumpRequest>) -> Reply<wire::JumpResponse> {
        let request = request.into_inner();
        self.0.with_world(&request.world_id.clone(), |session| session.jump(request)).await.map(Response::new)
    }

    async fn save_world(&self, request: Request<wire::SaveWorldRequest>) -> Reply<wire::SaveWorldResponse> {
        let request = request.into_inner();
        self.0.with_world(&request.world_id.clone(), |session| session.save(request)).await.map(Response::new)
    }

    async fn load_world(&self, request: Request<wire::LoadWorldRequest>) -> Reply<wire::LoadWorldResponse> {
        let request = request.into_inner();
        self.0.with_world(&request.world_id.clone(), |session| session.load_save(request)).await.map(Response::new)
    }

    async fn read_commands(&self, request: Request<wire::ReadCommandsRequest>) -> Reply<wire::ReadCommandsResponse> {
        let request = request.into_inner();
        let reading = Reading::of(&request)?;
        let log = self.0.log_of(&request.world_id).await?;
        off_the_executor(move || Ok(Response::new(log.borrow().read_commands(reading)?))).await
    }

    type WatchCommandsStream = streams::Commands;

    async fn watch_commands(&self, request: Request<wire::WatchCommandsRequest>) -> Reply<Self::WatchCommandsStream> {
        streams::watch(&self.0, request.into_inner()).await.map(Response::new)
    }

    async fn get_npc(&self, request: Request<wire::GetNpcRequest>) -> Reply<wire::GetNpcResponse> {
        let request = request.into_inner();
        self.read(&request.world_id.clone(), move |hosted| hosted.get_npc(&request)).await
    }

    async fn list_npcs(&self, request: Request<wire::ListNpcsRequest>) -> Reply<wire::ListNpcsResponse> {
        let request = request.into_inner();
        self.read(&request.world_id.clone(), move |hosted| hosted.list_npcs(&request)).await
    }

    async fn list_positions(&self, request: Request<wire::ListPositionsRequest>) -> Reply<wire::ListPositionsResponse> {
        let request = request.into_inner();
        let id = request.world_id.clone();
        self.0.look_at(&id, move |hosted| Ok(hosted.list_positions(&request)?)).await.map(Response::new)
    }

    async fn list_locations(&self, request: Request<wire::ListLocationsRequest>) -> Reply<wire::ListLocationsResponse> {
        let request = request.into_inner();
        self.read(&request.world_id.clone(), move |hosted| hosted.list_locations(&request)).await
    }

    async fn forecast(&self, request: Request<wire::ForecastRequest>) -> Reply<wire::ForecastResponse> {
        let request = request.into_inner();
        self.0.with_world(&request.world_id.clone(), |session| session.forecast(request)).await.map(Response::new)
    }

    async fn list_claims(&self, request: Request<wire::ListClaimsRequest>) -> Reply<wire::ListClaimsResponse> {
        let request = request.into_inner();
        self.read(&request.world_id.clone(), move |hosted| hosted.list_claims(&request)).await
    }
}
