//! What sqlx takes from the whole process when it verifies a database's certificate.

#![allow(unsafe_code)]

use std::path::PathBuf;

use crate::store::Database;

/// `words` are the command's arguments, among which any URL is.
///
/// # Safety
/// No other thread is running.
pub unsafe fn prepare(words: impl Iterator<Item = String>) {
    // For `verify-ca`, sqlx builds a verifier that panics without this.
    _ = crate::server::cryptography().install_default();

    let needs = |word: String| match Database::from(PathBuf::from(word)) {
        Database::Postgres(url) => url.trusts_the_system(),
        _ => None,
    };
    // sqlx always trusts the system's authorities too, and only these variables can say that there are none.
    if words.chain(std::env::var("TOWNCLOCK_DB")).filter_map(needs).max() == Some(false) {
        // SAFETY: as the caller promises.
        unsafe {
            std::env::set_var("SSL_CERT_FILE", if cfg!(windows) { "NUL" } else { "/dev/null" });
            std::env::remove_var("SSL_CERT_DIR");
        }
    }
}
