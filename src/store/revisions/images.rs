//! A revision's image, with which it loads without being checked and compiled. It is only a cache: whatever is wrong
//! with one, the revision is read from its document.

use std::sync::atomic::Ordering;
use std::time::Duration;

use super::{BUILD, Revision, crc};
use crate::check::Depth;
use crate::project::Project;
use crate::store::link::{Db, Value};
use crate::store::{Database, Fault, Store, StoreError, on_another_thread};

/// Each is committed alone, so that a world's commit never waits for more than one.
const PART_BYTES: usize = 1 << 20;
/// SQLite's other writers poll for the lock, and would never find it free.
const PAUSE_BETWEEN_PARTS: Duration = Duration::from_millis(5);

/// An image that is ready to be stored. Its first part is its seal.
pub struct Image {
    revision: i64,
    parts: Vec<Vec<u8>>,
}

/// It ties the bytes to their revision's content, and shows any that are damaged, missing or from another writer.
fn seal(content_checksum: &[u8], bytes: &[u8]) -> Vec<u8> {
    [content_checksum, &crc(bytes)].concat()
}

impl Revision {
    pub fn lacks_an_image(&self) -> bool {
        !self.has_image.load(Ordering::Relaxed)
    }

    /// None if it has one. It is made once, so a database that refuses it is not asked again.
    pub fn missing_image(&self) -> Option<Image> {
        let bytes = (!self.has_image.swap(true, Ordering::Relaxed)).then(|| self.project.image().ok())??;
        let parts = bytes.chunks(PART_BYTES).map(lz4_flex::block::compress);
        Some(Image { revision: self.number, parts: [seal(self.checksum(), &bytes)].into_iter().chain(parts).collect() })
    }
}

pub(super) async fn read(db: &mut Db<'_>, number: i64, checksum: &[u8], depth: Depth) -> Option<Project> {
    let values = [Value::Int(number), Value::Text(BUILD)];
    let sql = "SELECT bytes FROM content_images WHERE revision = $1 AND build = $2 ORDER BY part";
    let (parts, checksum) = (db.column::<Vec<u8>>(sql, &values).await.ok()?, checksum.to_vec());
    let unpack = move || {
        let (mut parts, mut bytes) = (parts.into_iter(), Vec::new());
        let stored_seal = parts.next()?;
        bytes.reserve_exact(parts.len() * PART_BYTES);
        for part in parts {
            let start = bytes.len();
            bytes.resize(start + PART_BYTES, 0);
            let length = lz4_flex::block::decompress_into(&part, &mut bytes[start..]).ok()?;
            bytes.truncate(start + length);
        }
        (seal(&checksum, &bytes) == stored_seal).then(|| Project::from_an_image(bytes, depth))?
    };
    on_another_thread(move || Ok(unpack())).await.ok()?
}

impl Store {
    /// Also deletes those of older revisions that no world is stored under.
    pub async fn keep(&mut self, Image { revision, parts }: Image) -> Result<(), StoreError> {
        const OUTDATED: &str = "DELETE FROM content_images WHERE revision = $1 OR \
            (revision < (SELECT max(id) FROM content_revisions) AND revision NOT IN (SELECT revision FROM worlds))";
        const INSERT: &str =
            "INSERT INTO content_images (revision, part, build, bytes) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
        let write = async {
            let mut db = self.link.db()?;
            db.run(OUTDATED, &[Value::Int(revision)]).await?;
            for (bytes, part) in parts.iter().zip(0..) {
                if part > 1 {
                    tokio::time::sleep(PAUSE_BETWEEN_PARTS).await;
                }
                db.run(INSERT, &[Value::Int(revision), Value::Int(part), Value::Text(BUILD), Value::Bytes(bytes)])
                    .await?;
            }
            if !db.is_postgres() {
                // Its cache is full of pages that nobody will read.
                db.run("PRAGMA shrink_memory", &[]).await?;
            }
            Ok(())
        };
        write.await.map_err(|fault: Fault| fault.in_database(&self.database))
    }

    /// For a command that ends after it has stored the revision. A failure only makes the next start slower.
    pub async fn keep_the_image_of(&mut self, revision: &Revision) {
        if let Some(image) = (self.database != Database::Memory).then(|| revision.missing_image()).flatten() {
            _ = self.keep(image).await;
        }
    }
}
