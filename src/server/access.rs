//! Bearer tokens, and the role that each call needs.

use http::HeaderMap;
use sha2::{Digest, Sha256};
use subtle::{ConditionallySelectable, ConstantTimeEq};
use tonic::{Code, Status};

use super::errors::status;

const SHORTEST_TOKEN: usize = 16;

/// A set of roles, one to a bit.
type Roles = u8;
const READ: Roles = 1;
const PLAY: Roles = 2;
const EDIT: Roles = 4;
const NAMES: [(&str, Roles); 3] = [("read", READ), ("play", PLAY), ("edit", EDIT)];

/// A call that is not listed needs every role, so that a new one is never open by mistake.
fn roles_needed(path: &str) -> Roles {
    match path.trim_start_matches('/').split_once('/').unwrap_or_default() {
        // Probes carry no token.
        ("grpc.health.v1.Health", _) => 0,
        ("grpc.reflection.v1.ServerReflection" | "grpc.reflection.v1alpha.ServerReflection", _)
        | ("townclock.v1.ScheduleService", "ResolveActivity" | "BatchResolveActivity" | "GetTimeline" | "Steer")
        | ("townclock.v1.ContentService", "GetEntity" | "ListEntities")
        | (
            "townclock.v1.WorldService",
            "GetWorld" | "ListWorlds" | "ReadCommands" | "WatchCommands" | "GetNpc" | "ListNpcs" | "ListPositions"
            | "ListLocations" | "Forecast" | "ListClaims",
        ) => READ,
        (
            "townclock.v1.WorldService",
            "CreateWorld" | "DeleteWorld" | "Advance" | "Jump" | "SaveWorld" | "LoadWorld",
        ) => PLAY,
        ("townclock.v1.ContentService", "PutEntity" | "DeleteEntity") => EDIT,
        _ => PLAY | EDIT,
    }
}

pub(super) fn only_reads(path: &str) -> bool {
    roles_needed(path) == READ || path.ends_with("/SaveWorld")
}

/// Only their hashes are kept. With none, every call is allowed.
#[derive(Default)]
pub struct Tokens(Vec<([u8; 32], Roles)>);

impl Tokens {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Reads entries such as `play,edit SECRET`, between line ends or semicolons. An error quotes nothing of them.
    pub fn add(&mut self, text: &str) -> Result<(), String> {
        let lines =
            text.trim_start_matches('\u{feff}').lines().zip(1..).filter(|(line, _)| !line.trim().starts_with('#'));
        let count = self.0.len();
        for (entry, line) in lines.flat_map(|(text, line)| text.split(';').map(move |entry| (entry.trim(), line))) {
            if !entry.is_empty() {
                self.0.push(read_entry(entry).map_err(|fault| format!("line {line}: {fault}"))?);
            }
        }
        if self.0.len() > count { Ok(()) } else { Err("it has no token".to_owned()) }
    }

    pub(super) fn admit(&self, path: &str, headers: &HeaderMap) -> Result<(), Status> {
        self.require(roles_needed(path), headers)
    }

    pub(super) fn admit_a_reader(&self, headers: &HeaderMap) -> Result<(), Status> {
        self.require(READ, headers)
    }

    fn require(&self, needed: Roles, headers: &HeaderMap) -> Result<(), Status> {
        if self.is_empty() || needed == 0 {
            return Ok(());
        }
        let bearer = bearer(headers);
        let hash = Sha256::digest(bearer.unwrap_or_default());
        let held = self
            .0
            .iter()
            .fold(0, |held, (known, roles)| held | u8::conditional_select(&0, roles, known.ct_eq(&hash[..])));
        if held == 0 {
            let fault = if bearer.is_some() { "the token is not known" } else { "the call has no token" };
            return Err(status(
                Code::Unauthenticated,
                "TOKEN_INVALID",
                format!("{fault}; send `authorization: Bearer TOKEN`"),
            ));
        }
        match NAMES.iter().find(|(_, role)| needed & role != 0 && held & role == 0) {
            Some((name, _)) => Err(status(
                Code::PermissionDenied,
                "ROLE_MISSING",
                format!("this call needs a token with the role `{name}`"),
            )),
            None => Ok(()),
        }
    }
}

fn bearer(headers: &HeaderMap) -> Option<&[u8]> {
    let (scheme, token) = headers.get(http::header::AUTHORIZATION)?.as_bytes().split_at_checked(7)?;
    scheme.eq_ignore_ascii_case(b"bearer ").then(|| token.trim_ascii())
}

/// The caller's, if what it sent can be one.
pub(super) fn bearer_token(headers: &HeaderMap) -> Option<String> {
    String::from_utf8(bearer(headers)?.to_vec()).ok().filter(|token| token.len() >= SHORTEST_TOKEN)
}

fn read_entry(entry: &str) -> Result<([u8; 32], Roles), String> {
    let (names, token) = entry.rsplit_once(char::is_whitespace).ok_or("write the roles, a space, and the token")?;
    let role = |name: &str| NAMES.iter().find(|(it, _)| name.trim().eq_ignore_ascii_case(it)).map(|(_, role)| *role);
    let roles = names.split(',').try_fold(READ, |all, name| Some(all | role(name)?));
    let roles = roles.ok_or("the roles come first, and are `read`, `play` or `edit`, with commas between")?;
    if token.len() < SHORTEST_TOKEN || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(format!("a token is {SHORTEST_TOKEN} or more ASCII letters, digits or signs"));
    }
    Ok((Sha256::digest(token).into(), roles))
}
