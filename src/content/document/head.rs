//! What an entity is known by.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::Section;
use crate::content::Id;
use crate::content::defs::directions;

/// The keys that name an entity, read without the rest. Those that it lacks are empty.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Head {
    pub id: Id,
    pub from: Id,
    pub to: Id,
    #[serde(deserialize_with = "is_true")]
    pub one_way: bool,
    pub schedule: Option<Id>,
}

/// In a row that has not been checked, it may be anything.
fn is_true<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    Ok(Value::deserialize(deserializer)? == true)
}

impl Head {
    /// A setting has no keys of these. Nor has a row whose keys the contract will refuse.
    pub fn of(section: Section, json: &str) -> Self {
        if section.is_a_list() { serde_json::from_str(json).unwrap_or_default() } else { Self::default() }
    }

    /// With only the keys of its identities. An id that comes first, as in a document, is read without the rest.
    pub fn brief(section: Section, json: &str) -> Self {
        let first = json.strip_prefix(r#"{"id":"#).filter(|_| section.is_a_list() && section != Section::Links);
        match first.map(|rest| Id::deserialize(&mut serde_json::Deserializer::from_str(rest))) {
            Some(Ok(id)) => Self { id, ..Self::default() },
            _ => Self::of(section, json),
        }
    }

    /// `<from>/<to>` for a link, and its name for a setting.
    pub fn name(&self, section: Section) -> Id {
        match section {
            Section::Links => format!("{}/{}", self.from, self.to).into(),
            _ if section.is_a_list() => self.id.clone(),
            _ => section.name().into(),
        }
    }

    /// Two entities of a section are the same one if they share an identity. A link has one for each way that it leads.
    pub fn identities(&self, section: Section) -> impl Iterator<Item = Id> {
        let ways = (section == Section::Links).then(|| directions(&self.from, &self.to, self.one_way));
        let own = ways.is_none().then(|| self.id.clone());
        ways.into_iter().flatten().map(|(from, to)| format!("{from}/{to}").into()).chain(own)
    }
}
