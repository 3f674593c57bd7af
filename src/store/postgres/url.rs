//! A database URL, which may hold a password and so is never shown whole.

use std::fmt;

use url::{ParseError, Position};

use super::parameters::Parameters;

#[derive(Clone, PartialEq, Eq)]
pub struct Url(String);

impl Url {
    /// A mistyped one counts too: as a file's name it would be shown.
    pub fn if_meant(text: &str) -> Option<Self> {
        let is_meant = ["://", "password="].iter().any(|sign| text.contains(sign))
            || (text.starts_with("postgres") && text.contains([':', '@']));
        is_meant.then(|| Self(text.trim().to_owned()))
    }

    /// None if it is no such URL, or a part of the password may have been taken for something else.
    pub(super) fn parsed(&self) -> Option<url::Url> {
        let url = match url::Url::parse(&self.0) {
            // libpq lets a user stand before an empty host, which the parameter `host` then gives.
            Err(ParseError::EmptyHost) => {
                url::Url::parse(&self.0.replacen("@/", "@localhost/", 1).replacen("@:", "@localhost:", 1))
            }
            other => other,
        };
        url.ok().filter(|url| {
            ["postgres", "postgresql"].contains(&url.scheme())
                && url.has_authority()
                && !url[Position::BeforeHost..Position::AfterPath].contains(['@', '='])
                && !url.fragment().is_some_and(|fragment| fragment.contains('@'))
        })
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let url = self.parsed().filter(|url| Parameters::of(url).is_ok());
        write!(f, "postgres://{}", url.as_ref().map_or("…", |url| &url[Position::BeforeHost..Position::AfterPath]))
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
            ("postgres://db/town?password=x@hush", "db/town"),
            ("postgres://me:hush@/town?host=/cloudsql/db", "localhost/town"),
            ("postgres://me:12?hush=x@db/town", "…"),
            ("postgres://me:hush@:5433/town?host=/run", "localhost:5433/town"),
            ("postgres://me:12#hush@db/town", "…"),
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
