//! libpq's connection parameters, from a URL or else from their variables. sqlx ignores those that it does not know and
//! the variables that it cannot read, so a misspelt `sslmode` would switch TLS off. Here each is honoured or refused.

use std::collections::BTreeMap;

use crate::problem::{nearest, quoted};

#[derive(Clone, Copy)]
enum Values {
    Any,
    Number,
    OneOf(&'static [&'static str]),
    /// It asks for a check, or names a source of settings, that we do not have.
    Unsupported,
}

use Values::{Any, Number, OneOf, Unsupported};

/// Each key, its variable, and the values that can be honoured.
const KNOWN: &[(&str, &str, Values)] = &[
    ("host", "PGHOST", Any),
    ("hostaddr", "PGHOSTADDR", Any),
    ("port", "PGPORT", Number),
    ("dbname", "", Any),
    ("user", "", Any),
    ("password", "", Any),
    ("options", "", Any),
    ("application_name", "PGAPPNAME", Any),
    ("connect_timeout", "PGCONNECT_TIMEOUT", Number),
    ("sslmode", "PGSSLMODE", OneOf(&["disable", "allow", "prefer", "require", "verify-ca", "verify-full"])),
    ("ssl", "", OneOf(&["true"])),
    ("sslrootcert", "PGSSLROOTCERT", Any),
    ("sslcert", "PGSSLCERT", Any),
    ("sslkey", "PGSSLKEY", Any),
    ("channel_binding", "PGCHANNELBINDING", OneOf(&["disable", "prefer", "require"])),
    // With these values they ask for nothing that is not so already, or only tune libpq.
    ("fallback_application_name", "", Any),
    ("client_encoding", "", Any),
    ("target_session_attrs", "PGTARGETSESSIONATTRS", OneOf(&["any", "read-write", "primary", "prefer-standby"])),
    ("load_balance_hosts", "", Any),
    ("gssencmode", "PGGSSENCMODE", OneOf(&["disable", "prefer"])),
    ("sslsni", "", OneOf(&["1"])),
    ("sslcompression", "", Any),
    ("sslnegotiation", "", OneOf(&["postgres", "direct"])),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", OneOf(&["TLSv1", "TLSv1.1", "TLSv1.2"])),
    ("keepalives", "", Number),
    ("keepalives_idle", "", Number),
    ("keepalives_interval", "", Number),
    ("keepalives_count", "", Number),
    ("tcp_user_timeout", "", Number),
    ("sslcrl", "PGSSLCRL", Unsupported),
    ("sslcrldir", "PGSSLCRLDIR", Unsupported),
    ("require_auth", "PGREQUIREAUTH", Unsupported),
    ("requirepeer", "PGREQUIREPEER", Unsupported),
    ("sslpassword", "", Unsupported),
    ("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION", OneOf(&["TLSv1.3"])),
    ("passfile", "", Unsupported),
    ("service", "", Unsupported),
];

/// By key. An empty value counts as none.
pub struct Parameters(BTreeMap<&'static str, String>);

impl Parameters {
    pub fn of(url: &url::Url) -> Result<Self, String> {
        let mut values = BTreeMap::new();
        for (number, (key, value)) in (1..).zip(url.query_pairs()) {
            let Some((key, ..)) = KNOWN.iter().find(|(known, ..)| *known == key) else {
                let nearest = nearest(&key, KNOWN.iter().map(|(known, ..)| *known).filter(|known| *known != "ssl"));
                let cure = nearest.map_or_else(|| "leave it out".to_owned(), |it| format!("did you mean `{it}`?"));
                let may_be_of_a_password =
                    values.contains_key("password") || url.query().is_some_and(|it| it.contains('@'));
                let name = if may_be_of_a_password { number.to_string() } else { quoted(&key) };
                return Err(format!("parameter {name} of its URL is not known; {cure}"));
            };
            values.insert(*key, value.into_owned());
        }
        values.retain(|_, value| !value.is_empty());
        Ok(Self(values))
    }

    /// Adds the variables of the keys that the URL leaves out, and refuses any value that cannot be honoured.
    pub fn completed(mut self, url: &url::Url) -> Result<Self, String> {
        let implied = [
            url.port().map(|port| ("port", port.to_string())),
            self.get("ssl").map(|_| ("sslmode", "require".to_owned())),
        ];
        for (key, value) in implied.into_iter().flatten() {
            self.0.entry(key).or_insert(value);
        }
        for (key, variable, allowed) in KNOWN {
            let is_moot = key.starts_with("ssl") && self.get("sslmode") == Some("disable");
            let (value, origin) = match (self.0.get(key), std::env::var(variable)) {
                (Some(value), _) => (value.clone(), format!("its `{key}`")),
                (None, Ok(value)) if !value.is_empty() && !is_moot => (value, format!("the variable {variable}")),
                (None, _) => continue,
            };
            self.0.insert(key, allowed.read(value).map_err(|fault| format!("{origin} {fault}"))?);
        }
        Ok(self)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }
}

impl Values {
    fn read(self, value: String) -> Result<String, String> {
        match self {
            Any => Ok(value),
            Number => value.parse::<i32>().map(|_| value).map_err(|_| "is not a whole number".to_owned()),
            OneOf(words) => (words.iter().find(|word| word.eq_ignore_ascii_case(&value)))
                .map(|word| (*word).to_owned())
                .ok_or_else(|| format!("is none of those that townclock can honour: {}", words.join(", "))),
            Unsupported => Err("cannot be honoured by townclock, which must do without it".to_owned()),
        }
    }
}
