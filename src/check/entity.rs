//! Holds one entity to the content contract, and spells it as documents do. Each entity passes through here once.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::contract::{CONTENT, CONTENT_AS_TEXT};
use super::keys::has_a_key_twice;
use super::salvage::{self, Relocation};
use super::{Findings, Origin, duplicates};
use crate::content::defs::*;
use crate::content::document::Section;
use crate::content::json_text;
use crate::problem::{At, Code, Problem};

/// Reads the entities of one file, or of the tables.
pub struct EntityReader {
    pub findings: Findings,
    origin: Origin,
    /// Whether each block is given the id that it goes by, so that later SQL can name it.
    names_blocks: bool,
    /// One entity as a whole document, which is what the contract is for.
    wrapped: String,
}

trait Entity: Default + DeserializeOwned + Serialize {
    /// Looks for ids that come twice inside it.
    fn inspect(&self, _: At, _: &mut Vec<Problem>) {}

    fn name_blocks(&mut self) {}
}

impl Entity for u32 {}
impl Entity for f64 {}
impl Entity for VocabularyDef {}
impl Entity for FactDef {}
impl Entity for LinkDef {}
impl Entity for ItemDef {}
impl Entity for ChainDef {}
impl Entity for NeedDef {}
impl Entity for NpcDef {}

impl Entity for CalendarDef {
    fn inspect(&self, at: At, problems: &mut Vec<Problem>) {
        duplicates::in_calendar(self, at, problems);
    }
}

impl Entity for LocationDef {
    fn inspect(&self, at: At, problems: &mut Vec<Problem>) {
        duplicates::in_location(self, at, problems);
    }
}

impl Entity for ActivityDef {
    fn inspect(&self, at: At, problems: &mut Vec<Problem>) {
        duplicates::in_activity(self, at, problems);
    }
}

impl Entity for ScheduleDef {
    fn inspect(&self, at: At, problems: &mut Vec<Problem>) {
        duplicates::in_schedule(self, at, problems);
    }

    fn name_blocks(&mut self) {
        for block in &mut self.blocks {
            block.id = Some(block.effective_id()).filter(|id| !id.is_empty());
        }
    }
}

/// Calls a method of the reader with the type of the section's entities.
macro_rules! with_the_type_of {
    ($section:expr, $reader:ident.$method:ident($($argument:expr),*)) => {
        match $section {
            Section::Edition => $reader.$method::<u32>($($argument),*),
            Section::Calendar => $reader.$method::<CalendarDef>($($argument),*),
            Section::UnitsPerMetre => $reader.$method::<f64>($($argument),*),
            Section::Vocabulary => $reader.$method::<VocabularyDef>($($argument),*),
            Section::Facts => $reader.$method::<FactDef>($($argument),*),
            Section::Locations => $reader.$method::<LocationDef>($($argument),*),
            Section::Links => $reader.$method::<LinkDef>($($argument),*),
            Section::Items => $reader.$method::<ItemDef>($($argument),*),
            Section::Activities => $reader.$method::<ActivityDef>($($argument),*),
            Section::Chains => $reader.$method::<ChainDef>($($argument),*),
            Section::Needs => $reader.$method::<NeedDef>($($argument),*),
            Section::Schedules => $reader.$method::<ScheduleDef>($($argument),*),
            Section::Npcs => $reader.$method::<NpcDef>($($argument),*),
        }
    };
}

impl EntityReader {
    pub fn new(origin: Origin, names_blocks: bool) -> Self {
        Self { findings: Findings::default(), origin, names_blocks, wrapped: String::new() }
    }

    /// Reads plain JSON that meets the contract, several times faster than `value` does. For any other text it gives
    /// none and finds nothing, and `value` must be asked.
    pub fn text(&mut self, section: Section, index: usize, text: &str) -> Option<String> {
        let [open, close] = if section.is_a_list() { ["\":[", "]}"] } else { ["\":", "}"] };
        // A second validator would make the WebAssembly a tenth larger.
        if cfg!(target_family = "wasm") {
            return None;
        }
        self.wrapped.clear();
        self.wrapped.extend(["{\"", section.name(), open, text, close]);
        CONTENT_AS_TEXT.accepts(&self.wrapped).then_some(())?;
        with_the_type_of!(section, self.typed_text(section, index, text))
    }

    fn typed_text<T: Entity>(&mut self, section: Section, index: usize, text: &str) -> Option<String> {
        let entity: T = serde_json::from_str(text).ok()?;
        let json = json_text(&entity);
        // `value` reports a key that is there twice, and spells -0 as 0.
        if has_a_key_twice(text) || json.contains("-0.0") {
            return None;
        }
        Some(if self.names_blocks && section == Section::Schedules {
            self.finish(entity, section, index)
        } else {
            self.inspect(&entity, section, index);
            json
        })
    }

    /// Takes out what the contract refuses. None if that is a whole setting.
    pub fn value(&mut self, section: Section, index: usize, entity: Value) -> Option<String> {
        let (name, from) = (section.name(), section.pointer(0));
        let mut wrapped = if section.is_a_list() { json!({name: [null]}) } else { json!({name: null}) };
        *wrapped.pointer_mut(&from)? = entity;
        let relocation = Relocation { from: &from, to: &section.pointer(index) };
        let mut kept = salvage::clean(wrapped, &CONTENT, self.origin, relocation, &mut self.findings);
        let kept = kept.pointer_mut(&from).map(Value::take).or_else(|| section.is_a_list().then(|| json!({})))?;
        Some(with_the_type_of!(section, self.typed_value(section, index, kept)))
    }

    fn typed_value<T: Entity>(&mut self, section: Section, index: usize, entity: Value) -> String {
        let entity: T = serde_json::from_value(entity).unwrap_or_else(|error| {
            let message = format!("the content cannot be read: {error}");
            self.findings.problems.push(Problem::new(
                Code::Contract,
                section.pointer(index),
                message,
                salvage::UNREADABLE,
            ));
            T::default()
        });
        self.finish(entity, section, index)
    }

    fn inspect(&mut self, entity: &impl Entity, section: Section, index: usize) {
        let list = At::ROOT.key(section.name());
        entity.inspect(if section.is_a_list() { list.index(index) } else { list }, &mut self.findings.problems);
    }

    fn finish(&mut self, mut entity: impl Entity, section: Section, index: usize) -> String {
        self.inspect(&entity, section, index);
        if self.names_blocks {
            entity.name_blocks();
        }
        json_text(&entity)
    }

    /// Checks the top level of a document whose entities are read apart. Gives whether it states its format.
    pub fn frame(&mut self, frame: Value) -> bool {
        if !cfg!(target_family = "wasm") && CONTENT_AS_TEXT.accepts(&frame.to_string()) {
            return frame.get("format").is_some();
        }
        salvage::clean(frame, &CONTENT, self.origin, Relocation::NONE, &mut self.findings).get("format").is_some()
    }
}
