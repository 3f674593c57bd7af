//! A whole copy of a database, as of one instant, beside whoever is writing it.

use std::path::Path;

use sqlx::Connection;

use super::{Database, Fault, Store, StoreError};

impl Store {
    /// The file appears only once it is whole, checked and synced. Gives the number of worlds in it.
    pub async fn back_up(&mut self, to: &Path) -> Result<u64, StoreError> {
        let partial = to.with_added_extension("partial");
        let remove_partial =
            || ["", "-journal"].map(|ending| std::fs::remove_file(format!("{}{ending}", partial.display())));
        _ = remove_partial();
        let result = self.copy(&partial).await.and_then(|worlds| {
            publish(&partial, to).map_err(|error| Fault::Unusable(error.to_string()))?;
            Ok(worlds)
        });
        _ = remove_partial();
        result.map_err(|fault| match fault {
            Fault::Damaged(_) => fault.in_database(&self.database),
            _ => StoreError::Backup { path: to.to_owned(), cause: fault.into_cause() },
        })
    }

    async fn copy(&mut self, to: &Path) -> Result<u64, Fault> {
        // A leading `./` keeps SQLite from reading the name as a URI.
        let name = Path::new(".").join(to).display().to_string();
        sqlx::query("VACUUM INTO ?").bind(name).execute(self.link.sqlite()?).await?;
        let mut copy = Database::File(to.to_owned()).open_existing().await?;
        let worlds = sqlx::query("UPDATE worlds SET is_restored = 1").execute(&mut copy).await?.rows_affected();
        let verdict: String = sqlx::query_scalar("PRAGMA quick_check(1)").fetch_one(&mut copy).await?;
        copy.close().await?;
        if verdict == "ok" { Ok(worlds) } else { Err(Fault::Unusable(verdict)) }
    }
}

fn publish(partial: &Path, to: &Path) -> std::io::Result<()> {
    std::fs::File::options().write(true).open(partial)?.sync_all()?;
    std::fs::rename(partial, to)?;
    // Not every system can sync a folder.
    _ = std::fs::File::open(Path::new(".").join(to).with_file_name(".")).and_then(|folder| folder.sync_all());
    Ok(())
}
