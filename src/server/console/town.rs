//! Who and what is in one world. A scene names these by their place in the lists here.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;
use serde_json::{Value, json};

use super::scratch::week_of;
use crate::content::defs::{LocationDef, Point};
use crate::content::document::Section;
use crate::content::{Content, Count, Counted, Edited, Fact, FactValue, Id, LocationId};
use crate::problem::quoted;
use crate::store::Revision;
use crate::world::World;

/// The locations that are not gone, in order.
pub struct Places(Vec<Option<u32>>);

impl Places {
    pub fn of(world: &World) -> Self {
        let (roads, mut indexes) = (world.roads(), Vec::new());
        let present = world.location_ids_from(LocationId(0)).filter(|it| !roads.is_gone(*it));
        for (index, location) in (0..).zip(present) {
            indexes.resize(location.0 as usize, None);
            indexes.push(Some(index));
        }
        Self(indexes)
    }

    pub fn index(&self, location: LocationId) -> Option<u32> {
        *self.0.get(location.0 as usize)?
    }

    fn all(&self) -> impl Iterator<Item = LocationId> {
        (0..).map(LocationId).zip(&self.0).filter_map(|(location, index)| index.and(Some(location)))
    }
}

#[derive(Serialize)]
pub struct Town {
    stamp: String,
    revision: i64,
    units_per_metre: f64,
    days_a_week: usize,
    locations: Vec<Place>,
    links: Vec<Link>,
    npcs: Vec<Person>,
    activities: Vec<Id>,
    facts: Vec<Value>,
}

#[derive(Serialize)]
struct Place {
    id: Id,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    position: Option<Point>,
    /// The JSON of the world's own edit.
    #[serde(skip)]
    definition: Option<std::sync::Arc<str>>,
}

#[derive(Serialize)]
struct Link {
    from: u32,
    to: u32,
    is_gated: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    bends: Vec<Point>,
}

#[derive(Serialize)]
struct Person {
    id: Id,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
}

impl Town {
    /// Its places have no names yet, since a game's world should not wait for those to be read.
    pub fn of(world: &World, places: &Places, revision: i64, stamp: String) -> Self {
        let (content, roads) = (world.content(), world.roads());
        let place = |location| Place {
            id: world.location_name(location).into(),
            name: None,
            position: roads.position(location),
            definition: match roads.own.and_then(|own| own.locations.edited(location)) {
                Some(Edited::Defined(json)) => Some(json.clone()),
                _ => None,
            },
        };
        let link = |ends @ (from, to)| {
            let link =
                roads.link(ends).filter(|link| link.is_one_way || from < to || roads.leg((to, from)).is_none())?;
            let (is_gated, bends) = (link.gate.is_some(), link.bends_from(from));
            Some(Link { from: places.index(from)?, to: places.index(to)?, is_gated, bends })
        };
        let person = |npc| {
            // A crowd shares its name, so each has its number too.
            let (id, definition) = (world.npc_name(npc), world.npc_definition(npc));
            let number = definition.crowd().and_then(|crowd| id.strip_prefix(crowd.as_str())).unwrap_or_default();
            let name = definition.traits().name.as_ref().map(|name| format!("{name}{}", number.replace('-', " ")));
            Person { id: id.into(), name }
        };
        Self {
            stamp,
            revision,
            units_per_metre: content.units_per_metre,
            days_a_week: week_of(&content.calendar, 0).count(),
            locations: places.all().map(place).collect(),
            links: BTreeSet::from_iter(roads.all_legs()).into_iter().filter_map(link).collect(),
            npcs: world.npc_ids().map(person).collect(),
            activities: content.activities.names.ids().map(Id::from).collect(),
            facts: content.facts.rows.iter().map(|it| fact(it, content)).collect(),
        }
    }

    pub fn name_the_places(&mut self, revision: &Revision) {
        let declared = revision.project.document.sections[Section::Locations].parsed::<LocationDef>();
        let ids = revision.town.content.locations.names.ids();
        let mut names: HashMap<&str, String> = ids.zip(declared).filter_map(|(id, it)| Some((id, it.name?))).collect();
        for place in &mut self.locations {
            place.name = match &place.definition {
                Some(json) => serde_json::from_str::<LocationDef>(json).ok().and_then(|it| it.name),
                None => names.remove(place.id.as_str()),
            };
        }
    }
}

fn fact(fact: &Fact, content: &Content) -> Value {
    let kind = match fact.default {
        Some(FactValue::Flag(_)) => "flag",
        Some(FactValue::Number(_)) => "number",
        _ => "text",
    };
    let count = |Count { location, of }: &Count| {
        let what = match of {
            Counted::Items(filter) => match filter.name.as_ref().or(filter.r#type.as_ref()).or(filter.tag.as_ref()) {
                Some(word) => format!("{} items", quoted(word)),
                None => "items".to_owned(),
            },
            Counted::Workers(tag) => format!("people at work on {}", quoted(tag)),
            Counted::Npcs(_) => "certain people".to_owned(),
        };
        json!({"location": &content.locations.names[*location], "what": what})
    };
    let default = fact.default.as_ref().map(FactValue::as_request_text);
    json!({"id": fact.id, "kind": kind, "values": fact.values, "default": default, "count": fact.count.as_ref().map(count)})
}
