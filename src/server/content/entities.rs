//! The entities of a revision, by kind and id.

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::content::Id;
use crate::content::document::{Head, Section, parsed};
use crate::project::Project;
use crate::source::{Shape, Source, tidy_numbers};
use crate::town::QueryError;
use crate::wire::{self, EntityKind};

/// What problems call the text of a request. No seed has that name.
pub const REQUEST: &str = "json";

#[derive(Clone, Copy)]
pub struct Kind {
    kind: EntityKind,
    pub section: Section,
    /// What a message calls one.
    pub noun: &'static str,
}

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
            EntityKind::Schedule => (Section::Schedules, "schedule"),
            EntityKind::Npc => (Section::Npcs, "NPC"),
            EntityKind::Location => (Section::Locations, "location"),
            EntityKind::Link => (Section::Links, "link"),
            EntityKind::Item => (Section::Items, "item"),
            EntityKind::Fact => (Section::Facts, "fact"),
            EntityKind::Activity => (Section::Activities, "activity"),
            EntityKind::Chain => (Section::Chains, "chain"),
            EntityKind::Need => (Section::Needs, "need"),
            EntityKind::Calendar => (Section::Calendar, "setting"),
            EntityKind::UnitsPerMetre => (Section::UnitsPerMetre, "setting"),
            EntityKind::Edition => (Section::Edition, "setting"),
            EntityKind::Vocabulary => (Section::Vocabulary, "setting"),
        };
        Ok(Self { kind, section, noun })
    }

    pub fn source(self, json: &str) -> Source {
        Source {
            shape: Shape::Entity { section: self.section.name(), is_listed: self.section.is_a_list() },
            ..Source::new(REQUEST, json)
        }
    }

    /// A link that leads both ways goes by either order of its ends.
    pub fn find(self, project: &Project, id: &Id) -> Option<wire::Entity> {
        let named =
            |id: &str| project.document.sections[self.section].get(project.directory().index_of(self.section, id)?);
        let reversed = || named(&self.way_back(id)?).filter(|json| !Head::of(self.section, json).one_way);
        named(&self.whole_id(id)).or_else(reversed).map(|json| self.entity(&json))
    }

    fn way_back(self, id: &str) -> Option<String> {
        id.split_once('/').filter(|_| self.section == Section::Links).map(|(from, to)| format!("{to}/{from}"))
    }

    /// A setting needs no id.
    pub fn whole_id(self, id: &Id) -> Id {
        if self.section.is_a_list() { id.clone() } else { self.section.name().into() }
    }

    /// Whether it is a link that leads both ways, where one already leads back.
    pub fn replaces_the_way_back(self, source: &Source, id: &Id, project: &Project) -> bool {
        self.way_back(id).is_some_and(|back| self.find(project, &back.into()).is_some())
            && source.parse_json().0.is_some_and(|link| link["one_way"] != true)
    }

    /// From its JSON in a document.
    pub fn entity(self, stored: &str) -> wire::Entity {
        let mut value: Value = parsed(stored);
        tidy_numbers(&mut value);
        let (id, json) = (Head::of(self.section, stored).name(self.section).to_string(), value.to_string());
        let etag = Sha256::digest(&json)[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        wire::Entity { kind: self.kind.into(), id, json, etag }
    }

    /// The id that an entity's text gives it.
    pub fn id_in(self, source: &Source) -> Option<Id> {
        let entity = source.parse_json().0?;
        let key = |key: &str| entity[key].as_str().map(Id::from);
        match self.section {
            Section::Links => Some(format!("{}/{}", key("from")?, key("to")?).into()),
            section if section.is_a_list() => key("id"),
            section => Some(section.name().into()),
        }
    }
}
