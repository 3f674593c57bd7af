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
        place.split(['?', '#']).next().filter(|place| !credentials.contains(['/', '?', '#']) && !place.contains('='))
    }

    /// sqlx ignores those that it does not know, so a misspelt `sslmode` would switch TLS off.
    fn require_known_parameters(&self) -> Result<(), Fault> {
        const MODES: [&str; 6] = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];
        const KEYS: [&str; 10] =
            ["sslmode", "sslrootcert", "sslcert", "sslkey", "host", "port", "dbname", "user", "password", "options"];
        let query = self.0.split_once('?').filter(|_| self.place().is_some()).map_or("", |(_, query)| query);
        for (number, parameter) in (1..).zip(query.split('&').filter(|it| !it.is_empty())) {
            // No part of it is quoted, since it may be the tail of a password.
            let fault = match parameter.split_once('=').unwrap_or_default() {
                ("sslmode", mode) if !MODES.contains(&mode) => format!("its `sslmode` is none of {}", MODES.join(", ")),
                (key, _) if !KEYS.contains(&key) => {
                    format!("parameter {number} of its URL is none of {}", KEYS.join(", "))
                }
                _ => continue,
            };
            return Err(Fault::Unusable(fault));
        }
        Ok(())
    }

    pub(super) fn options(&self) -> Result<PgConnectOptions, Fault> {
        let cure = "write it like postgres://user:password@host:5432/name?sslmode=verify-full, with signs in a password percent-encoded";
        self.require_known_parameters()?;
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
            ("postgres://me@db/town&password=hush", "…"),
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
