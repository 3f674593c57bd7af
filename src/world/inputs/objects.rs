//! Inputs about the game's own objects, such as the player, which actions seek or measure against.

use super::lookup::{self, Applied, require, require_sound};
use crate::content::defs::Point;
use crate::content::{Content, Id, LocationId};
use crate::problem::nearest;
use crate::world::api::outcome::{Ignored, Rejection};
use crate::world::rules::{goods, orders, outdoors};
use crate::world::tables::{Npcs, Object, Subject, Tables, Watchers};

/// Only those that the content names are kept, so a game may report all that it has.
fn require_sought(content: &Content, object: &Id) -> Applied {
    let sought = &content.indexes().sought_objects;
    if sought.contains(object) {
        return Ok(());
    }
    let nearest = nearest(object, sought.iter().map(Id::as_str)).map(Id::from);
    Err(Ignored::ObjectNotSought { object: object.clone(), nearest }.into())
}

pub fn moved(tables: &mut Tables, name: Id, location: Option<Id>, position: Option<Point>) -> Applied {
    require_sought(&tables.content, &name)?;
    require_sound(position)?;
    let from = tables.map.object(&name).and_then(Object::inside);
    let to = lookup::optional_location(&mut tables.map, location)?.or(from).ok_or(Rejection::ObjectNeedsALocation)?;
    let unmoved = match tables.map.object(&name) {
        Some(Object::Inside(location, position)) if *location == to => *position,
        _ => tables.map.entrance(to),
    };
    put(tables, &name, Some(Object::Inside(to, position.or(unmoved))));
    Ok(())
}

pub fn moved_outdoors(tables: &mut Tables, name: Id, point: Point) -> Applied {
    require_sought(&tables.content, &name)?;
    require_sound(Some(point))?;
    let place = outdoors::place_for_an_object(tables, point).ok_or(Rejection::NoMap)?;
    put(tables, &name, Some(Object::Outdoors(place)));
    Ok(())
}

pub fn remove(tables: &mut Tables, name: &Id) -> Applied {
    require_sought(&tables.content, name)?;
    require(tables.map.object(name).is_some(), Ignored::ObjectNowhere).map(|()| put(tables, name, None))
}

fn put(tables: &mut Tables, name: &Id, object: Option<Object>) {
    let to = object.as_ref().and_then(Object::inside);
    let from = tables.map.put_object(name.clone(), object).and_then(|before| before.inside());
    tell_watchers(&mut tables.npcs, &tables.watchers, name, [from, to]);
}

fn tell_watchers(npcs: &mut Npcs, watchers: &Watchers, name: &Id, locations: [Option<LocationId>; 2]) {
    for subject in locations.into_iter().chain([None]).map(|location| Subject::Object(name.clone(), location)) {
        watchers.of(subject.clone()).for_each(|npc| orders::allow_switching(npcs, npc));
        goods::mark_watchers(npcs, watchers, subject);
    }
}
