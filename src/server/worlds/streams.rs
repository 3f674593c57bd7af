//! `WatchCommands`. A stream holds only a cursor, and makes each message when its connection has room for it.

use std::sync::Arc;

use futures_util::stream::{BoxStream, StreamExt, try_unfold};
use tokio::sync::{OwnedSemaphorePermit, watch};
use tonic::Status;

use super::host::Host;
use crate::content::{Id, normalised};
use crate::server::errors::{limit_reached, moving, stopping};
use crate::wire;
use crate::wire::worlds::hosted::read_client;
use crate::wire::worlds::log::Log;

const COMMANDS_A_MESSAGE: usize = 1000;
const BYTES_A_MESSAGE: usize = 16 * 1024;

pub type Commands = BoxStream<'static, Result<wire::WatchCommandsResponse, Status>>;

struct Reader {
    host: Arc<Host>,
    world: String,
    client: Id,
    log: watch::Receiver<Log>,
    cursor: wire::Cursor,
    _place: OwnedSemaphorePermit,
}

pub async fn watch(host: &Arc<Host>, request: wire::WatchCommandsRequest) -> Result<Commands, Status> {
    let too_many = |_| {
        limit_reached(format!(
            "this server holds {} streams at most; close one, or raise --max-streams",
            host.limits.streams
        ))
    };
    let _place = host.streams.clone().try_acquire_owned().map_err(too_many)?;
    let log = host.log_of(&request.world_id).await?;
    let client = read_client(&request.client_id)?;
    let cursor = log.borrow().read(&client, request.cursor.unwrap_or_default(), 0, 0)?.cursor;
    let reader =
        Reader { host: host.clone(), world: normalised(&request.world_id).into_owned(), client, log, cursor, _place };
    Ok(try_unfold(reader, async |mut reader| Ok(Some((reader.next_message().await?, reader)))).boxed())
}

impl Reader {
    async fn next_message(&mut self) -> Result<wire::WatchCommandsResponse, Status> {
        // Otherwise tonic would gather several messages before it sends one.
        tokio::task::yield_now().await;
        let mut is_stopping = self.host.is_stopping.subscribe();
        tokio::select! {
            biased;
            _ = is_stopping.wait_for(|is_so| *is_so) => Err(stopping()),
            () = self.host.lapse_of(&self.world) => Err(moving()),
            message = next_commands(&mut self.log, &self.client, &mut self.cursor) => message,
        }
    }
}

async fn next_commands(
    log: &mut watch::Receiver<Log>,
    client: &str,
    cursor: &mut wire::Cursor,
) -> Result<wire::WatchCommandsResponse, Status> {
    loop {
        let page = log.borrow_and_update().read(client, *cursor, COMMANDS_A_MESSAGE, BYTES_A_MESSAGE)?;
        *cursor = page.cursor;
        if !page.commands.is_empty() {
            return Ok(wire::WatchCommandsResponse { commands: page.commands, cursor: Some(page.cursor) });
        }
        log.changed().await.map_err(|_| moving())?;
    }
}
