//! The newest content revision, which a `migrate` beside the server may replace at any time.

use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use tokio::sync::Mutex;

use crate::store::{Revision, RevisionReader, StoreError};

const POLL_INTERVAL: Duration = Duration::from_millis(200);

pub struct Revisions {
    newest: RwLock<Arc<Revision>>,
    /// None without a database file.
    reader: Mutex<Option<RevisionReader>>,
}

impl Revisions {
    pub fn new(first: Revision, reader: Option<RevisionReader>) -> Self {
        Self { newest: RwLock::new(Arc::new(first)), reader: Mutex::new(reader) }
    }

    pub fn newest(&self) -> Arc<Revision> {
        self.newest.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub async fn numbered(&self, number: i64) -> Result<Option<Arc<Revision>>, StoreError> {
        match (self.newest(), self.reader.lock().await.as_mut()) {
            (newest, _) if newest.number == number => Ok(Some(newest)),
            (_, Some(reader)) => Ok(reader.numbered(number).await?.map(Arc::new)),
            (_, None) => Ok(None),
        }
    }

    /// Never ends. A revision that cannot be read is reported once, and the last good one keeps serving.
    pub async fn follow(&self) {
        let mut seen = self.newest().number;
        let mut last_error = String::new();
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            if let Err(error) = self.poll(&mut seen).await
                && std::mem::replace(&mut last_error, error.to_string()) != last_error
            {
                tracing::error!("still serving revision {}: {error}", self.newest().number);
            }
        }
    }

    async fn poll(&self, seen: &mut i64) -> Result<(), StoreError> {
        let mut reader = self.reader.lock().await;
        let Some(reader) = reader.as_mut() else { return Ok(()) };
        let number = reader.newest_number().await?;
        if std::mem::replace(seen, number) < number
            && let Some(revision) = reader.numbered(number).await?
        {
            tracing::info!("serving revision {number}");
            *self.newest.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(revision);
        }
        Ok(())
    }

    pub async fn close(&self) {
        if let Some(reader) = self.reader.lock().await.take() {
            reader.close().await;
        }
    }
}
