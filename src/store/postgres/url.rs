//! A database URL, which may hold a password and so is never shown whole.

use std::fmt;

use sqlx::ConnectOptions;
use sqlx::postgres::PgConnectOptions;

use crate::store::Fault;

#[derive(Clone, PartialEq, Eq)]
pub struct Url(String);

impl Url {
    /// A mistyped one counts too: as a file's name it would be shown.
    pub fn if_meant(text: &str) -> Option<Self> {
        let is_meant = ["://", "password="].iter().any(|sign| text.contains(sign))
            || (text.starts_with("postgres") && text.contains([':', '@']));
        is_meant.then(|| Self(text.trim().to_owned()))
    }

    /// What follows the user and password, without the parameters. None if the password's end is in doubt.
    fn place(&self) -> Option<&str> {
        let rest = ["postgres://", "postgresql://"].iter().find_map(|scheme| self.0.strip_prefix(scheme))?;
        let (credentials, place) = rest.rsplit_once('@').unwrap_or(("", rest));
        place.split(['?', '#']).next().filter(|_| !credentials.contains(['/', '?', '#']))
    }

    pub(super) fn options(&self) -> Result<PgConnectOptions, Fault> {
        let cure = "write it like postgres://user:password@host:5432/name?sslmode=verify-full, with signs in a password percent-encoded";
        // The parser's own errors quote parts of it.
        let options = self.place().and_then(|_| self.0.parse::<PgConnectOptions>().ok());
        Ok(options
            .ok_or_else(|| Fault::Unusable(format!("its URL cannot be read; {cure}")))?
            .disable_statement_logging())
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "postgres://{}", self.place().filter(|_| self.options().is_ok()).unwrap_or("…"))
    }
}

impl fmt::Debug for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_way_of_writing_a_password_shows_it() {
        for (text, shown) in [
            ("postgres://me:hush@db:5432/town?sslmode=require", "db:5432/town"),
            ("postgresql://db/town?password=hush", "db/town"),
            ("postgres://me:hu@sh@db/town", "db/town"),
            ("postgres://me:12/hush@db/town", "…"),
            ("postgres://db/town?password=x@hush", "…"),
            ("postgres://me:hush/town", "…"),
            ("postgress://me:hush@db/town", "…"),
            ("postgres:/me:hush@db/town", "…"),
            ("host=db password=hush", "…"),
        ] {
            assert_eq!(format!("{:?}", Url::if_meant(text).unwrap()), format!("postgres://{shown}"));
        }
        assert_eq!(Url::if_meant("postgres.db"), None);
    }
}
