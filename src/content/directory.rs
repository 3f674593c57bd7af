//! From an entity's name to its index in its section, and back.

use super::document::{Document, Head, Section};
use super::names::Key;
use super::{Content, Id, NpcId};

/// The content knows the ids of most sections. Those of links and activities are read from the document.
#[derive(Clone, Copy)]
pub struct Directory<'a> {
    content: &'a Content,
    document: &'a Document,
}

impl<'a> Directory<'a> {
    /// The content was compiled from the document.
    pub fn new(content: &'a Content, document: &'a Document) -> Self {
        Self { content, document }
    }

    /// As `Head::name` gives it.
    pub fn name_at(self, section: Section, index: usize) -> Option<Id> {
        let (content, entities) = (self.content, &self.document.sections[section]);
        let name = match section {
            _ if index >= entities.count() => None,
            Section::Facts => content.facts.names.get(Key::at(index)),
            Section::Locations => content.locations.names.get(Key::at(index)),
            Section::Items => content.items.names.get(Key::at(index)),
            Section::Chains => content.chains.names.get(Key::at(index)),
            Section::Needs => content.needs.names.get(Key::at(index)),
            Section::Schedules => content.schedules.names.get(Key::at(index)),
            Section::Npcs => content.first_of_entry(index).map(|npc| content.id_of_entry(npc)),
            _ => return Some(Head::of(section, &entities.get(index)?).name(section)),
        };
        name.map(Id::from)
    }

    /// In the order of the section.
    pub fn names(self, section: Section) -> Vec<Id> {
        let entities = &self.document.sections[section];
        match section {
            Section::Links | Section::Activities => entities.parsed().map(|head: Head| head.name(section)).collect(),
            _ => (0..entities.count()).filter_map(|index| self.name_at(section, index)).collect(),
        }
    }

    pub fn index_of(self, section: Section, name: &str) -> Option<usize> {
        let content = self.content;
        let index = match section {
            Section::Facts => content.facts.names.find(name)?.index(),
            Section::Locations => content.locations.names.find(name)?.index(),
            Section::Items => content.items.names.find(name)?.index(),
            Section::Chains => content.chains.names.find(name)?.index(),
            Section::Needs => content.needs.names.find(name)?.index(),
            Section::Schedules => content.schedules.names.find(name)?.index(),
            Section::Npcs => {
                // A crowd's entry is found by its first NPC.
                let mut npcs = [name, &format!("{name}-1")].map(|id| content.npcs.names.find(id)).into_iter().flatten();
                content.npcs[npcs.find(|npc: &NpcId| content.id_of_entry(*npc) == name)?].entry as usize
            }
            _ => self.names(section).iter().position(|other| *other == name)?,
        };
        (index < self.document.sections[section].count()).then_some(index)
    }
}
