//! `Forecast`. The world waits only while it is copied.

use tonic::Status;

use super::session::Session;
use crate::server::tasks::{at_leisure, off_the_executor};
use crate::wire;
use crate::wire::worlds::hosted::bytes_to_make;

impl Session {
    pub async fn forecast(mut self, request: wire::ForecastRequest) -> Result<wire::ForecastResponse, Status> {
        self.load().await?;
        let (host, newest) = (self.host.clone(), self.host.revisions.newest());
        let mut bytes = bytes_to_make(&*newest);
        if let Some(hosted) = &self.hosted {
            hosted.require_a_sound(&request)?;
            bytes += (hosted.added_npc_count() * 1000) as u64;
        }
        let _memory = host.memory.reserve(bytes, "a forecast")?;
        let outlook = self.run(move |hosted| Ok(hosted.outlook(&newest)?)).await?;
        drop(self);
        off_the_executor(move || at_leisure(|| outlook.run(&request))).await
    }
}
