//! The entities of a revision, by kind and id.

use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::content::Id;
use crate::content::defs::Definitions;
use crate::server::wire::{self, EntityKind};
use crate::source::{Shape, Source, tidy_numbers};
use crate::store::Revision;
use crate::town::QueryError;

#[derive(Clone, Copy)]
pub struct Kind {
    kind: EntityKind,
    pub section: &'static str,
    /// What a message calls one.
    pub noun: &'static str,
}

/// An entity that becomes text only when that is wanted.
pub type Found<'a> = (Id, Box<dyn Fn() -> Value + 'a>);

impl Kind {
    pub fn read(number: i32) -> Result<Self, QueryError> {
        let kind = EntityKind::try_from(number).unwrap_or_default();
        let (section, noun) = match kind {
            EntityKind::Unspecified => {
                return Err(QueryError::field(
                    "/kind",
                    "the request names no kind",
                    "give one such as ENTITY_KIND_SCHEDULE",
                ));
            }
            EntityKind::Schedule => ("schedules", "schedule"),
            EntityKind::Npc => ("npcs", "NPC"),
            EntityKind::Location => ("locations", "location"),
            EntityKind::Link => ("links", "link"),
            EntityKind::Item => ("items", "item"),
            EntityKind::Fact => ("facts", "fact"),
            EntityKind::Activity => ("activities", "activity"),
            EntityKind::Chain => ("chains", "chain"),
            EntityKind::Need => ("needs", "need"),
            EntityKind::Calendar => ("calendar", "setting"),
            EntityKind::UnitsPerMetre => ("units_per_metre", "setting"),
            EntityKind::Vocabulary => ("vocabulary", "setting"),
        };
        Ok(Self { kind, section, noun })
    }

    fn is_listed(self) -> bool {
        !matches!(self.kind, EntityKind::Calendar | EntityKind::UnitsPerMetre | EntityKind::Vocabulary)
    }

    pub fn is_schedule(self) -> bool {
        self.kind == EntityKind::Schedule
    }

    pub fn source(self, json: &str) -> Source {
        Source {
            shape: Shape::Entity { section: self.section, is_listed: self.is_listed() },
            ..Source::new("json", json)
        }
    }

    pub fn all(self, defs: &Definitions) -> Box<dyn Iterator<Item = Found<'_>> + '_> {
        fn each<'a, T: Serialize>(
            list: &'a [T],
            id: impl Fn(&T) -> Id + 'a,
        ) -> Box<dyn Iterator<Item = Found<'a>> + 'a> {
            Box::new(list.iter().map(move |entity| (id(entity), Box::new(move || json!(entity)) as Box<_>)))
        }
        match self.kind {
            EntityKind::Schedule | EntityKind::Unspecified => each(&defs.schedules, |it| it.id.clone()),
            EntityKind::Npc => each(&defs.npcs, |it| it.id.clone()),
            EntityKind::Location => each(&defs.locations, |it| it.id.clone()),
            EntityKind::Link => each(&defs.links, |it| format!("{}/{}", it.from, it.to).into()),
            EntityKind::Item => each(&defs.items, |it| it.id.clone()),
            EntityKind::Fact => each(&defs.facts, |it| it.id.clone()),
            EntityKind::Activity => each(&defs.activities, |it| it.id.clone()),
            EntityKind::Chain => each(&defs.chains, |it| it.id.clone()),
            EntityKind::Need => each(&defs.needs, |it| it.id.clone()),
            EntityKind::Calendar => each(defs.calendar.as_slice(), move |_| self.section.into()),
            EntityKind::UnitsPerMetre => each(defs.units_per_metre.as_slice(), move |_| self.section.into()),
            EntityKind::Vocabulary => each(defs.vocabulary.as_slice(), move |_| self.section.into()),
        }
    }

    /// A link that leads both ways goes by either order of its ends.
    pub fn find(self, defs: &Definitions, id: &Id) -> Option<wire::Entity> {
        let named = |id: &str| self.all(defs).find(|(other, _)| other.as_str() == id || !self.is_listed());
        let reversed = || {
            id.split_once('/')
                .and_then(|(from, to)| named(&format!("{to}/{from}")))
                .filter(|(_, it)| it()["one_way"] != true)
        };
        named(id).or_else(reversed).map(|found| self.entity(found))
    }

    /// A setting needs no id.
    pub fn whole_id(self, id: &Id) -> Id {
        if self.is_listed() { id.clone() } else { self.section.into() }
    }

    /// Whether it is a link that leads both ways, where one already leads back.
    pub fn replaces_the_way_back(self, source: &Source, id: &Id, revision: &Revision) -> bool {
        let back =
            id.split_once('/').filter(|_| self.kind == EntityKind::Link).map(|(from, to)| format!("{to}/{from}"));
        back.is_some_and(|back| self.find(&revision.town.content.defs, &back.into()).is_some())
            && source.parse_json().0.is_some_and(|link| link["one_way"] != true)
    }

    pub fn entity(self, (id, value): Found) -> wire::Entity {
        let mut value = value();
        tidy_numbers(&mut value);
        let json = value.to_string();
        let etag = Sha256::digest(&json)[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        wire::Entity { kind: self.kind.into(), id: id.to_string(), json, etag }
    }

    /// The id that an entity's text gives it.
    pub fn id_in(self, source: &Source) -> Option<Id> {
        let entity = source.parse_json().0?;
        let key = |key: &str| entity[key].as_str().map(Id::from);
        match self.kind {
            EntityKind::Link => Some(format!("{}/{}", key("from")?, key("to")?).into()),
            _ if self.is_listed() => key("id"),
            _ => Some(self.section.into()),
        }
    }

    /// What the tables know the entity by.
    pub fn keys(id: &str) -> Value {
        match id.split_once('/') {
            Some((from, to)) => json!({"from": from, "to": to, "one_way": true}),
            None => json!({"id": id}),
        }
    }
}
