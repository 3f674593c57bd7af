//! `WatchCommands`. A stream holds a cursor and one message, however far behind its reader is.

use std::sync::Arc;

use tokio::sync::{mpsc, watch};
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

use super::host::Host;
use super::log::Log;
use crate::content::normalised;
use crate::server::errors::{limit_reached, moving, stopping};
use crate::server::wire;

const COMMANDS_A_MESSAGE: usize = 1000;
const BYTES_A_MESSAGE: usize = 64 * 1024;

type Message = Result<wire::WatchCommandsResponse, Status>;
pub type Commands = ReceiverStream<Message>;

pub async fn watch(host: &Arc<Host>, request: wire::WatchCommandsRequest) -> Result<Commands, Status> {
    let too_many = |_| {
        limit_reached(format!(
            "this server holds {} streams at most; close one, or raise --max-streams",
            host.limits.streams
        ))
    };
    let permit = host.streams.clone().try_acquire_owned().map_err(too_many)?;
    let log = host.log_of(&request.world_id).await?;
    let cursor = log.borrow().read(request.cursor.unwrap_or_default(), 0, 0)?.cursor;
    let ((sender, receiver), mut is_stopping) = (mpsc::channel(1), host.is_stopping.subscribe());
    let lapse = host.clone().lapse_of(normalised(&request.world_id).into_owned());
    tokio::spawn(async move {
        let error = tokio::select! {
            error = send_as_they_come(log, cursor, &sender) => error,
            _ = is_stopping.wait_for(|is_so| *is_so) => stopping(),
            () = lapse => moving(),
            () = sender.closed() => return,
        };
        _ = sender.send(Err(error)).await;
        drop(permit);
    });
    Ok(ReceiverStream::new(receiver))
}

async fn send_as_they_come(
    mut log: watch::Receiver<Log>,
    mut cursor: wire::Cursor,
    sender: &mpsc::Sender<Message>,
) -> Status {
    loop {
        let Ok(room) = sender.reserve().await else { return Status::cancelled("the reader has gone") };
        let page = match log.borrow_and_update().read(cursor, COMMANDS_A_MESSAGE, BYTES_A_MESSAGE) {
            Ok(page) => page,
            Err(error) => return error,
        };
        cursor = page.cursor;
        if !page.commands.is_empty() {
            room.send(Ok(wire::WatchCommandsResponse { commands: page.commands, cursor: Some(cursor) }));
        } else if log.changed().await.is_err() {
            return moving();
        }
    }
}
